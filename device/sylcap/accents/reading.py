"""A known text: how its words may be said, and the cover symbols that were spoken when someone read them."""

from collections.abc import Iterator, Sequence

from sylcap.choices import bare
from sylcap.config import plain
from sylcap.errors import WordError
from sylcap.evidence import Placed
from sylcap.language.pack import COVERS_FILE, Pack
from sylcap.language.spelling import Phones
from sylcap.language.spoken import Spoken

MOST_WORDS = 20_000


class Text:
    def __init__(self, text: str, pack: Pack, spoken: Spoken | None = None) -> None:
        """Many texts may share one `spoken`, which remembers words."""
        words = plain(text.replace("—", " ").replace("–", " ")).split()
        if len(words) > MOST_WORDS:
            raise WordError(f"the text has more than {MOST_WORDS:,} words; enrol from it in parts, with --add")
        self._words = [bare(word) for word in words if any(map(str.isalnum, word))]
        self._pack, self._ways = pack, (spoken or Spoken(pack)).ways
        self._covers = pack.covers if (pack.folder / COVERS_FILE).exists() else None

    def __len__(self) -> int:
        return len(self._words)

    def ways(self, start: int, end: int) -> list[list[Phones]]:
        """A word that cannot be pronounced is passed over in silence."""
        return [self._ways(word, True) or [()] for word in self._words[start:end]]

    def sounds(self, start: int, said: Sequence[Placed]) -> Iterator[tuple[str, int]]:
        """Each phone of the words from `start` on, or the cover symbol that it stands for, with its first frame."""
        for word, placed in zip(self._words[start:], said, strict=False):
            form, covers = placed.phones, self._covers
            if covers and (units := self._pack.lexicon.units_written(word)):
                form = next((it for it, _ in covers[units[0]].forms if covers.base.expand(it) == form), form)
            yield from zip(form, (first for first, _ in placed.spans), strict=True)
