"""The models in torch: Whisper's encoder, a head, what makes the pair stream, and the voice model."""

import json
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from torch import Tensor, nn
from torch.nn import functional

from sylcap.features import BANDS
from sylcap.phones import TOKEN_COUNT
from sylcap.whisper.checkpoint import CHECKPOINT_FILE, Checkpoint
from sylcap_tools.training.recipes import Head, Recipe

_KERNEL = 7  # of every depthwise convolution
_MASKED = -1e4


class Memory:
    """What a stream carries from one chunk to the next. A whole file is a stream's first and only chunk."""

    def __init__(self, past: list[Tensor] | None = None) -> None:
        self._past = past
        self.kept: list[Tensor] = []

    def prepend(self, x: Tensor, rows: int) -> Tensor:
        """`x` after the last `rows` rows of what this same call was given before; zeros at first."""
        past = self._past[len(self.kept)] if self._past else x.new_zeros(*x.shape[:-2], rows, x.shape[-1])
        joined = torch.cat([past, x], dim=-2)
        self.kept.append(joined[..., -rows:, :])
        return joined


class Dense(nn.Module):
    """A linear layer whose weight is stored as ONNX wants it, so that it keeps its name through export."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs) * (3 * inputs) ** -0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor) -> Tensor:
        if torch.compiler.is_exporting():
            return x @ self.weight + self.bias
        return functional.linear(x, self.weight.T, self.bias)  # one kernel, and it stays in 16 bits on a GPU


class Depthwise(nn.Module):
    """A convolution over time, channel by channel: causal with a memory, centred without. It starts at zero."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(width, 1, 1, _KERNEL))

    def forward(self, x: Tensor, memory: Memory | None) -> Tensor:
        x = memory.prepend(x, _KERNEL - 1) if memory else functional.pad(x, (0, 0, _KERNEL // 2, _KERNEL // 2))
        # In two dimensions torch finds a channels-last kernel that is ten times as fast as conv1d.
        return functional.conv2d(x.transpose(1, 2)[:, :, None], self.weight, groups=x.shape[2])[:, :, 0].transpose(1, 2)


def _windows(x: Tensor, size: int, stride: int = 1) -> Tensor:
    """Each run of `size` rows, side by side. It turns a convolution into a matrix product, which quantizes well."""
    return torch.cat([x[:, first : (first - size + 1) or None : stride] for first in range(size)], dim=2)


def _pairs(x: Tensor) -> Tensor:
    return x.reshape(x.shape[0], -1, 2 * x.shape[2])


class Layer(nn.Module):
    """What Whisper's encoder and decoder share."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.head_width = heads, width // heads
        self.attention_norm, self.norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.query_key_value, self.attended = Dense(width, 3 * width), Dense(width, width)
        self.up, self.down = Dense(width, 4 * width), Dense(4 * width, width)

    def split(self, x: Tensor, parts: int) -> tuple[Tensor, ...]:
        """Each of the parts that stand side by side in `x`, head by head."""
        return x.reshape(x.shape[0], -1, parts * self.heads, self.head_width).transpose(1, 2).split(self.heads, dim=1)

    def attend(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
        if not query.is_cuda:  # the fused form is slower here in 16 bits, and exports with costly guards against NaN
            scores = query @ key.transpose(2, 3) * self.head_width**-0.5
            heard = (scores if mask is None else scores + mask.to(scores.dtype)).softmax(dim=3) @ value
        else:
            heard = functional.scaled_dot_product_attention(query, key, value, mask)
        return heard.transpose(1, 2).reshape(query.shape[0], -1, self.heads * self.head_width)

    def feed_forward(self, x: Tensor) -> Tensor:
        wide = functional.gelu(self.up(self.norm(x)))
        if torch.compiler.is_exporting():
            # A few rows here are fifty times the rest. Levelling the rows keeps them from taking all of int8's range.
            peak = wide.amax(dim=2, keepdim=True).clamp(min=1)
            return x + (wide * (1 / peak)) @ self.down.weight * peak + self.down.bias
        return x + self.down(wide)


class EncoderLayer(Layer):
    def __init__(self, width: int, heads: int, streaming: bool) -> None:
        super().__init__(width, heads)
        self.depthwise = Depthwise(width) if streaming else None

    def forward(self, x: Tensor, memory: Memory | None = None, mask: Tensor | None = None, past: int = 0) -> Tensor:
        normed = self.attention_norm(x)
        query, key, value = self.split(self.query_key_value(normed), 3)
        if memory and past:
            key, value = memory.prepend(key, past), memory.prepend(value, past)
        x = x + self.attended(self.attend(query, key, value, mask))
        if self.depthwise:
            x = x + self.depthwise(normed, memory)
        return self.feed_forward(x)


class Encoder(nn.Module):
    """Whisper's encoder, at 50 rows a second."""

    position_rates: Tensor

    def __init__(self, whisper: str, streaming: bool) -> None:
        super().__init__()
        shape = whisper_shape(whisper)
        self.width = width = shape["d_model"]
        self.first, self.second = Dense(3 * BANDS, width), Dense(3 * width, width)
        self.layers = nn.ModuleList(
            EncoderLayer(width, shape["encoder_attention_heads"], streaming) for _ in range(shape["encoder_layers"])
        )
        self.norm = nn.LayerNorm(width)
        self.position_count = shape["max_source_positions"]
        rates = torch.exp(-torch.log(torch.tensor(10_000.0)) * torch.linspace(0, 1, width // 2))
        self.register_buffer("position_rates", rates, persistent=False)
        load_whisper(self, whisper, "encoder")

    def embed(self, mel: Tensor, positions: Tensor) -> Tensor:
        """`mel` holds three rows more than two for each position: the reach of Whisper's two convolutions."""
        x = functional.gelu(self.second(_windows(functional.gelu(self.first(_windows(mel, 3))), 3, stride=2)))
        angles = (positions % self.position_count)[..., None] * self.position_rates
        return x + torch.cat([angles.sin(), angles.cos()], dim=-1)


def whisper_file(whisper: str, name: str) -> Path:
    return Path(whisper, name) if Path(whisper).is_dir() else Path(hf_hub_download(whisper, name))


def whisper_shape(whisper: str) -> dict[str, int]:
    return json.loads(whisper_file(whisper, "config.json").read_text())


def load_whisper(network: nn.Module, whisper: str, side: str) -> None:
    """Gives `network` the weights of Whisper's "encoder" or "decoder"."""
    checkpoint = Checkpoint(whisper_file(whisper, CHECKPOINT_FILE))
    for name, parameter in network.named_parameters():
        if "depthwise" not in name:
            parameter.data.copy_(torch.tensor(checkpoint.weight(f"{side}.{name}")))


class HeadBlock(nn.Module):
    def __init__(self, shape: Head) -> None:
        super().__init__()
        self.depthwise, self.norm = Depthwise(shape.width), nn.LayerNorm(shape.width)
        self.up, self.down = Dense(shape.width, 2 * shape.width), Dense(2 * shape.width, shape.width)
        self.dropout = nn.Dropout(shape.dropout)
        nn.init.normal_(self.depthwise.weight, std=0.15)

    def forward(self, x: Tensor, memory: Memory | None) -> Tensor:
        return x + self.dropout(self.down(functional.gelu(self.up(self.norm(x + self.depthwise(x, memory))))))


class PhoneHead(nn.Module):
    def __init__(self, inputs: int, shape: Head) -> None:
        super().__init__()
        self.entry = Dense(inputs, shape.width)
        self.blocks = nn.ModuleList(HeadBlock(shape) for _ in range(shape.blocks))
        self.norm, self.exit = nn.LayerNorm(shape.width), Dense(shape.width, TOKEN_COUNT)

    def forward(self, x: Tensor, memory: Memory | None = None) -> tuple[Tensor, Tensor]:
        """Log-probabilities of the tokens, and the hidden state that they were read from."""
        x = self.entry(x)
        for block in self.blocks:
            x = block(x, memory)
        hidden = self.norm(x)
        return self.exit(hidden).float().log_softmax(dim=2), hidden.float()


class PhraseEncoder(Encoder):
    """Whisper's encoder for a whole phrase. A frame is two rows of its output, and their mean two layers earlier."""

    def __init__(self, whisper: str) -> None:
        super().__init__(whisper, streaming=False)

    def rows(self, mel: Tensor) -> tuple[Tensor, Tensor]:
        """Whisper's own output, and the frames from two layers earlier."""
        edged = torch.cat([mel[:, :1], mel[:, :1], mel, mel[:, -1:]], dim=1)
        x = self.embed(edged, torch.arange(mel.shape[1] // 2, device=mel.device))
        for layer in self.layers[:-2]:
            x = layer(x)
        earlier = functional.layer_norm(x[:, 0::2] + x[:, 1::2], [self.width])
        for layer in self.layers[-2:]:
            x = layer(x)
        return self.norm(x), earlier


class ReviewNetwork(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.whisper, self.encoder = recipe.whisper, PhraseEncoder(recipe.whisper)
        self.head = PhoneHead(3 * self.encoder.width, recipe.head)
        self.encoder.requires_grad_(recipe.schedule.encoder_rate > 0)

    def forward(self, mel: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The head's scores and hidden state; the encoder's rows, which Whisper's decoder can read, and its frames."""
        rows, earlier = self.encoder.rows(mel)
        logp, hidden = self.head(torch.cat([_pairs(rows), earlier], dim=2))
        return logp, hidden, rows, earlier


class DraftNetwork(nn.Module):
    """Whisper's encoder made to stream: attention sees its chunk and a fixed stretch before it.

    Positions wrap at the end of Whisper's table. Training starts each scene at a random one, so it meets the wrap.
    """

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        assert recipe.streaming
        self.lag, self.past = recipe.streaming.lag, 2 * recipe.streaming.left_context
        self.encoder = Encoder(recipe.whisper, streaming=True)
        self.head = PhoneHead(2 * self.encoder.width * (self.lag + 1), recipe.head)

    def _score(self, mel: Tensor, positions: Tensor, memory: Memory, mask: Tensor, past: int) -> tuple[Tensor, Tensor]:
        x = self.encoder.embed(memory.prepend(mel, 3), positions)
        for layer in self.encoder.layers:
            x = layer(x, memory, mask, past)
        return self.head(_windows(memory.prepend(_pairs(self.encoder.norm(x)), self.lag), self.lag + 1), memory)

    def forward(self, mel: Tensor, chunk: int, first_position: Tensor) -> tuple[Tensor, Tensor]:
        """A whole file at once, masked so that each frame hears only what it would in a stream."""
        rows = torch.arange(mel.shape[1] // 2, device=mel.device)
        start = (rows - rows % (2 * chunk))[:, None]
        mask = _MASKED * ((rows < start - self.past) | (rows >= start + 2 * chunk))
        return self._score(mel, first_position[:, None] + rows, Memory(), mask, past=0)

    def step(self, mel: Tensor, rows_seen: Tensor, *past: Tensor) -> tuple[Tensor, ...]:
        """One chunk of a stream: its scores, then the arguments that follow `mel` in the next step."""
        rows, memory = mel.shape[1] // 2, Memory(list(past))
        positions = rows_seen + torch.arange(-self.past, rows)
        logp, _ = self._score(mel, positions[self.past :], memory, _MASKED * (positions[None] < 0), self.past)
        return logp, rows_seen + rows, *memory.kept


class VoiceNetwork(nn.Module):
    """Gives each frame a vector. Their sum over any stretch points in the direction of whoever speaks in it."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        assert recipe.voices
        width = recipe.head.width
        self.bands, self.entry = Dense(2 * BANDS, 2 * width), Dense(2 * width, width)
        self.blocks = nn.ModuleList(HeadBlock(recipe.head) for _ in range(recipe.head.blocks))
        self.norm, self.up = nn.LayerNorm(width), Dense(width, 4 * width)
        self.down = Dense(4 * width, recipe.voices.size)

    def forward(self, mel: Tensor) -> Tensor:
        x = functional.gelu(self.bands(_pairs(mel * 4 - 2)))
        x = self.entry(x[:, 0::2] + x[:, 1::2])
        for block in self.blocks:
            x = block(x, None)
        return self.down(functional.gelu(self.up(self.norm(x)))).float()


Network = ReviewNetwork | DraftNetwork | VoiceNetwork


def build_network(recipe: Recipe) -> Network:
    return (VoiceNetwork if recipe.voices else DraftNetwork if recipe.streaming else ReviewNetwork)(recipe)
