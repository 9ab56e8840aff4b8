"""What a captioner makes of the wearer's corrections and enrolled talkers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sylcap.language.corrected import Corrected
from sylcap.language.ngram import UNKNOWN, LanguageModel, OpenVocabulary
from sylcap.language.pack import Pack
from sylcap.language.spelling import Phones
from sylcap.wearer.corrections import Correction
from sylcap.wearer.talkers import Profile

_MOST_NEW_WORDS = 200  # the newest, since each is a chance of a false match


@dataclass(frozen=True)
class Learnt:
    model: LanguageModel
    words: dict[str, list[Phones]] = field(default_factory=dict)
    talkers: Sequence[Profile] = ()


def learn(pack: Pack, talkers: Sequence[Profile], corrections: Iterable[Correction]) -> Learnt:
    """Nothing is changed in place, so leaving a correction out undoes it exactly."""

    def units(text: str) -> list[int]:
        parts = pack.lexicon.parts(text, pack.joins)
        return [(pack.lexicon.units_written(part) or [UNKNOWN])[0] for part in parts]

    runs, words, weights = [], dict[str, list[Phones]](), {talker.id: talker.weights for talker in talkers}
    for it in corrections:
        if it.lang != pack.folder.name or pack.units != "words":
            continue
        runs.append([[UNKNOWN, *units(it.before)][-1], *units(it.right), [*units(it.after), UNKNOWN][0]])
        for word, ways in it.said.items():
            words[word] = [*dict.fromkeys([*(tuple(way.split()) for way in ways), *words.pop(word, [])])][:8]
        if it.lesson and it.talker in weights and len(weights[it.talker]) == it.lesson.directions.shape[1]:
            weights[it.talker] = weights[it.talker] + it.lesson.change()
    model = pack.uncorrected
    return Learnt(
        Corrected(model, runs) if runs and isinstance(model, OpenVocabulary) else model,
        dict([*words.items()][-_MOST_NEW_WORDS:]),
        [replace(talker, weights=weights[talker.id].astype(np.float16, copy=False)) for talker in talkers],
    )
