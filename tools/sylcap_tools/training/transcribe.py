"""Writes a text for each take that came without one. It is model-labelled, and alignment drops what does not fit."""

from collections.abc import Callable
from functools import cache

import torch
from tqdm import tqdm

from sylcap.acoustics import Review
from sylcap.features import FRAME, RATE, Floats
from sylcap.language.pack import Pack
from sylcap.search import Search
from sylcap.settings import PACKAGED_MODELS
from sylcap.wording import spell
from sylcap_tools.language.align import score_samples
from sylcap_tools.training.devices import choose_device
from sylcap_tools.training.labels import HEARD, ROUGH
from sylcap_tools.training.recipes import SceneRecipe
from sylcap_tools.training.tapes import Tape, decode_tapes

Writer = Callable[[list[Floats], str], list[str]]  # from clips and their language

_TOKENS_PER_FRAME = 0.25  # more than anyone says; it stops Whisper when it repeats itself


def transcribe_tapes(plan: SceneRecipe, tapes: list[Tape], whisper: str | None) -> None:
    """With no `whisper`, only what was read from a book is transcribed, roughly: enough to find it there."""
    suffix = HEARD if whisper else ROUGH
    languages = {source.corpus: source.language for source in plan.speech if whisper or source.book}
    tapes = [tape for tape in tapes if tape.corpus in languages and not tape.takes[0].text]
    if not (tapes := [tape for tape in tapes if not tape.path.with_suffix(suffix).exists()]):
        return
    decode_tapes(tapes)
    write, batch = _whisper(whisper) if whisper else _packaged(), 200 if torch.cuda.is_available() else 4
    for tape in tqdm(tapes, "transcribing"):
        lines = []
        for first in tqdm(range(0, len(tape.takes), batch), leave=False):
            lines += write([*map(tape.clip, range(len(tape.takes))[first : first + batch])], languages[tape.corpus])
        tape.path.with_suffix(suffix).write_text("\n".join(" ".join(line.split()) for line in lines), encoding="utf-8")


def _packaged() -> Writer:
    review, pack_of = Review(PACKAGED_MODELS / "review"), cache(lambda name: Pack(PACKAGED_MODELS, name, "words"))

    def write(samples: Floats, pack: Pack) -> str:
        search = Search(pack.lexicon, pack.model, pack.weights.draft, pack.model.start)
        search.feed(pack.restrict(score_samples(review, samples)))
        return " ".join(word.text for word in spell(search.best(), pack))

    return lambda clips, language: [write(samples, pack_of(language)) for samples in clips]


def _whisper(name: str) -> Writer:
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    device, processor = choose_device(), WhisperProcessor.from_pretrained(name)
    kind = torch.float16 if device.type == "cuda" else torch.float32
    model = WhisperForConditionalGeneration.from_pretrained(name).to(device, kind).eval()

    @torch.no_grad()
    def write(clips: list[Floats], language: str) -> list[str]:
        heard = processor(clips, sampling_rate=RATE, return_tensors="pt", device=str(device)).input_features
        most = 8 + int(_TOKENS_PER_FRAME * max(map(len, clips)) / FRAME)
        tokens = model.generate(heard.to(device, kind), language=language, task="transcribe", max_new_tokens=most)
        return processor.batch_decode(tokens, skip_special_tokens=True)

    return write
