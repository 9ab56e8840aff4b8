"""Whisper's decoder in torch, and its export as the weightless graphs that `sylcap download` fills."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

import onnx
import torch
from onnx import external_data_helper
from torch import Tensor, nn

from sylcap.acoustics import MODEL_FILE, WEIGHTS_FILE
from sylcap.features import BANDS, MELS_PER_FRAME
from sylcap.whisper.checkpoint import CHECKPOINT_FILE, Checkpoint
from sylcap.whisper.convert import EMBEDDING, LAYOUT_FILE, Layout
from sylcap.whisper.vocabulary import SIZE
from sylcap_tools.training.export import to_onnx
from sylcap_tools.training.networks import Dense, Layer, PhraseEncoder, load_whisper, whisper_file, whisper_shape

_ALIGNMENT = 64


class DecoderLayer(Layer):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__(width, heads)
        self.cross_norm, self.cross_key_value = nn.LayerNorm(width), Dense(width, 2 * width)
        self.cross_query, self.cross_attended = Dense(width, width), Dense(width, width)

    def forward(self, x: Tensor, mask: Tensor, cache: list[Tensor], heard: list[Tensor]) -> tuple[Tensor, ...]:
        """`cache` and `heard` are each a key and a value. Returns the new `x`, and the longer cache."""
        query, *own = self.split(self.query_key_value(self.attention_norm(x)), 3)
        key, value = (torch.cat(pair, dim=2) for pair in zip(cache, own, strict=True))
        x = x + self.attended(self.attend(query, key, value, mask))
        (query,) = self.split(self.cross_query(self.cross_norm(x)), 1)
        x = x + self.cross_attended(self.attend(query, heard[0], heard[1], None))
        return self.feed_forward(x), key, value


class Decoder(nn.Module):
    def __init__(self, whisper: str) -> None:
        super().__init__()
        shape = whisper_shape(whisper)
        self.width, heads = shape["d_model"], shape["decoder_attention_heads"]
        self.layers = nn.ModuleList(DecoderLayer(self.width, heads) for _ in range(shape["decoder_layers"]))
        self.norm = nn.LayerNorm(self.width)
        load_whisper(self, whisper, "decoder")


class Listen(nn.Module):
    """From the encoder's output to what each layer of the decoder attends to."""

    def __init__(self, decoder: Decoder) -> None:
        super().__init__()
        self.decoder = decoder

    def keys_and_values(self, encoded: Tensor) -> list[Tensor]:
        layers = [layer for layer in self.decoder.layers if isinstance(layer, DecoderLayer)]
        return [part for layer in layers for part in layer.split(layer.cross_key_value(encoded), 2)]

    def forward(self, encoded: Tensor) -> list[Tensor]:
        return self.keys_and_values(encoded)


class EncodeAndListen(Listen):
    def __init__(self, decoder: Decoder, encoder: PhraseEncoder) -> None:
        super().__init__(decoder)
        self.encoder = encoder

    def forward(self, mel: Tensor) -> list[Tensor]:
        return self.keys_and_values(self.encoder.rows(mel)[0])


class Read(nn.Module):
    """Any number of tokens at once. `mask` says which earlier ones each follows, and `chosen` which need scores."""

    def __init__(self, decoder: Decoder, vocabulary: int) -> None:
        super().__init__()
        self.decoder, self.output = decoder, Dense(decoder.width, vocabulary)

    def forward(
        self, x: Tensor, mask: Tensor, chosen: Tensor, cache: list[Tensor], heard: list[Tensor]
    ) -> list[Tensor]:
        kept: list[Tensor] = []
        for layer in self.decoder.layers:
            pair = slice(len(kept), len(kept) + 2)
            x, *longer = layer(x, mask, cache[pair], heard[pair])
            kept += longer
        return [(self.decoder.norm(x.index_select(1, chosen)) @ self.output.weight).log_softmax(dim=2), *kept]


def write_graphs(whisper: str, with_encoder: bool, out: Path) -> None:
    """Without an encoder of its own, the decoder reads the review's, so that must be this Whisper's."""
    decoder, free = Decoder(whisper), torch.export.Dim.DYNAMIC
    encoded = torch.zeros(1, 16, decoder.width)
    if with_encoder:
        frames = {1: MELS_PER_FRAME * torch.export.Dim("frames", min=1, max=100_000)}
        listen = to_onnx(EncodeAndListen(decoder, PhraseEncoder(whisper)), (torch.zeros(1, 32, BANDS),), (frames,))
    else:
        listen = to_onnx(Listen(decoder), (encoded,), ({1: free},))
    cache, heard = ([part.detach().clone() for part in Listen(decoder)(encoded[:, :rows])] for rows in (7, 16))
    arguments = (torch.zeros(1, 5, decoder.width), torch.zeros(5, 12), torch.arange(3), cache, heard)
    shapes = ({1: free}, {0: free, 1: free}, {0: free}, *[[{2: free}] * len(heard)] * 2)
    graphs = {"listen": listen, "read": to_onnx(Read(decoder, SIZE), arguments, shapes)}
    offsets = {name: _save_weightless(model, out / name) for name, model in graphs.items()}
    with (source := whisper_file(whisper, CHECKPOINT_FILE)).open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    layout = Layout(source.parent.name, sha256, source.stat().st_size, Checkpoint(source).shape(EMBEDDING), offsets)
    (out / LAYOUT_FILE).write_text(json.dumps(asdict(layout), indent=0) + "\n")


def _save_weightless(model: onnx.ModelProto, folder: Path) -> dict[str, int]:
    """Returns where the graph looks for each tensor of Whisper's. The output layer is handed over as it loads."""
    offsets, end = {}, 0
    for tensor in model.graph.initializer:
        if tensor.name.endswith((".weight", ".bias", ".weight_quantized", ".weight_scale")):
            tensor.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(tensor), tensor.name))
            external_data_helper.set_external_data(tensor, WEIGHTS_FILE, end, length := len(tensor.raw_data))
            tensor.ClearField("raw_data")
            if not tensor.name.startswith("output."):
                offsets[tensor.name], end = end, end + length + -length % _ALIGNMENT
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MODEL_FILE).write_bytes(model.SerializeToString())
    return offsets
