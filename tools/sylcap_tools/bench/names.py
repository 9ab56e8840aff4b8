"""What adding words gains, on words that the pack lacks, and what many added names cost everything else."""

from pathlib import Path

import numpy as np
from whisper_normalizer.english import EnglishSpellingNormalizer

from sylcap import Captioner
from sylcap.config import read_text
from sylcap.errors import SylcapError
from sylcap.wearer.words import parse_list
from sylcap_tools.bench.errors import Rescorer, sample_clips
from sylcap_tools.corpora import Clip
from sylcap_tools.language.pronounce import pronouncer

_NAMES = 200
_COMMONEST = 30_000  # the default names come from this many of the pack's words


def bench_names(captioner: Captioner, clips: list[Clip], words: int, minutes: float, names_file: Path | None) -> dict:
    """The missing words are added with guessed pronunciations, and the other names are there beside them."""
    lexicon, lang = captioner.pack.lexicon, captioner.pack.folder.name
    written = [*map(lexicon.written, range(lexicon.size))]
    if names_file:
        names = {entry.name: entry.sounds_like for entry in parse_list(read_text(names_file), str(names_file))}
    else:
        capitalised = [word for word in written[:_COMMONEST] if word.istitle() and word.isalpha()]
        names = dict.fromkeys(np.random.default_rng(0).permutation(capitalised)[:_NAMES].tolist(), "")

    def spoken(text: str) -> list[str]:
        return [word.lower() for word in pronouncer(lang).words(text)]

    known, missing = {word.lower() for word in written}, dict[str, Clip]()
    known |= {uk for uk, us in EnglishSpellingNormalizer().mapping.items() if us in known}  # "colour" is not missing
    for clip in sample_clips(clips, np.inf):
        lacking = [word for word in spoken(clip.text) if word not in known and word.isalpha() and word not in missing]
        missing |= dict.fromkeys(lacking[: words - len(missing)], clip)
    if not missing:
        raise SylcapError("the pack has every word of this corpus")
    holders, others = Rescorer([*dict.fromkeys(missing.values())], lang), Rescorer(sample_clips(clips, minutes), lang)

    def recognised() -> list[str]:
        finals = dict(zip(holders.clips, holders.transcribe(captioner), strict=True))
        return [word for word, clip in missing.items() if any(word in spoken(line.text) for line in finals[clip])]

    before, errors_before = recognised(), others.score(captioner)["words"]
    captioner.set_words(names)
    errors_after = others.score(captioner)["words"]
    captioner.set_words(names | dict.fromkeys(missing, ""))
    after = recognised()
    return {
        "missing_words": len(missing),
        "recognised_before": len(before),
        "recognised_after": len(after),
        "still_missed": sorted(missing.keys() - after),
        "names": len(names),
        "words_scored": errors_before.of,
        "word_errors_before": round(errors_before.errors, 2),
        "word_errors_with_names": round(errors_after.errors, 2),
    }
