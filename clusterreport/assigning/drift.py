"""Compare new rows, part by part, with the summary of the training rows.

Every comparison is of two shares. One has moved if chance is no explanation and the change is not trivial.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from clusterreport.assigning.new_wave import NewWave
from clusterreport.assigning.record import ColumnChange, Drift
from clusterreport.assigning.summary import ColumnSummary, Summary, alike
from clusterreport.columns.types.base import Encoder
from clusterreport.errors import InputError
from clusterreport.methods.model import Model
from clusterreport.phrases import listed
from clusterreport.values.labeling import Labeling
from clusterreport.values.names import distinct_names, fold
from clusterreport.values.variables import Variable, level_counts
from clusterreport.waves.comparison import Finding
from clusterreport.waves.significance import Share, cohens_h, of_shares
from clusterreport.waves.summary import Wave

_RISK_OF_COLUMNS = 0.01  # the chance of a false alarm, from all of them together
_LEAST_EFFECT = 0.1  # Cohen's h: from 50% to 55%, or from 5% to 7.4%
_EMPTY_BY_CHANCE = 0.001
FEWEST_EMPTY_ROWS = 5  # single cases may lack any value
_NAMES_KEPT, _NAMES_SHOWN = 200, 5


class _Check(NamedTuple):
    kind: Any
    subject: float | str | None
    then: Share
    now: Share
    at_most: Share | None = None  # if the training rows' share could have been higher than `then`

    @property
    def bound(self) -> Share:
        """The training share that is nearest to the new one."""
        if self.at_most is None or self.now.value <= self.then.value:
            return self.then
        return self.at_most if self.now.value > self.at_most.value else self.now

    @property
    def effect(self) -> float:
        if not (self.then.total and self.now.total):
            return 0.0
        return cohens_h(self.bound.value, self.now.value)


class DriftMonitor:
    """Counts what new rows are like. `add` each part, and then ask for the `drift`."""

    def __init__(self, summary: Summary, model: Model, wave: Wave | None = None) -> None:
        self._summary, self._wave = summary, NewWave(summary, model, wave)
        self._columns = {column.name: column for column in summary.columns}
        self._needed = {encoder.name for encoder in model.preparation.readers}
        self._reader, self.text_columns = summary.reader, summary.reader.text_columns
        self._compared: list[str] = []
        self._required: list[str] = []  # those of them that the rule needs
        self._rows = self._assigned = self._far = 0
        self._tallies: dict[str, Any] = defaultdict(int)
        self._pairs: dict[tuple[str, str], Any] = defaultdict(int)
        self._unseen: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, frame: pd.DataFrame, assigned: pd.DataFrame) -> None:
        """Count these rows, for which the model gave `assigned`."""
        self._rows += len(frame)
        self._far += int(assigned["far"].sum())
        self._assigned += int(assigned["far"].notna().sum())
        variables, sides = self._read(frame), {}
        self._wave.add(frame, assigned, variables)
        for name, values in self._reader.plain_columns(variables).items():
            column = self._columns[name]
            bins = column.bins(values)
            self._tallies[column.name] += column.tally(bins)
            sides[column.name] = column.sides(bins)
            if isinstance(values, Labeling):
                rare = values.take(bins == len(column.counts) - 1)
                found = Counter(dict(zip(rare.names, level_counts(rare).tolist(), strict=True)))
                self._unseen[column.name] = Counter(
                    dict((self._unseen[column.name] + found).most_common(_NAMES_KEPT))
                )
        self._compared = list(sides)
        needed = [each for each in self._reader.encoders if each.name in self._needed]
        self._required = list(replace(self._reader, encoders=needed).plain_columns(variables))
        for name in sides:
            for partner in self._columns[name].partners.keys() & sides.keys():
                self._pairs[name, partner] += alike(sides[name], sides[partner])

    def _read(self, frame: pd.DataFrame) -> dict[str, Variable]:
        """A column that the rule does not need may be absent or unreadable, and is then not compared."""
        if not self._reader.encoders:
            return {}
        present = set(map(fold, distinct_names(frame.columns)[0]))
        found = [each for each in self._reader.encoders if present.issuperset(map(fold, each.columns))]
        self._reader = replace(self._reader, encoders=found or self._reader.encoders)  # an array has no names
        try:
            return self._reader.read(frame)
        except InputError:
            kept = [
                each
                for each in self._reader.encoders
                if each.name in self._needed or self._can_read(each, frame)
            ]
            self._reader = replace(self._reader, encoders=kept)
            return self._reader.read(frame)

    def _can_read(self, encoder: Encoder, frame: pd.DataFrame) -> bool:
        try:
            replace(self._reader, encoders=[encoder], pattern=None).read(frame)
        except InputError:
            return False
        return True

    def refuse_empty_columns(self) -> None:
        """A column without any value would silently put every row at its middle."""
        empty = [
            name
            for name in self._required
            if self._tallies[name][0] == self._rows >= FEWEST_EMPTY_ROWS
            and self._most_missing(self._columns[name]).value ** self._rows < _EMPTY_BY_CHANCE
        ]
        if empty:
            raise no_values_in(empty)

    def _most_missing(self, column: ColumnSummary) -> Share:
        return Share(column.missing + self._summary.left_out, self._summary.rows + self._summary.left_out)

    def drift(self, moves: np.ndarray | None = None) -> Drift:
        """`moves` are from `count_moves`, if IDs recur."""
        checks = {name: list(self._checks(self._columns[name])) for name in self._compared}
        risk = _RISK_OF_COLUMNS / max(1, sum(map(len, checks.values())))

        def is_clear(check: _Check) -> bool:
            return of_shares(check.bound, check.now) < risk

        def has_moved(check: _Check) -> bool:
            return check.effect >= _LEAST_EFFECT and is_clear(check)

        # A column that moved by itself explains the change in how others go with it.
        moved = {name for name in checks if any(c.kind != "partner" and has_moved(c) for c in checks[name])}
        changes = []
        for name, own in checks.items():
            own = [c for c in own if c.kind != "partner" or not moved & {name, c.subject}]
            own.sort(key=lambda check: -check.effect)
            largest = {check.kind: check for check in reversed(own) if has_moved(check)}
            changes += [(check.effect, self._change(name, check, "moved")) for check in largest.values()]
            if not largest:
                finding: Finding = "slight" if is_clear(own[0]) else "chance"
                changes.append((own[0].effect, self._change(name, own[0], finding)))
        changes.sort(key=lambda pair: (pair[1].finding != "moved", -pair[0]))
        return Drift(
            rows=self._rows,
            training_rows=self._summary.rows,
            assigned=self._assigned,
            far=self._far,
            clusters=self._wave.comparison(moves),
            changes=[change for _, change in changes],
            not_compared=[name for name in self._columns if name not in checks],
        )

    def _checks(self, column: ColumnSummary) -> Iterator[_Check]:
        missing, *counts = self._tallies[column.name].tolist()
        before, now = sum(column.counts), sum(counts)
        for place, edge in enumerate(column.edges or [], 1):
            yield _Check(
                "above", edge, Share(sum(column.counts[place:]), before), Share(sum(counts[place:]), now)
            )
        for level, was, count in zip(column.levels or [], column.counts, counts, strict=False):
            yield _Check("level", level, Share(was, before), Share(count, now))
        if column.levels is not None:
            rare = Share(column.counts[-1], before)
            yield _Check("rare", None, rare, Share(counts[-1], now), Share(column.thin, before))
        then = Share(column.missing, self._summary.rows)
        yield _Check("missing", None, then, Share(missing, self._rows), self._most_missing(column))
        for partner, pair in column.partners.items():
            if (column.name, partner) in self._pairs:
                yield _Check("partner", partner, Share(*pair), Share(*self._pairs[column.name, partner]))

    def _change(self, name: str, check: _Check, finding: Finding) -> ColumnChange:
        commonest = self._unseen[name].most_common(_NAMES_SHOWN) if check.kind == "rare" else []
        return ColumnChange(
            column=name,
            kind=check.kind,
            subject=check.subject,
            then=check.then.value,
            now=check.now.value,
            finding=finding,
            unseen=[level for level, rows in commonest if self._reader.disclosure.allows(rows)],
        )


def no_values_in(columns: list[str]) -> InputError:
    return InputError(
        f"The new rows have no value at all in {listed(columns)}, which the clusters were built on. "
        "Export them again with those values, or cluster again without such columns (--ignore)."
    )
