"""What a captioner makes of the wearer's corrections and enrolled talkers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from sylcap.language.corrected import Corrected
from sylcap.language.ngram import UNKNOWN, LanguageModel
from sylcap.language.own import Typed
from sylcap.language.pack import Pack
from sylcap.language.spelling import Phones
from sylcap.wearer.corrections import Correction
from sylcap.wearer.talkers import Profile

_MOST_NEW_WORDS = 200  # the newest, since each is a chance of a false match


@dataclass(frozen=True)
class Learnt:
    model: LanguageModel
    words: dict[str, list[Phones]] = field(default_factory=dict)
    typed_for: Typed = field(default_factory=dict)
    talkers: Sequence[Profile] = ()
    models: dict[str, LanguageModel] = field(default_factory=dict)  # with what was corrected in one talker's lines

    def model_for(self, talker: Profile | None) -> LanguageModel:
        """What suits one talker's speech would only mislead on the next one's."""
        return self.models.get(talker.id, self.model) if talker else self.model


def learn(pack: Pack, talkers: Sequence[Profile], corrections: Iterable[Correction]) -> Learnt:
    """Nothing is changed in place, so leaving a correction out undoes it exactly."""

    def units(text: str) -> list[int]:
        return [*map(pack.lexicon.unit_written, pack.lexicon.parts(text, pack.joins))]

    runs = defaultdict[str | None, list[list[int]]](list)
    typed_for = defaultdict[str, set[str | None]](set)
    words, weights = dict[str, list[Phones]](), {talker.id: talker.weights for talker in talkers}
    for it in corrections:
        if it.lang != pack.folder.name or pack.units != "words":
            continue
        run = [[UNKNOWN, *units(it.before)][-1], *units(it.right), [*units(it.after), UNKNOWN][0]]
        runs[whose := it.talker if it.talker in weights else None].append(run)
        for word, ways in it.said.items():
            words[word] = [*dict.fromkeys([*(tuple(way.split()) for way in ways), *words.pop(word, [])])][:8]
            typed_for[word].add(whose)
        if it.lesson and it.talker in weights and len(weights[it.talker]) == it.lesson.directions.shape[1]:
            weights[it.talker] = weights[it.talker] + it.lesson.change()
    model = Corrected(pack.uncorrected, runs.pop(None)) if None in runs else pack.uncorrected
    words = dict([*words.items()][-_MOST_NEW_WORDS:])
    return Learnt(
        model,
        words,
        {word: typed_for[word] for word in words},
        [replace(talker, weights=weights[talker.id].astype(np.float16, copy=False)) for talker in talkers],
        {talker: Corrected(model, own) for talker, own in runs.items() if talker},
    )
