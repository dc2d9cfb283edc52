"""Ordered answers: the points of a column's scale, and the answers that are not on it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    """`levels` name the `points`, which rise. A point that has no words is named by its number."""

    levels: tuple[str, ...]
    points: tuple[float, ...]
    off: tuple[str, ...] = ()  # answers such as "Don't know"
    top: tuple[float, ...] = ()  # of a rating, its two most favourable points; empty for bands and grades
