"""PocketSphinx with its stock model and endpointer: raw 16 kHz samples in, caption events out.

It imports nothing of Sylcap's, so that its memory and start-up time are its own.
"""

import json
import sys

from pocketsphinx import Decoder, Endpointer

_PARTIAL_EVERY_S = 0.09


def main() -> None:
    decoder, gate = Decoder(loglevel="FATAL"), Endpointer()
    line, at, shown_at, is_open = 0, 0.0, 0.0, False
    while True:
        frame = sys.stdin.buffer.read(gate.frame_bytes)
        at += len(frame) / 2 / gate.sample_rate
        ended = len(frame) < gate.frame_bytes
        if speech := gate.end_stream(frame or bytes(2)) if ended else gate.process(frame):
            if not is_open:
                decoder.start_utt()
            is_open = True
            decoder.process_raw(speech)
        if final := is_open and (ended or not gate.in_speech):
            decoder.end_utt()
        if final or (is_open and at - shown_at >= _PARTIAL_EVERY_S - 1e-6):
            text = best.hypstr if (best := decoder.hyp()) else ""
            print(json.dumps({"at": at, "line": line, "final": final, "text": text}), flush=True)
            line, shown_at, is_open = line + final, at, not final
        if ended:
            return


if __name__ == "__main__":
    main()
