"""What one test for structure found."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Level = Literal["clear", "weak", "none"]


class Sign(NamedTuple):
    """One test. Its `z` counts standard errors, and `level` is what it shows by itself."""

    name: str
    z: float
    level: Level
    finding: str


def level_of(z: float, *, weak: float, clear: float) -> Level:
    """The level that `z` reaches, given where each begins."""
    return "clear" if z >= clear else "weak" if z >= weak else "none"


def strongest(signs: Iterable[Sign]) -> Sign:
    """The sign of the highest level, and among those the surest."""
    return max(signs, key=lambda sign: (sign.level == "clear", sign.level == "weak", sign.z))
