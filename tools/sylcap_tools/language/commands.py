"""The jobs that make a language model by hand, one step at a time: `phonetize`, `syllabify` and `ngram`."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sylcap.errors import SylcapError
from sylcap.language.ngram import BOUNDARY
from sylcap.language.pack import Shelf
from sylcap.language.spelling import Spelling
from sylcap.phones import PHONES, phone_of, token_of
from sylcap.settings import Settings
from sylcap_tools.corpora import read_corpus
from sylcap_tools.language import arpa, phonetic
from sylcap_tools.language.align import phonetize_speech
from sylcap_tools.language.inventory import ACROSS_WORDS, Inventory, Pieces, Splitter, Syllabification, splitter
from sylcap_tools.language.pronounce import pronouncer
from sylcap_tools.language.texts import Texts

_EDGE = bytes([BOUNDARY])
_UNFLAGGED = bytes.maketrans(*(bytes(token_of(phone, first) for phone in PHONES) for first in (True, False)))


def phonetize(path: Path, settings: Settings, align: bool) -> Iterator[str]:
    """A corpus is a folder or a .tsv; anything else is plain text."""
    speaker = pronouncer(settings.lang.lower())
    texts = Texts(speaker, {})
    if not path.is_dir() and path.suffix.lower() != ".tsv":
        stream = texts.read(path)
    elif not align:
        sentences = [[*map(texts.number, speaker.words(clip.text))] for clip in read_corpus(path)]
        stream = np.array([word for words in sentences if words for word in (*words, BOUNDARY)], np.int32)
    else:
        reasons, aligned = Counter[str](), 0
        for _, result in phonetize_speech(read_corpus(path), speaker, settings.models):
            if isinstance(result, str):
                reasons[result] += 1
            else:
                aligned += 1
                yield phonetic.write_phonetic(result)
        left_out = "; ".join(f"{times} left out: {reason}" for reason, times in reasons.items())
        if not aligned:
            raise SylcapError(f"no clip could be aligned; {left_out}")
        print(f"{aligned} clips aligned; {left_out or 'none left out'}", file=sys.stderr)
        return
    lexicon = speaker.pronounce(texts.words[1:])
    tokens = phonetic.say(stream, [lexicon.get(word, []) for word in texts.words])
    yield from filter(None, map(phonetic.write_phonetic, tokens.split(_EDGE)))


def syllabify(
    path: Path, settings: Settings, method: Syllabification, max_phones: int, min_count: int
) -> Iterator[str]:
    """Each line as syllables such as `s_k_i`. One that the filters prune is written as smaller units."""
    split: Splitter = ACROSS_WORDS.split
    if method == "within-words":
        description = Shelf(settings.models, settings.lang).description
        split = splitter(method, Spelling(description.letters, description.onsets))
    tokens = b"".join(line + _EDGE for line in phonetic.read_phonetic(path))
    # The output does not show where words start, so the counts must not depend on it.
    pieces = Pieces([tokens], lambda block: [piece.translate(_UNFLAGGED) for piece in split(block)])
    inventory = Inventory(pieces, PHONES, max_phones, min_count, most=len(pieces.tokens) + 2 * len(PHONES))
    names, units = ["_".join(map(phone_of, unit)) for unit in inventory.units], inventory.say(pieces.streams[0])
    for line in np.split(units, np.flatnonzero(units == BOUNDARY) + 1)[:-1]:
        yield " ".join(map(names.__getitem__, line[:-1].tolist()))
    kept = np.count_nonzero(np.bincount(units)[BOUNDARY + 1 :])
    print(f"{len(pieces.tokens) - 2:,} different syllables, written with {kept:,} units", file=sys.stderr)


def ngram(
    inputs: list[Path], order: int | None, vocabulary: int | None, megabytes: float | None, out: Path | None
) -> arpa.Named:
    if out and (out.suffix.lower() not in (".arpa", ".ngram") or not out.parent.is_dir()):
        raise SylcapError(f"{out}: name a file that ends in .arpa or .ngram, in a folder that exists")
    if not any(map(arpa.is_model, inputs)):
        named = arpa.from_text(inputs, order or 3, vocabulary)
    elif len(inputs) > 1 or order or vocabulary:
        raise SylcapError("an n-gram is read alone and as it is; --order and --vocabulary are for text")
    else:
        named = arpa.load(inputs[0])
    if megabytes:
        named = arpa.Named(named.model.pruned(megabytes * 1e6 - len("\n".join(named.names).encode()) - 64), named.names)
    if out:
        named.save(out)
    print(" + ".join(f"{len(level.keys):,}" for level in named.model.levels), "n-grams", file=sys.stderr)
    return named
