"""Scores caption events against what was said."""

from itertools import accumulate, chain, groupby, pairwise
from typing import Any

import jiwer
import numpy as np
from rapidfuzz.distance import Levenshtein

from sylcap_tools.bench.errors import fold, normaliser
from sylcap_tools.bench.stream import Utterance, spoken_words
from sylcap_tools.language.pronounce import closest_saying, pronouncer

Event = dict[str, Any]
Figures = dict[str, float | None]


def score(utterances: list[Utterance], events: list[Event], lang: str = "en") -> Figures:
    """Errors are in percent. A delay runs from a word's end to an event's `at` and counts right words only."""
    lines = [list(line) for _, line in groupby(events, lambda event: event["line"])]
    finals = [line[-1] for line in lines]
    normalise = normaliser(lang)
    said, shown = (
        " ".join(map(normalise, texts)) for texts in ([u.text for u in utterances], [e["text"] for e in finals])
    )
    figures: Figures = {
        "word_errors": 100 * jiwer.wer(said, shown),
        "phone_errors": _phone_errors(utterances, finals, lang),
    }

    histories = [[spoken_words(event["text"], lang) for event in line] for line in lines]
    words = [word for history in histories for word in history[-1]]
    times = [
        (line[settled]["at"], line[-1]["at"])
        for line, history in zip(lines, histories, strict=True)
        for settled in _settled(history)
    ]
    ends = [end for utterance in utterances for end in utterance.ends]
    right = _matches([word for utterance in utterances for word in utterance.words], words)
    delays = 1000 * np.array([np.subtract(times[j], ends[i]) for i, j in right.items() if not np.isnan(ends[i])]).clip(
        min=0
    )
    figures["delay_median_ms"] = float(np.median(delays[:, 0])) if len(delays) else None
    figures["delay_mean_ms"], figures["final_delay_ms"] = delays.mean(axis=0).tolist() if len(delays) else (None, None)
    figures["rewrites"] = sum(_rewrites(*pair) for history in histories for pair in pairwise(history)) / max(
        1, len(words)
    )
    return figures


def _matches(before: list[str], after: list[str]) -> dict[int, int]:
    """Where each word of `before` that survives is in `after`."""
    blocks = Levenshtein.opcodes(before, after).as_matching_blocks()
    return {block.a + offset: block.b + offset for block in blocks for offset in range(block.size)}


def _settled(history: list[list[str]]) -> list[int]:
    """For each word of a line's last text, the event since which it has stood."""
    since: list[int] = []
    for number, (before, after) in enumerate(pairwise([[], *history])):
        kept = {j: since[i] for i, j in _matches(before, after).items()}
        since = [kept.get(j, number) for j in range(len(after))]
    return since


def _rewrites(before: list[str], after: list[str]) -> int:
    """Words changed or removed. One that only grew does not count."""
    return sum(
        edit.tag == "delete" or (edit.tag == "replace" and not after[edit.dest_pos].startswith(before[edit.src_pos]))
        for edit in Levenshtein.editops(before, after)
    )


def _phone_errors(utterances: list[Utterance], finals: list[Event], lang: str) -> float:
    """Against each word's nearest pronunciation. An event with no phones has its words' usual ones."""
    written = [spoken_words(event["text"], lang) if "phones" not in event else [] for event in finals]
    lexicon = pronouncer(lang).pronounce(chain(*written, *(utterance.words for utterance in utterances)))

    heard = fold(
        chain(
            *(
                e.get("phones") or chain(*(lexicon.get(w, [()])[0] for w in ws))
                for e, ws in zip(finals, written, strict=True)
            )
        ),
        lang,
    )
    sayings = [
        [[fold(way, lang) for way in lexicon[word]] for word in utterance.words if word in lexicon]
        for utterance in utterances
    ]
    # One rough alignment of the whole stream splits it by utterance, so that choosing pronunciations stays cheap.
    usual = [[phone for variants in words for phone in variants[0]] for words in sayings]
    anchors = _matches([*chain(*usual)], heard) or {0: 0}
    cuts = np.interp([*accumulate(map(len, usual))][:-1], [*anchors], [*anchors.values()]).round().astype(int).tolist()
    said = [
        closest_saying(words, heard[start:end])
        for words, (start, end) in zip(sayings, pairwise([0, *cuts, None]), strict=True)
    ]
    return 100 * Levenshtein.distance([*chain(*said)], heard) / max(1, sum(map(len, said)))
