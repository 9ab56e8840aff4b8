"""The networks, on a Whisper of the real design but a small size and random weights."""

from dataclasses import replace

import numpy as np
import onnx
import pytest
import torch
from conftest import small_whisper

from sylcap.acoustics import MODEL_FILE, Draft, Review
from sylcap.features import Leveller, LogMel, level_phrase
from sylcap.settings import PACKAGED_MODELS
from sylcap_tools.training.export import blend, export, restore
from sylcap_tools.training.networks import Encoder, build_network
from sylcap_tools.training.recipes import Head, load_recipe


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    return small_whisper(folder := tmp_path_factory.mktemp("whisper")), str(folder)


@pytest.fixture(scope="module")
def mel(speech):
    return LogMel().feed(speech)[:1200]  # past the small Whisper's position table, and the draft's left context


def network(name, whisper):
    recipe = load_recipe(PACKAGED_MODELS / name / "recipe.yaml")
    built = build_network(replace(recipe, whisper=whisper[1], head=Head(width=32, blocks=1))).eval()
    for weight in built.parameters():  # as after training: no layer is all zeros
        weight.data += 0.05 * torch.randn_like(weight) * weight.requires_grad
    return built


def streamed(folder, mel, chunk):
    draft = Draft(folder)
    return np.concatenate([draft.score(part) for part in np.split(mel, len(mel) // (4 * chunk))])


@torch.no_grad()
def test_the_encoder_is_whispers(whisper, mel):
    x = torch.tensor(level_phrase(mel[:400]))[None]
    ours = Encoder(whisper[1], streaming=False)
    rows = ours.embed(torch.nn.functional.pad(x, (0, 0, 2, 1)), torch.arange(200))
    for layer in ours.layers:
        rows = layer(rows)
    theirs = whisper[0].model.encoder(x.transpose(1, 2)).last_hidden_state
    # Only row 0 differs by design: Whisper pads again between its convolutions. The others see that through attention.
    torch.testing.assert_close(ours.norm(rows)[:, 1:], theirs[:, 1:], atol=5e-3, rtol=0)


@torch.no_grad()
def test_the_streaming_export_equals_the_masked_whole_file(whisper, mel, tmp_path):
    draft = network("draft", whisper)
    export(draft, tmp_path / MODEL_FILE, quantize=False)
    for chunk in (1, 4, 6):
        whole = draft(torch.tensor(Leveller().feed(mel))[None], chunk, torch.tensor([0]))[0][0]
        np.testing.assert_allclose(streamed(tmp_path, mel, chunk), whole[draft.lag :], atol=1e-3)


@torch.no_grad()
def test_the_reviews_export_equals_torch(whisper, mel, tmp_path):
    review = network("review", whisper)
    for quantize, tolerance in ((False, 1e-3), (True, 0.15)):
        export(review, tmp_path / MODEL_FILE, quantize)
        for rows in (4, 100, 1200):
            expected = review(torch.tensor(level_phrase(mel[:rows]))[None])[0][0]
            np.testing.assert_allclose(Review(tmp_path).score(mel[:rows]), expected, atol=tolerance)
    assert Review(tmp_path).hear(mel[:100])[1].shape == (50, 32)
    restore(other := network("review", whisper), tmp_path / MODEL_FILE)
    torch.testing.assert_close(other.state_dict(), review.state_dict(), atol=0.005, rtol=0)
    other.head.exit.bias.data += 1
    blend(other, tmp_path / MODEL_FILE, 0.25)
    torch.testing.assert_close(other.head.exit.bias, review.head.exit.bias + 0.25)


@pytest.mark.parametrize("name", ["draft", "review"])
def test_shipped_weights_have_seven_bits_and_a_scale_per_channel(name):
    graph = onnx.load(PACKAGED_MODELS / name / MODEL_FILE).graph
    tensors = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    weights = {name: tensor for name, tensor in tensors.items() if name.endswith("_quantized")}
    assert sum(weight.size for weight in weights.values()) > 0.95 * sum(tensor.size for tensor in tensors.values())
    for name, weight in weights.items():
        assert 2 * 255 * abs(weight.astype(int)).max() < 2**15  # what x86 without VNNI adds up in 16 bits
        assert tensors[name.replace("_quantized", "_scale")].shape == weight.shape[1:]
