"""CipherGAN's two generators and two discriminators, and one step of the game between them.

Gomez et al. 2018: discrimination in embedding space (equation 6), the cycle loss (7), and least squares with the
gradient penalty (section 4.3). Each loss is a weighted sum, either over a batch of samples or over all pairs of tokens.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd import backward

from uncipher.core.arrays import Floats
from uncipher.core.errors import InputError
from uncipher.gan import networks
from uncipher.gan.banks import Bank
from uncipher.gan.reading import Banks
from uncipher.gan.settings import Settings

_PENALTY_BATCH = 64  # samples, where only the penalty needs them
_LAST_FLOOR = 1e-4  # of the commonest token's share, at the end of the curriculum
_RAREST_PAIR = 1e-3  # of the mean share; rarer pairs get no more emphasis than this one
_FIRST_RATE = 0.01  # of the full rate, where the warm-up starts


class Losses(NamedTuple):
    discriminator: Tensor
    generator: Tensor
    cycle: Tensor


class Side:
    """A bank on the device. Both sides' tokens stand at the cipher's places, which the plain side's text ignores."""

    def __init__(self, bank: Bank, banks: Banks, settings: Settings, device: torch.device) -> None:
        self.size, self._length, period = banks.size, settings.length, banks.cipher.period
        self.span = period if settings.fold else settings.length
        counts = bank.counts(self.size)[np.arange(self.span) % bank.period] + 0.5
        self.shares = torch.tensor(counts / counts.sum(), dtype=torch.float32, device=device)[..., None]
        self.every = torch.eye(self.size, device=device).expand(self.span, -1, -1)
        if settings.batch or settings.penalty:
            self._period, self._tokens = bank.period, torch.tensor(bank.whole_periods(), device=device)
            if len(self._tokens) < max(2 * settings.length, len(bank.tokens) // 10) or settings.length < period:
                raise InputError(f"the texts have too few whole periods for samples of {settings.length} tokens")
        if not settings.batch:
            pairs = np.stack([bank.pairs(self.size, lag) for lag in range(1, settings.reach + 1)])
            self.pairs = torch.tensor(pairs / pairs.sum(), device=device)
            self.places = self.pairs.sum((2, 3), keepdim=True)
            shares = self.shares[: bank.period] * self.size * self.span
            chance = shares * _later(shares, settings.reach).mT
            self.emphasis = (chance + _RAREST_PAIR) ** -settings.balance

    def sample(self, count: int) -> Tensor:
        device, last = self._tokens.device, (len(self._tokens) - self._length) // self._period
        starts = self._period * torch.randint(last + 1, (count,), device=device)
        return self.every[0][self._tokens[starts + torch.arange(self._length, device=device)[:, None]]]


def _later(rows: Tensor, reach: int) -> Tensor:
    """For each lag and place, the row of the place that much later."""
    return torch.stack([rows.roll(-lag, 0) for lag in range(1, reach + 1)])


class Game(nn.Module):
    """Side 0 is the cipher and side 1 the plain text. Generator `i` turns side `i` into the other."""

    def __init__(self, sides: tuple[Side, Side], settings: Settings) -> None:
        super().__init__()
        self.sides, self.settings = sides, settings
        size, span = sides[0].size, sides[0].span
        self.embed = networks.Embedding(size, settings)
        self.generators = nn.ModuleList(
            networks.TableGenerator(size, span, settings)
            if settings.generator == "table"
            else networks.NetworkGenerator(size, self.embed.width, span, settings)
            for _ in sides
        )
        kind = networks.PairDiscriminator if settings.discriminator == "pairs" else networks.ConvolutionalDiscriminator
        self.discriminators = nn.ModuleList(
            kind(self.embed.width, own, settings) for own in (span, 1 if settings.fold else span)
        )
        self.to(sides[0].shares.device)
        trained = [self.embed, self.discriminators, *[self.generators] * (settings.generator == "network")]
        self.optimiser = torch.optim.Adam(
            _parameters(trained), settings.rate, (settings.beta1, settings.beta2), 1e-12, fused=True
        )

    def step(self, number: int, steps: int) -> Losses:
        """Move all the networks at once. The embeddings serve the discriminators and the cycle, not the forgery."""
        settings = self.settings
        losses = self._losses()
        generators, embeddings = _parameters([self.generators]), _parameters([self.embed])
        if settings.generator == "network" and embeddings:
            backward(settings.cycle_weight * losses.cycle, inputs=embeddings, retain_graph=True)
        backward(losses.generator + settings.cycle_weight * losses.cycle, inputs=generators, retain_graph=True)
        backward(losses.discriminator, inputs=[*self.discriminators.parameters(), *embeddings])
        warmth = _FIRST_RATE ** max(1 - number / settings.warmup, 0) if settings.warmup else 1
        warmth *= min((1 - number / steps) / settings.decay, 1) if settings.decay else 1
        self.optimiser.param_groups[0]["lr"] = settings.rate * warmth
        self.optimiser.step()
        self.optimiser.zero_grad()
        # A token learns at full speed once it is commoner than a floor, which sinks: the commonest go first.
        floor = _LAST_FLOOR ** (number / steps / settings.curriculum) if settings.curriculum else 0
        for generator, side in zip(self.generators, self.sides, strict=True):
            if isinstance(generator, networks.TableGenerator):
                generator.descend(1 / (side.shares + floor * side.shares.max()))
        return Losses(*(loss.detach() for loss in losses))

    def _table(self, own: int) -> Tensor:
        """What a generator makes of each token at each position."""
        generator, side = self.generators[own], self.sides[own]
        if isinstance(generator, networks.TableGenerator):
            return generator.table(side.span)
        return generator(side.every, self.embed)

    @torch.no_grad()
    def readings(self, period: int) -> Floats:
        """The probability of each plain token, for each place of the period and each cipher token."""
        table = self._table(0)
        return torch.stack([table[place::period].mean(0) for place in range(period)]).cpu().numpy()

    def _losses(self) -> Losses:
        settings = self.settings
        count = settings.batch or _PENALTY_BATCH * bool(settings.penalty)
        samples = [side.sample(count) for side in self.sides if count]
        tables = [self._table(own) for own in (0, 1) if not settings.batch or settings.cycle == "kl"]
        parts = []
        for own, other in ((0, 1), (1, 0)):
            side, judge = self.sides[own], self.discriminators[other]
            if count:
                forged = self.generators[own](samples[own], self.embed)
                real, fake = self.embed(samples[other]), self.embed(forged)
            if settings.batch:
                real_scores, fake_scores = judge(torch.cat([real, fake], 1)).chunk(2, 1)
                each = 1 / real_scores.numel()
                judging, forging = _least_squares(real_scores, fake_scores, each, each, 1)
                tokens, weights = samples[own], side.every.new_tensor(1 / (count * settings.length))
            else:
                judging, forging = self._over_all_pairs(own, other, tables[own])
                tokens, weights, forged = side.every, side.shares, tables[own]
            if settings.penalty:
                judging = judging + settings.penalty * _gradient_penalty(judge, real, fake)
            if settings.cycle == "l1":
                cycle = (weights * (self.generators[other](forged, self.embed) - tokens).abs()).sum()
            else:  # each generator is drawn to the other's inverse
                there, back = tables[own].detach().log(), tables[other].detach().log().mT
                cycle = (side.shares * tables[own] * (there - back)).sum()
            parts.append((judging, forging, cycle))
        return Losses(*(first + second for first, second in zip(*parts, strict=True)))

    def _over_all_pairs(self, own: int, other: int, table: Tensor) -> tuple[Tensor, Tensor]:
        """The mean of the losses over every text that the generator could draw, with nothing sampled."""
        side, real, judge = self.sides[own], self.sides[other], self.discriminators[other]
        assert isinstance(judge, networks.PairDiscriminator)
        forged = table.mT @ side.pairs @ _later(table, self.settings.reach)
        forged = forged.sum(1, keepdim=True) if other else forged * (real.places / side.places.clamp(min=1e-9))
        scores = judge.every_pair(self.embed(real.every[0]).expand(real.pairs.shape[1], -1, -1))
        return _least_squares(scores, scores, real.pairs, forged, real.emphasis)


def _parameters(modules: Iterable[nn.Module]) -> list[nn.Parameter]:
    return [parameter for module in modules for parameter in module.parameters()]


def _least_squares(
    real: Tensor, fake: Tensor, real_weight: Tensor | float, fake_weight: Tensor | float, emphasis: Tensor | float
) -> tuple[Tensor, Tensor]:
    """The discriminator's loss and the generator's, from the scores. Emphasis doesn't move a score's optimum."""
    judging = emphasis * (real_weight * (real - 1).square() + fake_weight * fake.square())
    return judging.sum(), (fake_weight * (fake - 1).square()).sum()


def _gradient_penalty(judge: nn.Module, real: Tensor, fake: Tensor) -> Tensor:
    """Equation 3, at a random point between each real sample and a forged one."""
    between = real.lerp(fake, torch.rand(real.shape[1], 1, device=real.device)).detach().requires_grad_()
    [slope] = torch.autograd.grad(judge(between).mean(0).sum(), between, create_graph=True)
    return ((slope.square().sum((0, 2)) + 1e-12).sqrt() - 1).square().mean()
