"""What a comparison of new rows with a bundle found, as plain data for the drift report."""

from typing import Literal

from pydantic import BaseModel

from clusterreport.phrases import counted, listed
from clusterreport.waves.comparison import NOISE_LABEL, Comparison, Shift, SizeShift

_FEW_ROWS = 200
_MOST_LISTED = 8


class ColumnChange(Shift):
    """The share of the rows that have some property, in the training rows and in the new ones."""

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
    clusters: Comparison
    # Those that moved or, for a column where none did, the nearest to it. The largest come first.
    changes: list[ColumnChange]
    not_compared: list[str]

    @property
    def moved_columns(self) -> list[str]:
        return list(dict.fromkeys(change.column for change in self.changes if change.finding == "moved"))

    @property
    def moved_segments(self) -> list[SizeShift]:
        return [size for size in self.clusters.sizes if size.finding == "moved"]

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
        for size in self.moved_segments[:_MOST_LISTED]:
            subject = "Noise" if size.earlier == [NOISE_LABEL] else f"Cluster {size.earlier[0].name}"
            sentences.append(f"{subject} went from {size.then:.1%} to {size.now:.1%}.")
        return " ".join(sentences)
