"""`sylcap caption`."""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from sylcap import memory
from sylcap.audio.files import Recording, open_recording, paced
from sylcap.budget import MICROPHONE_MB
from sylcap.captioner import Captioner
from sylcap.commands.displays import Displays
from sylcap.commands.running import announce, choose_setup, stop_on_signals, using_microphone
from sylcap.controls import Controls
from sylcap.features import RATE
from sylcap.live import caption_microphone, caption_recording
from sylcap.settings import SAMPLE, Settings, settings_file
from sylcap.wearer.words import WordList


def run(settings: Settings, arguments: argparse.Namespace) -> None:
    name = str(SAMPLE) if arguments.sample else arguments.file
    asked_for_display = arguments.web or arguments.listen or arguments.panel or arguments.panel_preview
    if name not in (None, "-") and not asked_for_display:  # the settings describe the wearer's device, not this job
        settings = replace(settings, web=False, panel=None)
    with ExitStack() as stack:
        microphone = stack.enter_context(using_microphone(settings)) if name is None else None
        displays = stack.enter_context(Displays(settings, arguments.panel_preview))
        setup = choose_setup(settings, displays.working_mb + MICROPHONE_MB * bool(microphone), bool(microphone))
        recording = None if microphone else stack.enter_context(open_recording(name, arguments.rate))
        captioner = Captioner(settings, rate=recording.rate if recording else RATE, setup=setup)
        announce(captioner.setup)
        controls = Controls(stop_on_signals(), WordList(), bool(microphone), settings_file(arguments.config))
        displays.start(captioner, controls)
        stack.callback(memory.release)  # or the code that closes everything would come on top of the peak
        if microphone:
            events = caption_microphone(captioner, microphone, controls)
        else:
            assert recording
            if name != "-" and asked_for_display:
                recording = paced(Recording(recording.rate, _again_and_again(name)) if arguments.sample else recording)
            events = caption_recording(captioner, recording, controls)
        for event in events:
            displays.show(event)


def _again_and_again(name: str) -> Iterator[np.ndarray]:
    while True:
        with open_recording(name) as recording:
            yield from recording.blocks
