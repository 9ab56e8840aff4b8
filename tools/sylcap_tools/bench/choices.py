"""Brousseau and Fox's columns: how often the right word is shown, is on the choice list, is missed, or is unknown."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain

from rapidfuzz.distance import Levenshtein

from sylcap import Caption, Captioner
from sylcap.recall import Option, Recall
from sylcap.wearer.words import LONGEST
from sylcap_tools.bench.errors import normaliser

COLUMNS = ("Correct", "Choice List", "Error", "New")

_Place = tuple[int, int]  # a line, and a word in it


class Reader:
    """Reads final lines as a wearer would who knew what was said."""

    def __init__(self, captioner: Captioner) -> None:
        self.recall, self._pack = Recall(captioner), captioner.pack
        self._normalise: Callable[[str], str] = normaliser(captioner.pack.folder.name)

    def _split(self, text: str) -> list[str]:
        """Word by word, so that each stays tied to its place."""
        return [part for word in text.split() for part in self._normalise(word).split()]

    def _lines(self, finals: list[Caption]) -> dict[int, list[str]]:
        return {event.line: words for event in finals if (words := self.recall.words(event.line))}

    def _shown(self, lines: dict[int, list[str]]) -> tuple[list[str], list[_Place]]:
        parts = [
            (part, (line, index))
            for line, words in lines.items()
            for index, word in enumerate(words)
            for part in self._split(word)
        ]
        return [part for part, _ in parts], [place for _, place in parts]

    def count(self, text: str, finals: list[Caption]) -> Counter[str]:
        """A word is on the list if one choice, for the word in its place, puts it right and adds no error."""
        said, lines = self._split(text), self._lines(finals)
        shown, places = self._shown(lines)
        counts, errors, lists = Counter({"Correct": len(said)}), Levenshtein.distance(said, shown), {}
        for edit in Levenshtein.editops(said, shown):
            if edit.tag == "insert":
                continue
            # A word that was left out may be put in by tapping either neighbour.
            taps = places[max(0, edit.dest_pos - (edit.tag == "delete")) : edit.dest_pos + 1]
            for tap in taps:
                if tap not in lists:
                    lists[tap] = [self._after(lines, tap[0], option) for option in self.recall.choices(*tap)]
            listed = any(
                Levenshtein.distance(said, other) <= errors and edit.src_pos in _right(said, other)
                for other in chain(*(lists[tap] for tap in taps))
            )
            known = all(
                map(self._pack.lexicon.units_written, self._pack.lexicon.parts(said[edit.src_pos], self._pack.joins))
            )
            counts.update(
                {
                    "Correct": -1,
                    "Choice List" if listed else "Error" if known or not said[edit.src_pos].isalpha() else "New": 1,
                }
            )
        return counts

    def _after(self, lines: dict[int, list[str]], line: int, option: Option) -> list[str]:
        return self._shown(lines | {line: [*lines[line][: option.first], option.text, *lines[line][option.end :]]})[0]

    def corrections(self, text: str, finals: list[Caption]) -> Iterator[tuple[int, Option]]:
        """What would be typed to put the lines right, where a wrong stretch lies within one line."""
        said = [word for word in text.lower().split() if self._split(word)]
        places = [(line, index) for line, words in self._lines(finals).items() for index in range(len(words))]
        shown = [word for words in self._lines(finals).values() for word in words]
        blocks = Levenshtein.opcodes(*([self._normalise(word) for word in words] for words in (said, shown)))
        done = (0, 0)
        for block in blocks.as_matching_blocks():
            right, wrong, done = (
                said[done[0] : block.a],
                places[done[1] : block.b],
                (block.a + block.size, block.b + block.size),
            )
            if wrong and right and wrong[0][0] == wrong[-1][0] and len(typed := " ".join(right)) <= LONGEST:
                yield wrong[0][0], Option(wrong[0][1], wrong[-1][1] + 1, typed)


def _right(said: list[str], shown: list[str]) -> set[int]:
    return {
        block.a + step for block in Levenshtein.opcodes(said, shown).as_matching_blocks() for step in range(block.size)
    }


def columns(counts: Counter[str]) -> list[str]:
    """As in the paper, Choice List includes Correct, so that it, Error and New make 100."""
    shares = {name: 100 * counts[name] / max(1, counts.total()) for name in COLUMNS}
    return [f"{shares[name] + shares['Correct'] * (name == 'Choice List'):.1f}" for name in COLUMNS]
