"""faster-whisper in int8, greedy and on one thread: raw 16 kHz samples in, a final event for each sentence out.

It cannot stream, so it is told where the sentences end. It imports nothing of Sylcap's.
"""

import json
import sys

import numpy as np
from faster_whisper import WhisperModel


def main(folder: str, lang: str, *ends: str) -> None:
    model, start = WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=1), 0
    for line, end in enumerate(map(int, ends)):
        samples = np.frombuffer(sys.stdin.buffer.read(2 * (end - start)), "<i2") / np.float32(32768)
        segments, _ = model.transcribe(samples, language=lang, beam_size=1, temperature=0, without_timestamps=True)
        text, start = "".join(segment.text for segment in segments).strip(), end
        print(json.dumps({"at": end / 16_000, "line": line, "final": True, "text": text}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
