"""Sorts the clips of corpora by dialect."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np

from sylcap import config
from sylcap.errors import SylcapError
from sylcap_tools.corpora import Clip, by_speaker, read_corpus

Labelled = dict[str, list[Clip]]


def read_labelled(corpora: Sequence[Path], labels: Path | None) -> Labelled:
    """`labels` gives each dialect a regular expression for the `accent` column. Without it, each value is one."""
    patterns = config.load(dict[str, str], labels) if labels else {}
    found: Labelled = defaultdict(list, {name: [] for name in patterns})
    for clip in (clip for corpus in corpora for clip in read_corpus(corpus) if clip.accent):
        try:
            names = (name for name, pattern in patterns.items() if re.fullmatch(pattern, clip.accent, re.IGNORECASE))
            name = next(names, None) if labels else clip.accent.lower()
        except re.error as error:
            raise SylcapError(f"{labels}: {error.pattern!r} is not a regular expression: {error}") from error
        if name:
            found[name].append(clip)
    if not any(found.values()):
        raise SylcapError(f"no clip has {f'an accent that {labels} names' if labels else 'a value under accent'}")
    return {name: clips for name, clips in found.items() if clips}


def most_varied(clips: list[Clip], minutes: float, most_each: int = 15) -> list[Clip]:
    """A fixed random choice that takes a clip of every speaker before it takes a second of any."""
    speakers = [*by_speaker(clips).values()]
    speakers = [speakers[index][:most_each] for index in np.random.default_rng(0).permutation(len(speakers))]
    chosen, left_s = [], 60 * minutes
    for clip in (clip for turn in zip_longest(*speakers) for clip in turn if clip):
        if left_s <= 0:
            break
        chosen.append(clip)
        left_s -= clip.seconds()
    return chosen
