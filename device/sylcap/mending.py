"""Puts a line that is about to be final through its pack's grammar."""

from sylcap.language.ngram import UNKNOWN
from sylcap.language.pack import Pack
from sylcap.search import Step
from sylcap.wording import Phrase

_ENDS_IN_PAUSE = 0.99  # the chance that a sentence ends there: high, since the grammar then weighs the end itself


def mend(steps: list[Step], phrase: Phrase, finished: bool, pack: Pack) -> list[Step]:
    """Swaps words for others that sound the same, where the pack's grammar is sure."""
    if not pack.grammar or not steps:
        return steps
    # A run of syllables is one unknown word, and so is a word of the wearer's.
    places = [index for index, step in enumerate(steps) if step.unit < pack.lexicon.first_inner]
    units = [step.unit if step.unit > 0 and pack.lexicon.written(step.unit) else UNKNOWN for step in steps]
    lattice = [
        [(UNKNOWN, 0.0)] if units[index] == UNKNOWN else pack.lexicon.words_at(steps[index].node) for index in places
    ]
    said = [*phrase.sentence, *(units[index] for index in places)]
    lattice = [*([(unit, 0.0)] for unit in phrase.sentence), *lattice]
    chosen = pack.grammar.mend(pack.model, lattice, said, _ENDS_IN_PAUSE * finished)[len(phrase.sentence) :]
    swaps = {index: unit for index, unit in zip(places, chosen, strict=True) if unit != UNKNOWN}
    mended, state = [], phrase.state
    for index, step in enumerate(steps):
        unit = swaps.get(index, step.unit)
        state = pack.model.score(state, UNKNOWN if unit < 0 else unit)[1]
        mended.append(step._replace(unit=unit, state=state))
    return mended
