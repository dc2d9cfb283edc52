"""What one test for structure found."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Level = Literal["clear", "weak", "none"]


class TestResult(NamedTuple):
    """One test. Its `z` counts standard errors, and `level` is what it shows by itself."""

    name: str
    z: float
    level: Level
    finding: str


def level_of(z: float, *, weak: float, clear: float) -> Level:
    """The level that `z` reaches, given where each begins."""
    if z >= clear:
        return "clear"
    return "weak" if z >= weak else "none"


def strongest(results: Iterable[TestResult]) -> TestResult:
    """The result of the highest level, and among those the surest."""
    return max(results, key=lambda result: (result.level == "clear", result.level == "weak", result.z))
