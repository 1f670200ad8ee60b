"""The generators and discriminators of Gomez et al. 2018, section 4.3, and the smaller ones that can take their places.

Sequences are shaped (position, sample, features), and a token is a row of probabilities.
"""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn

from uncipher.gan.settings import Settings

_GENERATOR, _RESIDUALS = (32, 64, 128), 5  # the widths of the generator's first layers, and its residual blocks
_CHANNELS, _KERNEL, _DROPOUT = (32, 64, 128, 256, 512, 1024), 15, 0.5  # of the convolutional discriminator
_HIDDEN, _RANK = 128, 64  # of the discriminator of pairs
_LEAST_LOG = -30.0  # products of smaller probabilities would be subnormal, which is very slow
_NOISE = 0.01  # the standard deviation of a new table's logits


class Embedding(nn.Module):
    """Turns a row of probabilities into that mixture of the tokens' vectors (equation 6).

    With the setting `embeddings` off, it passes the probabilities on unchanged.
    """

    def __init__(self, size: int, settings: Settings) -> None:
        super().__init__()
        self.width = settings.width if settings.embeddings else size
        self.vectors = nn.Parameter(torch.randn(size, self.width)) if settings.embeddings else None

    def forward(self, tokens: Tensor) -> Tensor:
        return tokens if self.vectors is None else tokens @ self.vectors


def _cyclic(rows: Tensor, length: int) -> Tensor:
    """Repeat the rows in turn until there are `length` of them."""
    return rows if len(rows) == length else rows[torch.arange(length, device=rows.device) % len(rows)]


class Timing(nn.Module):
    """The paper's timing signal, which encodes each token's position. The positions repeat after `span`."""

    def __init__(self, width: int, span: int, settings: Settings) -> None:
        super().__init__()
        self.kind = settings.timing
        self.width = width
        if self.kind == "concatenated":
            self.width += settings.width
            self.signal: Tensor = nn.Parameter(torch.randn(span, 1, settings.width))
        else:  # Vaswani et al. 2017, section 3.5
            angles = torch.arange(span)[:, None] * 1e-4 ** (torch.arange(0, width, 2) / width)
            self.register_buffer("signal", torch.cat([angles.sin(), angles.cos()], 1)[:, None, :width], False)

    def forward(self, vectors: Tensor) -> Tensor:
        signal = _cyclic(self.signal, len(vectors))
        if self.kind == "concatenated":
            return torch.cat([vectors, signal.expand(-1, vectors.shape[1], -1)], -1)
        return vectors + signal if self.kind == "transformer" else vectors


def _pointwise(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.LayerNorm(outputs), nn.ReLU())


class NetworkGenerator(nn.Module):
    """CycleGAN's generator with filters of width one, and layer normalisation."""

    def __init__(self, size: int, width: int, span: int, settings: Settings) -> None:
        super().__init__()
        self.timing, inner = Timing(width, span, settings), _GENERATOR[-1]
        self.encoder = nn.Sequential(*(_pointwise(*pair) for pair in pairwise((self.timing.width, *_GENERATOR))))
        self.blocks = nn.ModuleList(
            nn.Sequential(_pointwise(inner, inner), nn.Linear(inner, inner), nn.LayerNorm(inner))
            for _ in range(_RESIDUALS)
        )
        self.output = nn.Linear(inner, size)

    def forward(self, tokens: Tensor, embed: Embedding) -> Tensor:
        hidden = self.encoder(self.timing(embed(tokens)))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        return self.output(hidden).clamp(_LEAST_LOG / 2, -_LEAST_LOG / 2).softmax(-1)


class TableGenerator(nn.Module):
    """A logit for each position, input token and output token, which is all that a pointwise network can compute.

    It learns by mirror descent: a logit moves by the gradient of its *probability*, so an output that was once
    ruled out can come back.
    """

    def __init__(self, size: int, span: int, settings: Settings) -> None:
        super().__init__()
        self.logits = nn.Parameter(_NOISE * torch.randn(1 if settings.timing == "none" else span, size, size))

    def table(self, span: int) -> Tensor:
        """Return the probabilities. Their gradient passes straight through to the logits, skipping the softmax."""
        fixed = self.logits.detach()
        return _cyclic(fixed.softmax(-1) + (self.logits - fixed), span)

    def forward(self, tokens: Tensor, _embed: Embedding) -> Tensor:
        return tokens @ self.table(len(tokens))

    @torch.no_grad()
    def descend(self, rates: Tensor) -> None:
        """Take a step, at a rate for each position and token."""
        assert self.logits.grad is not None
        if len(rates) != len(self.logits):  # one table serves all positions, so their frequencies add up
            rates = 1 / (1 / rates).sum(0)
        moved = self.logits - self.logits.grad * rates
        self.logits.copy_(moved.log_softmax(-1).clamp(min=_LEAST_LOG))
        self.logits.grad = None


class ConvolutionalDiscriminator(nn.Module):
    """The paper's discriminator: strided convolutions that give one score for each sample."""

    def __init__(self, width: int, span: int, settings: Settings) -> None:
        super().__init__()
        self.timing, self.dropout = Timing(width, span, settings), nn.Dropout(_DROPOUT)
        self.convolutions = nn.ModuleList(
            nn.Conv1d(*pair, _KERNEL, 2, _KERNEL // 2) for pair in pairwise((self.timing.width, *_CHANNELS))
        )
        self.norms = nn.ModuleList(map(nn.LayerNorm, _CHANNELS))
        self.output = nn.Linear(_CHANNELS[-1], 1)

    def forward(self, vectors: Tensor) -> Tensor:
        hidden = self.dropout(self.timing(vectors)).transpose(0, 1)
        for convolution, norm in zip(self.convolutions, self.norms, strict=True):
            hidden = nn.functional.leaky_relu(norm(convolution(hidden.mT).mT), 0.2)
        return self.output(hidden).mean(1).T


class PairDiscriminator(nn.Module):
    """Scores each pair of tokens that are at most `reach` apart.

    The score is a dot product of the two tokens' features, so one matrix product scores all possible pairs.
    """

    def __init__(self, width: int, span: int, settings: Settings) -> None:
        super().__init__()
        self.timing = Timing(width, span, settings)
        self.features = nn.Sequential(
            _pointwise(self.timing.width, _HIDDEN), nn.Linear(_HIDDEN, (1 + settings.reach) * _RANK)
        )

    def _sides(self, vectors: Tensor) -> tuple[Tensor, list[Tensor]]:
        """Return each token's features as the first of a pair, and as the second at each lag."""
        first, *later = self.features(self.timing(vectors)).split(_RANK, -1)
        return first / math.sqrt(_RANK), later

    def forward(self, vectors: Tensor) -> Tensor:
        """Return the scores of the pairs in some samples, shaped (pair, sample)."""
        first, later = self._sides(vectors)
        return 0.5 + torch.cat([(first[:-lag] * other[lag:]).sum(-1) for lag, other in enumerate(later, 1)])

    def every_pair(self, vectors: Tensor) -> Tensor:
        """Take every token's vector at each place, and return scores shaped (lag, place, token, later token)."""
        first, later = self._sides(vectors)
        return 0.5 + first @ torch.stack([other.roll(-lag, 0) for lag, other in enumerate(later, 1)]).mT
