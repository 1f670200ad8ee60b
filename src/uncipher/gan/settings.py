"""What the networks are and how they are trained: one set of settings, and two presets of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace

from uncipher.core.errors import InputError, check_choice


@dataclass(frozen=True)
class Settings:
    """The defaults come from the paper or, where it is silent, from its authors' code. docs/gan.md explains each."""

    embeddings: bool = True
    penalty: float = 10.0
    timing: str = "concatenated"
    generator: str = "network"
    discriminator: str = "convolutions"
    batch: int = 64  # samples in a step; 0 takes the exact mean over all pairs of tokens in the banks
    length: int = 100
    fold: bool = False  # whether a position is a place of the period, rather than of the sample
    width: int = 256
    reach: int = 2
    balance: float = 0.0
    cycle: str = "l1"
    cycle_weight: float = 1.0
    curriculum: float = 0.0
    rate: float = 2e-4
    beta1: float = 0.0
    beta2: float = 0.9
    warmup: int = 2500
    decay: float = 0.0
    steps: int = 50_000
    check: int = 500
    attempts: int = 2

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            check_choice(name, getattr(self, name), choices)
        for name, (least, most) in _RANGES.items():
            if not least <= getattr(self, name) <= most:
                raise InputError(f"{name} must be from {least:,} to {most:,}; got {getattr(self, name)!r}")
        if not self.batch and (self.discriminator != "pairs" or not self.fold):
            raise InputError("batch=0 needs discriminator=pairs and fold=true; to change those, set batch=64 too")
        if self.length <= self.reach:
            raise InputError(f"length must be more than reach, which is {self.reach}")

    def changed(self, changes: Mapping[str, object]) -> "Settings":
        """Return a copy with these changes. A value has the setting's type, or is written as on the command line."""
        for name in changes:
            check_choice("a setting", name, [field.name for field in fields(self)])
        return replace(self, **{name: _parsed(name, value) for name, value in changes.items()})  # type: ignore[arg-type]


_CHOICES = {
    "timing": ("none", "transformer", "concatenated"),
    "generator": ("network", "table"),
    "discriminator": ("convolutions", "pairs"),
    "cycle": ("l1", "kl"),
}
_RANGES = {
    "penalty": (0, 1000),
    "batch": (0, 4096),
    "length": (2, 1000),
    "width": (2, 2048),
    "reach": (1, 8),
    "balance": (0, 1),
    "cycle_weight": (0, 1000),
    "curriculum": (0, 1),
    "rate": (0, 1),
    "beta1": (0, 0.9999),
    "beta2": (0, 0.9999),
    "warmup": (0, 10**8),
    "decay": (0, 1),
    "steps": (1, 10**8),
    "check": (1, 10**8),
    "attempts": (1, 100),
}


def _parsed(name: str, value: object) -> object:
    kind, written = type(getattr(Settings, name)), str(value).strip().lower()
    try:
        parsed = {"true": True, "false": False}[written] if kind is bool else kind(written)
    except (KeyError, ValueError):
        parsed = math.nan
    if isinstance(parsed, float) and math.isnan(parsed):
        wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
        raise InputError(f"{name} must be {wanted}; got {value!r}")
    return parsed


# `fast` was tuned on banks of Wikinews and of novels, made as the paper's tasks are made from the Brown corpus.
PRESETS = {
    "fast": Settings(
        penalty=0.0,
        generator="table",
        discriminator="pairs",
        batch=0,
        length=12,
        fold=True,
        width=128,
        balance=0.45,
        cycle="kl",
        cycle_weight=0.15,
        curriculum=0.5,
        rate=3e-3,
        beta1=0.5,
        beta2=0.99,
        warmup=20,
        decay=0.3,
        steps=400,
        check=20,
        attempts=3,
    ),
    "paper": Settings(),
}
