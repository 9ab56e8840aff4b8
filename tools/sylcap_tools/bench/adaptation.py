"""What a talker's first words teach: their later speech is captioned before and after, and so is the next talker's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np
from tqdm import tqdm

from sylcap import Captioner, Settings
from sylcap.accents.reading import Text
from sylcap.acoustics import Review
from sylcap.errors import AudioError, SylcapError
from sylcap.talkers.enrolment import Enrolment, enrolling
from sylcap.wearer.corrections import Correction
from sylcap.wearer.talkers import Profile
from sylcap_tools.bench.choices import Reader
from sylcap_tools.bench.errors import Rescorer, bootstrap, final_lines
from sylcap_tools.corpora import Clip, by_speaker
from sylcap_tools.tables import table

_TEST_SHARE = 0.25  # of a talker's words, at least
_FIRST_WORDS = 100  # as many as the packaged phrases have
_LEAST_WORDS = 200

_Learnt = tuple[list[Profile], list[Correction]]


def enrol(cutter: Captioner, review: Review, clips: Sequence[Clip]) -> Profile:
    """From clips that follow each other, as `sylcap enroll` would from one recording of them."""
    enrolment = Enrolment(cutter, review, Text(" ".join(clip.text for clip in clips), cutter.pack))
    for clip in clips:
        cutter.feed(clip.load())
        cutter.flush()
    return enrolment.profile(clips[0].talker[-30:])


def first_words(clips: list[Clip], words: float = _FIRST_WORDS) -> list[Clip]:
    return clips[: 1 + sum(total < words for total in accumulate(len(clip.text.split()) for clip in clips))]


def _corrected(captioner: Captioner, reader: Reader, clips: list[Clip]) -> Iterator[Correction]:
    for clip in clips:
        for line, option in reader.corrections(clip.text, final_lines(captioner, clip)):
            yield reader.recall.correction(line, option)


def _parts(clips: list[Clip], words: int) -> Iterator[tuple[list[Clip], list[Clip]]]:
    """Each talker's clips to learn from, and those to test on."""
    for own in by_speaker([clip for clip in clips if clip.text]).values():
        own, size = sorted(own, key=lambda clip: clip.path), _word_count(own)
        first = first_words(own, min(words, size * (1 - _TEST_SHARE)))
        if size >= _LEAST_WORDS and len(first) < len(own):
            yield first, own[len(first) :]


def _word_count(clips: list[Clip]) -> int:
    return sum(len(clip.text.split()) for clip in clips)


def adaptation(settings: Settings, clips: list[Clip], words: int, most_talkers: int | None) -> Iterator[str]:
    if len(parts := [*_parts(clips, words)][:most_talkers]) < 2:
        raise SylcapError(f"this needs two speakers with {_LEAST_WORDS} words each, in several clips")
    captioner, (cutter, review) = Captioner(settings, units="words"), enrolling(settings)
    reader = Reader(captioner)

    def learn(first: list[Clip]) -> dict[str, _Learnt]:
        try:
            brief, whole = ([enrol(cutter, review, own)] for own in (first_words(first), first))
        except AudioError:
            brief = whole = []
        captioner.set_learnt(brief)
        made = [*_corrected(captioner, reader, first)]
        return {
            "nothing": ([], []),
            f"reading {_FIRST_WORDS} words": (brief, []),
            "reading them all": (whole, []),
            "corrections": (brief, made),
            "both": (whole, made),
        }

    learnt = [learn(first) for first, _ in tqdm(parts, "learning", unit=" talkers", leave=False)]
    counts = defaultdict[str, list[np.ndarray]](list)
    for index, (_, later) in enumerate(tqdm(parts, "testing", unit=" talkers", leave=False)):
        last, scorer = learnt[index - 1]["both"], Rescorer(later, captioner.pack.folder.name)
        others = {"the last talker's profile": (last[0], []), "the last talker's profile and corrections": last}
        for name, trial in (learnt[index] | others).items():
            captioner.set_learnt(*trial)
            counts[name].append(scorer.word_errors(captioner).sum(axis=0))
    learnt_words, base = np.mean([_word_count(first) for first, _ in parts]), np.array(counts["nothing"])
    yield f"{len(parts)} talkers; {learnt_words:.0f} words learnt from each, and {base[:, 1].sum():,} tested in all.\n"
    rows = []
    for name, own in counts.items():
        after = np.array(own)
        fall = bootstrap(np.column_stack([base[:, 0] - after[:, 0], base[:, 0]]))
        rows.append([name, f"{100 * after[:, 0].sum() / after[:, 1].sum():.2f}", fall])
    yield table(["Learnt from", "Word errors, %", "Fewer, relative % (95% interval)"], rows)
