"""Writes a phrase by a beam search over Whisper's tokens, in which every word must also fit the phone scores.

Whisper alone fills silence with words, repeats itself and skips. Here a word that was not spoken finds no frames, one
that is skipped leaves frames unexplained, and the text cannot run on past the last sound. The n-gram's words are always
among the choices, and since they are mostly right, Whisper checks them in one batch before the search begins.
"""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import islice
from math import inf
from typing import NamedTuple

import numpy as np

from sylcap.config import plain
from sylcap.evidence import Evidence
from sylcap.features import Floats
from sylcap.language.ngram import UNKNOWN
from sylcap.language.pack import Pack
from sylcap.language.spelling import Phones
from sylcap.language.spoken import Spoken
from sylcap.whisper.decoder import Decoder, Node
from sylcap.whisper.vocabulary import END
from sylcap.wording import Phrase, Word

# Scores are in Whisper's nats.
_PHONES = 0.12  # the weight of the phone scores
_NGRAM, _RAREST = 0.1, -14.0  # the n-gram's weight, and the least that it may give
_UNKNOWN_COST = 3.0  # for a word that it lacks
_WORD_BONUS = 1.0
_WIDTH, _BEAM, _TRIED = 4, 4.0, 6
_LEAST_FOR_GUESS = -9.0  # however little Whisper thinks of one of the n-gram's words
_LEAST_FOR_END = -4.0  # it seldom expects the end of a phrase that is shorter than a sentence
_MARK_AT_END = 2.0  # and this much more after a mark
_UNFINISHED = 1.5  # what is expected of a word that may need more tokens
_DOUBT = 2.5  # if a word fits this much worse than the n-gram's, on average, that line stands
_OPEN_END = 8  # frames that may be left unexplained where speech goes on
_AHEAD = 5  # tokens of the guess that are checked beyond the one that is needed
_MARKS = b".,?!:;"
_LONGEST_WORD, _LONGEST_CONTEXT = 40, 64  # bytes, and tokens
_STUTTER = re.compile(rb"[,?!:;-][-.,?!:;']|\.[-.:;]|[?!;]\w|,[^\d]")  # marks that cannot stand together


class _Said(NamedTuple):
    """A word, with the fits before and after it."""

    text: str
    ways: list[Phones]
    before: np.ndarray
    fit: np.ndarray
    frame: int  # at which it fits best
    state: Hashable  # the n-gram's
    prior: float  # what the n-gram says of the words so far, weighted
    score: float  # that, and their best fit


@dataclass(frozen=True, slots=True)
class _Reading:
    node: Node
    logp: float
    words: tuple[_Said, ...]  # the first stands for what came before the phrase
    open: bytes  # the last word, which the next token may lengthen
    score: float


class Writer:
    def __init__(self, decoder: Decoder, pack: Pack) -> None:
        self.decoder, self.pack, self.spoken = decoder, pack, Spoken(pack)

    def write(self, phrase: Phrase, sound: Floats, logp: Floats, guess: list[Word], finished: bool) -> list[Word]:
        """`guess` is the n-gram's words, which are given back if nothing better is found."""
        decoder, vocabulary = self.decoder, self.decoder.vocabulary
        before = vocabulary.encode("".join(f" {plain(word.text)}" for word in phrase.before).encode())
        root = decoder.listen(sound).then(*before[-_LONGEST_CONTEXT:])
        try:
            words = _Search(self, phrase, Evidence(logp), guess, finished).run(root)
        finally:
            decoder.forget()
        text = " ".join(word.text for word in words)
        return words if words and all(word.text in text for word in guess if word.own) else guess


class _Search:
    def __init__(self, writer: Writer, phrase: Phrase, evidence: Evidence, guess: list[Word], finished: bool) -> None:
        self._decoder, self._vocabulary, self._pack = writer.decoder, writer.decoder.vocabulary, writer.pack
        self._ways, self._units = writer.spoken.ways, writer.spoken.units
        self._phrase, self._evidence, self._guess = phrase, evidence, [word for word in guess if word.known]
        self._own = {word.text: [word.phones] for word in guess if word.own}
        self._frames = len(evidence.nothing) - 1
        self._last = self._frames if finished else max(0, self._frames - _OPEN_END)
        self._said: dict[tuple[int, bytes, bool], _Said | None] = {}

    def run(self, root: Node) -> list[Word]:
        nothing = self._evidence.nothing
        beam = [_Reading(root, 0.0, (_Said("", [], nothing, nothing, 0, self._phrase.state, 0.0, 0.0),), b"", 0.0)]
        best: tuple[float, tuple[_Said, ...]] = (-inf, ())
        for step in range(self._frames // 2 + 4):  # nobody says more tokens than this
            if unread := [reading for reading in beam if reading.node.following is None]:
                ahead = self._guessed(unread[0], _AHEAD if step else self._frames)
                self._decoder.read([*(reading.node for reading in unread), *ahead])
            grown: list[_Reading] = []
            for reading in beam:
                best = max(best, self._ended(reading), key=lambda ended: ended[0])
                grown += self._grow(reading, max([best[0], *(other.score - _BEAM for other in grown)]))
            grown.sort(key=lambda reading: -reading.score)
            if not (beam := [it for it in grown[:_WIDTH] if it.score > max(best[0], grown[0].score - _BEAM)]):
                break
        return self._placed(best[1][1:]) if len(best[1]) > 1 and self._fits(best[1][-1].fit) else []

    def _say(self, before: _Said, text: bytes, guess: bool) -> _Said | None:
        """None for a word that cannot be pronounced."""
        if (key := (id(before.fit), text, guess)) not in self._said:
            word = (written := text.decode(errors="ignore")).rstrip(_MARKS.decode())
            if word != written:
                bare = self._say(before, word.encode(), guess)
                said = bare and bare._replace(text=written)
            elif guess and (known := self._say(before, text, guess=False)):
                said = known
            elif ways := self._own.get(word) or (self._ways(word, guess) if word else [()]):
                said = self._sounded(before, word, ways)
            else:
                said = None
            self._said[key] = said
        return self._said[key]

    def _sounded(self, before: _Said, word: str, ways: list[Phones]) -> _Said:
        state, prior = before.state, before.prior
        for unit in self._units(word):
            logp, state = self._pack.model.score(state, unit)
            prior += 0 if word in self._own else _NGRAM * max(logp, _RAREST) if unit != UNKNOWN else -_UNKNOWN_COST
        frame = int((fit := self._evidence.extend(before.fit, ways)).argmax())
        return _Said(word, ways, before.fit, fit, frame, state, prior, prior + _PHONES * float(fit[frame]))

    def _closed(self, reading: _Reading) -> tuple[_Said, ...]:
        """Its words if the open one ends here, or none if it cannot."""
        if not reading.open:
            return reading.words
        said = self._say(reading.words[-1], reading.open, guess=True)
        return (*reading.words, said) if said else ()

    def _ended(self, reading: _Reading) -> tuple[float, tuple[_Said, ...]]:
        assert reading.node.following is not None
        least = _LEAST_FOR_END + _MARK_AT_END * reading.open.endswith((b".", b"?", b"!", b","))
        logp = reading.logp + max(reading.node.following.get(END, -inf), least)
        said = self._say(reading.words[-1], reading.open, guess=False)
        if not (said or END in reading.node.following) or not (words := self._closed(reading)):
            return -inf, ()
        return logp + words[-1].prior + _PHONES * words[-1].fit[self._last :].max(), words

    def _next_guesses(self, frame: int) -> list[Word]:
        return [word for word in self._guess if (word.start + word.end) / 2 - self._phrase.start > frame]

    def _proposals(self, reading: _Reading) -> dict[int, tuple[float, bool]]:
        """The tokens that go on with the guess: each one's least score, and whether it stays in the open word."""
        proposals = {}
        for word in self._next_guesses(reading.words[-1].frame)[:1]:
            if reading.open and (text := word.text.encode()).startswith(reading.open) and text != reading.open:
                proposals[self._vocabulary.first_token(text[len(reading.open) :])] = (0.0 if word.own else -1.0, True)
        said = self._say(reading.words[-1], reading.open, guess=False)
        for word in self._next_guesses(said.frame)[:1] if said else []:
            token = self._vocabulary.first_token(f" {word.text}".encode())
            proposals[token] = (0.0 if word.own else _LEAST_FOR_GUESS, False)
        return {token: proposal for token, proposal in proposals.items() if token is not None}

    def _guessed(self, reading: _Reading, most: int) -> list[Node]:
        """Where the reading leads if the rest of the guess is right."""
        said = self._say(reading.words[-1], reading.open, guess=False)
        text = "".join(f" {word.text}" for word in self._next_guesses(said.frame)) if said else ""
        nodes = [reading.node]
        for token in self._vocabulary.encode(text.encode())[:most]:
            nodes.append(nodes[-1].then(token))
        return nodes[1:]

    def _grow(self, reading: _Reading, floor: float) -> list[_Reading]:
        following = reading.node.following
        assert following is not None
        options = {token: (logp, False) for token, logp in islice(following.items(), _TRIED) if token != END}
        for token, (least, stays) in self._proposals(reading).items():
            options[token] = (max(following.get(token, -inf), least), stays)
        grown = []
        for token, (logp, stays) in options.items():
            words, text, piece, logp = reading.words, reading.open, self._vocabulary.piece[token], reading.logp + logp
            if logp + _WORD_BONUS + words[-1].score < floor:
                continue
            if piece.startswith(b" ") and not stays:
                words, text, logp = self._closed(reading), piece[1:], logp + _WORD_BONUS * bool(piece[1:].strip(_MARKS))
            elif (text or piece in _MARKS) and len(text) < _LONGEST_WORD and not _STUTTER.search(text + piece):
                text += piece
            else:
                continue
            if words:
                said, hope = self._say(words[-1], text, guess=False), words[-1].score - _UNFINISHED
                fit = -inf if not said else said.score
                score = logp + (fit if text[-1:] in _MARKS and said else max(fit, hope))
                grown.append(_Reading(reading.node.then(token), logp, words, text, score))
                floor = max(floor, score - _BEAM)
        return grown

    def _fits(self, fit: np.ndarray) -> bool:
        guessed = self._evidence.nothing
        for word in self._guess:
            guessed = self._evidence.extend(guessed, [word.phones])
        return bool(fit[self._last :].max() > guessed[self._last :].max() - _DOUBT * (len(self._guess) + 4))

    def _placed(self, words: tuple[_Said, ...]) -> list[Word]:
        """A mark that stands alone joins the word before it, or is dropped if that is on the last line."""
        by, placed, marks = self._last + int(words[-1].fit[self._last :].argmax()), [], ""
        for said in reversed(words):
            if said.ways == [()]:
                marks = f" {said.text}{marks}".rstrip()
                continue
            place = self._evidence.place(said.before, said.ways, by)
            start, end = self._phrase.start + place.start, self._phrase.start + place.end
            text = said.text + marks
            if spaced := re.escape(self._pack.spaced_marks):
                text = re.sub(rf" ?([{spaced}]+)$", "\N{NO-BREAK SPACE}\\1", text)
            own = said.text.rstrip(_MARKS.decode()) in self._own
            placed.append(Word(text, place.phones, start, end, said.state, own=own, punctuated=True))
            by, marks = place.start, ""
        return placed[::-1]
