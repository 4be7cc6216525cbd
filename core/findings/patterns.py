"""What tags teach: which episodes repeat an irrelevant one, and which findings are alike."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from rigwatch.core.words import Kind

# An irrelevant pattern returns at this many times its size, or when it lasts this much longer.
GROWN = 1.75
LASTING_TIMES, LASTING_EXTRA_CYCLES = 3, 3
# A detector was part of the tagged pattern if it scored at least this.
TOOK_PART = 0.5

SIMILAR = 0.6
_WEIGHTS = {
    "detector": 0.25,
    "variant": 0.1,
    "name": 0.35,
    "unit": 0.1,
    "load": 0.1,
    "growing": 0.1,
}


class Sign(NamedTuple):
    """What one detector saw of one channel in a span of cycles, at its worst."""

    score: float
    size: float
    variants: list[float]
    """Ways of departing that are different in kind, such as up and down."""


def is_covered(signs: dict[str, Sign], tagged: dict[str, Sign]) -> bool:
    """Whether nothing abnormal in `signs` is new or clearly larger than in the tagged span."""
    return bool(tagged) and all(
        key in tagged
        and tagged[key].score >= TOOK_PART
        and set(sign.variants) <= set(tagged[key].variants)
        and sign.size <= GROWN * tagged[key].size
        for key, sign in signs.items()
        if sign.score >= 1
    )


def outlasts(cycles: int, tagged_cycles: int) -> bool:
    return cycles > LASTING_TIMES * tagged_cycles + LASTING_EXTRA_CYCLES


@dataclass(frozen=True)
class Signature:
    """A finding's leading channel, in terms that mean the same in any test."""

    kind: Kind
    detector: str
    variant: float
    name: str
    unit: str
    load: str
    growing: bool


def similarity(one: Signature, other: Signature) -> float:
    """From 0 to 1. Names count by their words, so T_bearing_1 is much like T_bearing_3."""
    if one.kind != other.kind:
        return 0.0
    words = [set(re.findall(r"[^\W\d_]+", own.name.lower())) for own in (one, other)]
    shared = len(words[0] & words[1]) / max(1, len(words[0] | words[1]))
    alike = {name: float(getattr(one, name) == getattr(other, name)) for name in _WEIGHTS}
    alike["name"] = max(alike["name"], 0.8 * shared**2)
    alike["variant"] *= alike["detector"]
    # Agreeing on all but the channel makes two sensor faults alike, but not two machine faults.
    discount = 1.0 if alike["name"] > 0.5 or one.kind != Kind.MACHINE else 0.8
    return discount * sum(weight * alike[name] for name, weight in _WEIGHTS.items())
