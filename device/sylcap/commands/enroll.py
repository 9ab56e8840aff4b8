"""`sylcap enroll`."""

import argparse
import sys
from pathlib import Path

from sylcap import memory
from sylcap.accents.choice import AUTO, named_accent
from sylcap.accents.reading import MOST_WORDS, Text
from sylcap.audio.files import open_recording
from sylcap.budget import MICROPHONE_MB
from sylcap.captioner import Captioner
from sylcap.commands.running import stop_on_signals, using_microphone
from sylcap.commands.talkers import describe
from sylcap.config import read_text
from sylcap.controls import Controls
from sylcap.display.formats import printable
from sylcap.errors import AudioError, SettingsError, WordError
from sylcap.events import Notice
from sylcap.language.pack import PHRASES_FILE, Shelf
from sylcap.live import caption_microphone, caption_recording
from sylcap.settings import Settings
from sylcap.talkers.enrolment import LEAST_WORDS, Enrolment, enrolling
from sylcap.wearer.corrections import CorrectionList
from sylcap.wearer.talkers import TalkerList
from sylcap.wearer.words import Entry

_LONGEST_WAIT_S = 30  # for the next words of the text


def run(settings: Settings, arguments: argparse.Namespace) -> None:
    name, talkers = Entry.typed(arguments.talker).name, TalkerList()
    earlier = talkers.get(name)
    talkers.check_room(name)
    if earlier and not (arguments.add or arguments.replace):
        raise SettingsError(f"{name!r} is enrolled already; pass --add to learn more, or --replace to start afresh")
    if earlier and arguments.add and earlier.lang != settings.lang.lower():
        raise SettingsError(f"{name!r} is enrolled in another language; pass --lang {earlier.lang}, or --replace")
    accent = named_accent(settings) if arguments.accent else None  # the settings file has the wearer's, not theirs
    words = _read(arguments.text or Shelf(settings.models, settings.lang).folder / PHRASES_FILE)
    memory.release()
    captioner, review = enrolling(settings, memory.heap_mb() + MICROPHONE_MB * (not arguments.file))
    if len(text := Text(words, captioner.pack)) < LEAST_WORDS:
        raise WordError(f"the text has {len(text)} words, and enrolling needs {LEAST_WORDS}")
    enrolment = Enrolment(captioner, review, text, earlier if arguments.add else None)
    if arguments.file:
        _from_file(captioner, arguments.file, arguments.rate)
    else:
        _from_microphone(captioner, enrolment, words)
    talkers.save(profile := enrolment.profile(name, None if accent == AUTO else accent))
    if earlier and (earlier.id, earlier.review_model) != (profile.id, profile.review_model):
        CorrectionList().forget_talker(earlier.id)
    print(describe(profile))


def _read(path: Path) -> str:
    if path.is_file() and path.stat().st_size > 50 * MOST_WORDS:
        raise WordError(f"{path} is too large for a text of at most {MOST_WORDS:,} words")
    return read_text(path)


def _from_file(captioner: Captioner, name: str, rate: int) -> None:
    with open_recording(name, rate) as recording:
        captioner.flush(rate=recording.rate)
        for _ in caption_recording(captioner, recording, Controls()):
            pass


def _from_microphone(captioner: Captioner, enrolment: Enrolment, words: str) -> None:
    """Until the text has been read, or nothing of it is heard for a while, or Ctrl-C."""
    say, controls, found, found_at = captioner.pack.say, Controls(stop_on_signals()), 0, 0.0
    rows = "\n".join(map(printable, words.strip().splitlines()))
    print(f"{say('Read this aloud, in your usual voice:')}\n\n{rows}\n", file=sys.stderr, flush=True)
    with using_microphone(captioner.settings) as microphone:
        for event in caption_microphone(captioner, microphone, controls):
            if isinstance(event, Notice) and event.notice == "lost":
                raise AudioError(event.message.rpartition(";")[0].strip())
            if isinstance(event, Notice):
                print(f"[{printable(event.message)}]", file=sys.stderr, flush=True)
            if found != enrolment.words:
                found, found_at = enrolment.words, event.at
                print(f"[{say(f'{found} words heard')}]", file=sys.stderr, flush=True)
            if enrolment.is_done or event.at > found_at + _LONGEST_WAIT_S:
                controls.stop.set()
