"""From torch to int8 ONNX, and back again to go on training from a shipped model."""

import logging
import tempfile
import warnings
from pathlib import Path

import onnx
import torch
from onnx import external_data_helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from sylcap.acoustics import WEIGHTS_FILE, checksum
from sylcap.errors import ModelError
from sylcap.features import BANDS, MELS_PER_FRAME
from sylcap.phones import PHONES
from sylcap_tools.training.networks import DraftNetwork, ReviewNetwork

# These are small, and read or write values whose errors nothing later can average away.
_KEPT_IN_FLOAT = ("first.weight", "exit.weight")
_LEAST_EXTERNAL_BYTES = 1 << 14  # each tensor outside the graph is mapped on pages of its own


class _Step(nn.Module):
    def __init__(self, draft: DraftNetwork) -> None:
        super().__init__()
        self.encoder, self.head, self._step = draft.encoder, draft.head, draft.step

    def forward(self, mel: Tensor, memory: list[Tensor]) -> tuple[Tensor, ...]:
        return self._step(mel, *memory)


class _Hearing(nn.Module):
    """A review that also gives its encoder's output, for Whisper's decoder, and its frames, which hold the accent."""

    def __init__(self, review: ReviewNetwork) -> None:
        super().__init__()
        self.encoder, self.head, self._hear = review.encoder, review.head, review.forward

    def forward(self, mel: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logp, _, rows, earlier = self._hear(mel)
        return logp, rows, earlier


def export(network: nn.Module, path: Path, quantize: bool = True) -> None:
    """Writes `network` for any length of audio. A draft becomes one step of a stream, with its memory as inputs."""
    mel = torch.zeros(1, 8 * MELS_PER_FRAME, BANDS)
    length = {1: MELS_PER_FRAME * torch.export.Dim("frames", min=1, max=100_000)}
    metadata = {"phones": " ".join(PHONES)}
    arguments: tuple = (mel,)
    shapes: tuple = (length,)
    if isinstance(network, DraftNetwork):
        metadata["lag"] = str(network.lag)
        memory = [torch.zeros(kept.shape, dtype=kept.dtype) for kept in network.step(mel, torch.tensor([0]))[1:]]
        network, arguments, shapes = _Step(network), (mel, memory), (length, [{}] * len(memory))
    elif isinstance(network, ReviewNetwork):
        metadata["whisper"], network = network.whisper, _Hearing(network)
    save_model(to_onnx(network, arguments, shapes, quantize), path, metadata)


def to_onnx(network: nn.Module, arguments: tuple, shapes: tuple, quantize: bool = True) -> onnx.ModelProto:
    logging.disable(logging.WARNING)  # the exporter and the quantizer chatter about things that Sylcap does not use
    try:
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            program = torch.onnx.export(
                network.eval(), arguments, dynamic_shapes=shapes, opset_version=20, verbose=False
            )
            assert program
            model = _quantize(program.model_proto) if quantize else program.model_proto
    finally:
        logging.disable(logging.NOTSET)
    for part in [model.graph, *model.graph.node, *model.graph.input, *model.graph.output, *model.graph.value_info]:
        del part.metadata_props[:]  # stack traces, with the paths of the machine that exported
    return model


def save_model(model: onnx.ModelProto, path: Path, metadata: dict[str, str]) -> None:
    """Writes the graph to `path`, and its weights beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        graph, weights = Path(folder, path.name), Path(folder, WEIGHTS_FILE)
        weights.touch()  # onnx would make it private to this user
        for tensor in model.graph.initializer:
            if len(tensor.raw_data) >= _LEAST_EXTERNAL_BYTES:
                external_data_helper.set_external_data(tensor, WEIGHTS_FILE)
        external_data_helper.write_external_data_tensors(model, folder)
        onnx.helper.set_model_props(model, metadata | {"crc32": checksum(weights)})
        graph.write_bytes(model.SerializeToString())
        for file in (weights, graph):
            file.replace(path.with_name(file.name))


def _quantize(model: onnx.ModelProto) -> onnx.ModelProto:
    """Weights get 7 bits and a scale per channel. With 8, sums saturate on x86 processors without VNNI."""
    kept = [
        node.name for node in model.graph.node if node.op_type == "MatMul" and node.input[1].endswith(_KEPT_IN_FLOAT)
    ]
    del model.graph.value_info[:]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")
        quantize_dynamic(
            model,
            path,
            op_types_to_quantize=["MatMul"],
            nodes_to_exclude=kept,
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,
        )
        return onnx.load(path)


def blend(network: nn.Module, path: Path, share: float) -> None:
    """Keeps `share` of the way that `network` has moved from the exported model that it was trained from."""
    trained = [parameter.detach().clone() for parameter in network.parameters()]
    restore(network, path)
    for parameter, new in zip(network.parameters(), trained, strict=True):
        parameter.data.lerp_(new, share)


def restore(network: nn.Module, path: Path) -> None:
    """Gives the trainable parts of `network` the weights of an exported model."""
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer}
    for name, parameter in network.named_parameters():
        if not parameter.requires_grad:
            continue
        weight = (
            stored[f"{name}_quantized"] * stored[f"{name}_scale"] if f"{name}_scale" in stored else stored.get(name)
        )
        if weight is None or weight.shape != parameter.shape:
            raise ModelError(f"{path} was not made by this recipe: its {name} is missing or of another size")
        parameter.data = torch.tensor(weight)
