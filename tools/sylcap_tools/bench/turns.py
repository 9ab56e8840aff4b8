"""How well changes of talker are marked and enrolled talkers named, in a conversation made of a corpus's clips."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from sylcap import Caption, Captioner, Settings
from sylcap.errors import AudioError, SylcapError
from sylcap.features import RATE
from sylcap.talkers.enrolment import enrolling
from sylcap.wearer.talkers import Profile
from sylcap_tools.bench.adaptation import enrol, first_words
from sylcap_tools.corpora import Clip, by_speaker

_NEAR_S = 1.0  # to the first word of a turn


class Said(NamedTuple):
    start: float
    end: float
    speaker: str


def score_turns(said: Sequence[Said], finals: Sequence[Caption]) -> dict[str, float]:
    """A change is found by a mark on the first line that is mostly the new talker's, or on one that starts near it."""
    ends = np.array([it.end for it in said])
    lines = [line for line in finals if line.text]
    owners = [min(int(ends.searchsorted((line.start + line.end) / 2)), len(said) - 1) for line in lines]
    changes = {index for index in range(1, len(said)) if said[index].speaker != said[index - 1].speaker}
    found, false = set[int](), 0
    for number, (line, owner) in enumerate(zip(lines, owners, strict=True)):
        if line.turn and number:
            near = {
                it for it in changes if owners[number - 1] < it <= owner or abs(said[it].start - line.start) < _NEAR_S
            }
            found.add(max(near - found, default=-1))
            false += not near and not (line.talker and not lines[number - 1].talker)  # a name may come a line late
    named = Counter(
        "named_rightly" if line.talker == said[owner].speaker else "named_wrongly" if line.talker else "unnamed"
        for line, owner in zip(lines, owners, strict=True)
    )
    figures = {"changes": len(changes), "found_percent": 100 * len(found - {-1}) / max(1, len(changes))}
    return figures | {"false_a_minute": 60 * false / said[-1].end, "lines": len(lines), **named}


def bench_turns(
    settings: Settings, clips: list[Clip], minutes: float, turn: int, pause_s: float, enrolled: int
) -> dict:
    """A turn is `turn` clips of one speaker. The first `enrolled` speakers enrol from clips that are then left out."""
    speakers, random, profiles = by_speaker(clips), np.random.default_rng(0), list[Profile]()
    if enrolled:
        cutter, review = enrolling(settings)
        for name, own in [(name, own) for name, own in speakers.items() if all(clip.text for clip in own)]:
            with suppress(AudioError):
                if len(profiles) < enrolled and len(first := first_words(own)) < len(own):
                    profiles.append(enrol(cutter, review, first))
                    speakers[name] = own[len(first) :]
        if not profiles:
            raise SylcapError("no speaker has enough clips with texts to enrol and then be tested")
    (captioner := Captioner(settings)).set_learnt(profiles)
    said, events, talking = list[Said](), list[Caption](), None
    while captioner.seconds < 60 * minutes and (left := [name for name, own in speakers.items() if own]):
        talking = str(random.choice([name for name in left if name != talking] or left))
        for clip in speakers[talking][:turn]:
            loud = np.flatnonzero(np.abs(samples := clip.load()) > 0.05 * np.abs(samples).max())
            samples, start = samples[loud[0] : loud[-1] + 1] if len(loud) else samples, captioner.seconds
            events += captioner.feed(np.pad(samples, (0, int(pause_s * RATE))))
            said.append(Said(start, captioner.seconds, talking[-30:]))
        del speakers[talking][:turn]
    finals = [event for event in events + captioner.flush() if event.final]
    names = {profile.name for profile in profiles}
    theirs = sum(
        any(it.speaker in names and it.start <= (line.start + line.end) / 2 < it.end for it in said) for line in finals
    )
    return score_turns(said, finals) | {"lines_of_enrolled": theirs}
