"""The experiments of Nolan, and of Brousseau and Fox, on speakers whose accents are known."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from tqdm import tqdm

from sylcap import Captioner, Settings
from sylcap.errors import AudioError
from sylcap.talkers.enrolment import enrolling
from sylcap_tools.accents.labels import Labelled, most_varied
from sylcap_tools.bench.adaptation import enrol, first_words
from sylcap_tools.bench.errors import Rescorer, bootstrap, sample_clips
from sylcap_tools.corpora import by_speaker
from sylcap_tools.tables import table


def enrolled_accents(settings: Settings, labelled: Labelled) -> Iterator[str]:
    """An accent counts as right if it is the label, or one of the label's regions that is not a label itself."""
    (cutter, review), rows, recalls, warps = enrolling(settings), [], [], Counter[float]()
    accents = [*cutter.pack.lexicon.accents, "refused"]
    for name, clips in labelled.items():
        decided = Counter[str]()
        for own in tqdm(by_speaker([clip for clip in clips if clip.text]).values(), name, leave=False):
            try:
                decided[(profile := enrol(cutter, review, first_words(own))).accent or ""] += 1
                warps[profile.warp] += 1
            except AudioError:
                decided["refused"] += 1
        right = sum(n for it, n in decided.items() if it == name or (it.startswith(name) and it not in labelled))
        recalls.append(100 * right / max(1, decided.total() - decided["refused"]))
        rows.append([name, *(decided[accent] for accent in accents), f"{recalls[-1]:.1f}"])
    yield table(["Speakers", *accents, "Right, %"], rows)
    yield f"\nBalanced accuracy of those enrolled: {np.mean(recalls):.1f}%"
    yield "Warps in Barks: " + ", ".join(f"{count} of {warp:+.1f}" for warp, count in sorted(warps.items()))


def accent_table(settings: Settings, labelled: Labelled, accents: Sequence[str], minutes: float) -> str:
    """Word errors of each accent's speakers with each setting of `--accent`."""
    rows = []
    for name, clips in labelled.items():
        clips = most_varied(sample_clips(clips, None), minutes, most_each=len(clips))
        scorer = Rescorer(clips, settings.lang.lower())
        rates = [bootstrap(scorer.word_errors(Captioner(settings, accent=it, units="words"))) for it in accents]
        rows.append([name, len(by_speaker(clips)), f"{rates[0].of:,}", *(f"{rate.errors:.1f}" for rate in rates)])
    return table(["Speech", "Speakers", "Words", *accents], rows)
