"""The roll-up of a long table: the times at which its curves are compared."""

import numpy as np

from clusterreport.cases.aggregates import Aggregate
from clusterreport.cases.clock import months_per_step
from clusterreport.cases.curves import are_staggered, even_times, shared_times, since_first
from clusterreport.cases.dates import date_text
from clusterreport.cases.detection import curve_columns
from clusterreport.cases.planning import Planner
from clusterreport.errors import InputError


class CurvePlanner(Planner):
    def _add_aggregates(self) -> None:
        clock, times, groups = self.roll_up.clock, self.times, self.lines.codes
        values = curve_columns(self.layout)
        if clock is None or times is None or not values:
            raise InputError("Curves need a column of times and one of numbers: name the times with --time.")
        unit, start = clock.column, ""
        if clock.has_dates:
            clock.months = months_per_step(times)
            unit, start = {0: "day", 1: "month", 12: "year"}[clock.months], date_text(np.nanmin(times))
            times = clock.read(self.lines)
            clock.origin = float(np.floor(np.nanmin(times)))
            times = times - clock.origin
        if are_staggered(groups, times):
            clock.origin, times, start = None, since_first(groups, times), "each case's first line"
        grid = shared_times(times[groups >= 0], self.lines.count, self.fewest)
        how = "" if grid is not None else ", by straight lines between uneven ones"
        grid = even_times(groups, times) if grid is None else grid
        if len(grid) < 2:
            raise InputError(f"Most cases have only one '{clock.column}', which makes no curve: check --per.")
        self.times, start = times, start and f", counted from {start}"
        self._note(f"Times from '{clock.column}'", f"{len(grid):,} in each curve{start}{how}", "--time")
        for name in values:
            names = [f"{name} at {unit} {np.format_float_positional(time, 6, trim='-')}" for time in grid]
            self.roll_up.aggregates.append(Aggregate(names, "curve", [name], grid.tolist()))
        self._add_own()
        for name in self.layout.varying:
            if name not in values and name != self.layout.target and not self.options.aggregates:
                self._leave_out(name, "no measurement, and differs among a case's lines")
