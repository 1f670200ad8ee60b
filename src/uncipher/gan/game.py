"""CipherGAN's two generators and two discriminators, and one step of the game between them.

Gomez et al. 2018: discrimination in embedding space (equation 6), the cycle loss (7), and least squares with the
gradient penalty (section 4.3). Each loss is a weighted sum, either over a batch of samples or over all pairs of tokens.
A *fake* is what a generator makes of its side's text, and a discriminator learns to tell it from the other side's.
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

_PENALTY_BATCH = 64  # the samples drawn for the gradient penalty, if the losses themselves use none
_LAST_FLOOR = 1e-4  # where the curriculum's floor ends, as a fraction of the commonest token's frequency
_RAREST_PAIR = 1e-3  # pairs rarer than this fraction of the mean frequency get no further emphasis
_FIRST_RATE = 0.01  # the fraction of the full learning rate at which the warm-up starts


class Losses(NamedTuple):
    discriminator: Tensor
    generator: Tensor
    cycle: Tensor


class Side:
    """One bank's statistics, as tensors on the device.

    Both sides have `span` positions: the places of the cipher's period, or else those of a sample. The plain side's
    statistics are the same at each.

    Attributes:
        frequencies: the frequency of each token at each position.
        one_hot: each token of the vocabulary as a one-hot row, at each position.
        pairs: the frequency of each pair of tokens, by lag, place, token and later token. It and the two below exist
            only if the losses are taken over all pairs.
        places: `pairs` summed over both tokens.
        emphasis: the weight of each pair in the discriminator's loss, which is higher for a pair of rare tokens.
    """

    def __init__(self, bank: Bank, banks: Banks, settings: Settings, device: torch.device) -> None:
        self.size, self._length, period = banks.size, settings.length, banks.cipher.period
        self.span = period if settings.fold else settings.length
        counts = bank.counts(self.size)[np.arange(self.span) % bank.period] + 0.5
        self.frequencies = torch.tensor(counts / counts.sum(), dtype=torch.float32, device=device)[..., None]
        self.one_hot = torch.eye(self.size, device=device).expand(self.span, -1, -1)
        if settings.batch or settings.penalty:
            self._period, self._tokens = bank.period, torch.tensor(bank.whole_periods(), device=device)
            if len(self._tokens) < max(2 * settings.length, len(bank.tokens) // 10) or settings.length < period:
                raise InputError(f"the texts have too few whole periods for samples of {settings.length} tokens")
        if not settings.batch:
            pairs = np.stack([bank.pairs(self.size, lag) for lag in range(1, settings.reach + 1)])
            self.pairs = torch.tensor(pairs / pairs.sum(), device=device)
            self.places = self.pairs.sum((2, 3), keepdim=True)
            frequencies = self.frequencies[: bank.period] * self.size * self.span
            chance = frequencies * _later(frequencies, settings.reach).mT
            self.emphasis = (chance + _RAREST_PAIR) ** -settings.balance

    def sample(self, count: int) -> Tensor:
        """Draw `count` passages that start where the key does, as one-hot rows by position and sample."""
        device, last = self._tokens.device, (len(self._tokens) - self._length) // self._period
        starts = self._period * torch.randint(last + 1, (count,), device=device)
        return self.one_hot[0][self._tokens[starts + torch.arange(self._length, device=device)[:, None]]]


def _later(rows: Tensor, reach: int) -> Tensor:
    """Return, for each lag up to `reach` and each place of the period, the row of the place that much later."""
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
        self.to(sides[0].frequencies.device)
        trained: list[nn.Module] = [self.embed, self.discriminators]
        if settings.generator == "network":  # a table takes steps of its own, by mirror descent
            trained.append(self.generators)
        self.optimiser = torch.optim.Adam(
            _parameters(trained), settings.rate, (settings.beta1, settings.beta2), 1e-12, fused=True
        )

    def step(self, number: int, steps: int) -> Losses:
        """Take step `number` of `steps`, in which all the networks are updated at once, and return the losses.

        The embeddings learn from the discriminators' loss and the cycle loss, and not from the generators' loss.
        """
        settings = self.settings
        losses = self._losses()
        generators, embeddings = _parameters([self.generators]), _parameters([self.embed])
        if settings.generator == "network" and embeddings:
            backward(settings.cycle_weight * losses.cycle, inputs=embeddings, retain_graph=True)
        backward(losses.generator + settings.cycle_weight * losses.cycle, inputs=generators, retain_graph=True)
        backward(losses.discriminator, inputs=[*self.discriminators.parameters(), *embeddings])
        self.optimiser.param_groups[0]["lr"] = _learning_rate(settings, number, steps)
        self.optimiser.step()
        self.optimiser.zero_grad()
        # In the curriculum the commonest tokens learn first. A token learns at full speed only if its frequency is
        # above a floor, and the floor falls as training goes on.
        floor = _LAST_FLOOR ** (number / steps / settings.curriculum) if settings.curriculum else 0
        for generator, side in zip(self.generators, self.sides, strict=True):
            if isinstance(generator, networks.TableGenerator):
                generator.descend(1 / (side.frequencies + floor * side.frequencies.max()))
        return Losses(*(loss.detach() for loss in losses))

    def _table(self, own: int) -> Tensor:
        """Return a generator's output probabilities for each position and input token."""
        generator, side = self.generators[own], self.sides[own]
        if isinstance(generator, networks.TableGenerator):
            return generator.table(side.span)
        return generator(side.one_hot, self.embed)

    @torch.no_grad()
    def readings(self, period: int) -> Floats:
        """Return the probability of each plain token, for each place of the period and each cipher token."""
        table = self._table(0)
        return torch.stack([table[place::period].mean(0) for place in range(period)]).cpu().numpy()

    def _losses(self) -> Losses:
        """Return the three losses, each summed over the two directions."""
        settings = self.settings
        count = settings.batch or (_PENALTY_BATCH if settings.penalty else 0)
        samples = [side.sample(count) for side in self.sides] if count else []
        tables = [self._table(0), self._table(1)] if not settings.batch or settings.cycle == "kl" else []
        parts = []
        for own, other in ((0, 1), (1, 0)):
            side, discriminator = self.sides[own], self.discriminators[other]
            if count:
                generated = self.generators[own](samples[own], self.embed)
                real, fake = self.embed(samples[other]), self.embed(generated)
            if settings.batch:
                real_scores, fake_scores = discriminator(torch.cat([real, fake], 1)).chunk(2, 1)
                each = 1 / real_scores.numel()
                discriminator_loss, generator_loss = _least_squares(real_scores, fake_scores, each, each, 1)
                tokens, weights = samples[own], side.one_hot.new_tensor(1 / (count * settings.length))
            else:
                discriminator_loss, generator_loss = self._over_all_pairs(own, other, tables[own])
                tokens, weights, generated = side.one_hot, side.frequencies, tables[own]
            if settings.penalty:
                discriminator_loss = discriminator_loss + settings.penalty * _gradient_penalty(
                    discriminator, real, fake
                )
            if settings.cycle == "l1":
                cycle = (weights * (self.generators[other](generated, self.embed) - tokens).abs()).sum()
            else:  # the Kullback-Leibler loss pulls each generator towards the other's inverse
                there, back = tables[own].detach().log(), tables[other].detach().log().mT
                cycle = (side.frequencies * tables[own] * (there - back)).sum()
            parts.append((discriminator_loss, generator_loss, cycle))
        return Losses(*(first + second for first, second in zip(*parts, strict=True)))

    def _over_all_pairs(self, own: int, other: int, table: Tensor) -> tuple[Tensor, Tensor]:
        """Return the discriminator's and the generator's loss as exact expectations over the generator's output."""
        side, real, discriminator = self.sides[own], self.sides[other], self.discriminators[other]
        assert isinstance(discriminator, networks.PairDiscriminator)
        generated = table.mT @ side.pairs @ _later(table, self.settings.reach)
        if other == 1:  # plain text is the same at every place, so the places are pooled
            generated = generated.sum(1, keepdim=True)
        else:  # each place gets the weight that it has in the real cipher
            generated = generated * (real.places / side.places.clamp(min=1e-9))
        scores = discriminator.every_pair(self.embed(real.one_hot[0]).expand(real.pairs.shape[1], -1, -1))
        return _least_squares(scores, scores, real.pairs, generated, real.emphasis)


def _learning_rate(settings: Settings, number: int, steps: int) -> float:
    """The rate rises exponentially during the warm-up, and falls linearly to zero during the decay."""
    fraction = 1.0
    if settings.warmup:
        fraction = _FIRST_RATE ** max(1 - number / settings.warmup, 0)
    if settings.decay:
        fraction *= min((1 - number / steps) / settings.decay, 1)
    return settings.rate * fraction


def _parameters(modules: Iterable[nn.Module]) -> list[nn.Parameter]:
    return [parameter for module in modules for parameter in module.parameters()]


def _least_squares(
    real: Tensor, fake: Tensor, real_weight: Tensor | float, fake_weight: Tensor | float, emphasis: Tensor | float
) -> tuple[Tensor, Tensor]:
    """Return the discriminator's loss and the generator's, given the scores of real and fake text.

    The emphasis weights a pair's real and fake terms alike, so it doesn't change the score that is best for the pair.
    """
    discriminator_loss = emphasis * (real_weight * (real - 1).square() + fake_weight * fake.square())
    return discriminator_loss.sum(), (fake_weight * (fake - 1).square()).sum()


def _gradient_penalty(discriminator: nn.Module, real: Tensor, fake: Tensor) -> Tensor:
    """Return the penalty of equation 3, taken at a random point between each real sample and a fake one."""
    between = real.lerp(fake, torch.rand(real.shape[1], 1, device=real.device)).detach().requires_grad_()
    [slope] = torch.autograd.grad(discriminator(between).mean(0).sum(), between, create_graph=True)
    return ((slope.square().sum((0, 2)) + 1e-12).sqrt() - 1).square().mean()
