"""Sorts a set-up's word errors by cause, by taking the causes away one after another."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from rapidfuzz.distance import Levenshtein
from tqdm import tqdm

from sylcap import Captioner
from sylcap.errors import SylcapError
from sylcap.evidence import Evidence
from sylcap.features import Floats
from sylcap.language.pack import Pack
from sylcap.language.spoken import Spoken
from sylcap.lines import Pace, hear
from sylcap.wording import Phrase
from sylcap_tools.bench.errors import Scorer, normaliser
from sylcap_tools.corpora import Clip
from sylcap_tools.language.align import score_samples

_WIDER, _FURTHER = 8, 4.0  # a search that misses next to nothing keeps this many times more, from this many nats more
_SAME = 1e-3  # nats


def sort_errors(captioner: Captioner, clips: list[Clip]) -> dict[str, float]:
    """Errors in 100 words. Those of line cuts are net of what the draft's scores add, so they may be below zero."""
    pack, counts = captioner.pack, Counter[str]()
    if not captioner.review or pack.units != "words" or captioner.setup.whisper:
        raise SylcapError("causes are sorted for words with --review phonetic")
    normalise, spoken, usual = normaliser(lang := captioner.settings.lang.lower()), Spoken(pack), pack.weights.review
    wide = replace(
        usual, width=usual.width * _WIDER, beam=usual.beam + _FURTHER, token_beam=usual.token_beam + _FURTHER
    )
    for clip, finals in zip(
        tqdm(clips, "sorting", leave=False), Scorer(clips, lang).transcribe(captioner), strict=True
    ):
        logp = pack.restrict(score_samples(captioner.review.model, clip.load()))
        whole = [
            hear(Phrase(0, logp, pack.model.start, (), True), logp, pack, it, Pace()).words for it in (usual, wide)
        ]
        lines = [[event.text for event in finals], *([word.text for word in words] for words in whole)]
        texts = [normalise(" ".join(parts)).split() for parts in lines]
        said = normalise(clip.text).split()
        live, uncut, searched = (Levenshtein.distance(said, text) for text in texts)
        counts.update({"words": len(said), "all": live, "line cuts": live - uncut, "search": uncut - searched})
        for cause, errors in _blame(said, texts[-1], logp, pack, spoken):
            counts[cause] += errors
    total = counts.pop("words")
    return {cause: round(100 * errors / total, 2) for cause, errors in counts.most_common()}


def _blame(said: list[str], shown: list[str], logp: Floats, pack: Pack, spoken: Spoken) -> Iterator[tuple[str, int]]:
    """For each run of errors, the n-gram is to blame if the right words fit the phone scores at least as well."""
    evidence = Evidence(logp)

    def fit(words: list[str]) -> float:
        fits = evidence.nothing
        for word in words:
            fits = evidence.extend(fits, spoken.ways(word, True) or [()])
        return float(fits[-1])

    for right, run in groupby(Levenshtein.opcodes(said, shown), lambda edit: edit.tag == "equal"):
        if right:
            continue
        edits = [*run]
        words, (start, end) = said[edits[0].src_start : edits[-1].src_end], (edits[0].dest_start, edits[-1].dest_end)
        if any(word.isalpha() and not pack.lexicon.units_written(word) for word in words):
            cause = "missing word"
        else:
            cause = "n-gram" if fit([*shown[:start], *words, *shown[end:]]) >= fit(shown) - _SAME else "acoustics"
        yield cause, Levenshtein.distance(words, shown[start:end])
