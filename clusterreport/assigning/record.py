"""What a comparison of new rows with a bundle found, as plain data for the drift report."""

from typing import Literal

from pydantic import BaseModel

from clusterreport.phrases import counted, listed

NOISE_LABEL = "-1"
_FEW_ROWS = 200
_MOST_LISTED = 8


class Change(BaseModel):
    """The share of the rows that have some property, in the training rows and in the new ones."""

    then: float
    now: float
    has_moved: bool


class ColumnChange(Change):
    column: str
    kind: Literal["above", "level", "rare", "missing", "partner"]
    subject: float | str | None = None  # the value, the level or the partner column
    unseen: list[str] = []  # the commonest of the rare or new categories


class Drift(BaseModel):
    source: str = ""
    rule: str = ""  # in words
    rows: int
    training_rows: int
    assigned: int
    far: int
    segments: dict[str, Change]  # by cluster
    # Those that moved or, for a column where none did, the nearest to it. The largest come first.
    changes: list[ColumnChange]
    not_compared: list[str]
    migration: dict[str, dict[str, int]] = {}  # IDs that recur, by their earlier and their present cluster

    @property
    def moved_columns(self) -> list[str]:
        return list(dict.fromkeys(change.column for change in self.changes if change.has_moved))

    @property
    def moved_segments(self) -> list[str]:
        return [name for name, change in self.segments.items() if change.has_moved]

    @property
    def has_moved(self) -> bool:
        return bool(self.moved_columns or self.moved_segments)

    @property
    def caveat(self) -> str:
        rows = min(self.rows, self.training_rows)
        if rows >= _FEW_ROWS:
            return ""
        return f"With only {counted(rows, 'row')} to compare, just a large change would show."

    def __str__(self) -> str:
        if not self.has_moved:
            return f"No drift found. {self.caveat}".strip()
        sentences = ["Drift found."]
        if self.moved_columns:
            sentences.append(f"Columns that moved: {listed(self.moved_columns, _MOST_LISTED)}.")
        for name in self.moved_segments[:_MOST_LISTED]:
            subject, change = "Noise" if name == NOISE_LABEL else f"Cluster {name}", self.segments[name]
            sentences.append(f"{subject} went from {change.then:.1%} to {change.now:.1%}.")
        return " ".join(sentences)
