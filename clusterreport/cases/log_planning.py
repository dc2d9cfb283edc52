"""The roll-up of a log: recency, frequency, value, and something of every other column."""

import numpy as np

from clusterreport.cases.dates import day_of
from clusterreport.cases.planning import Planner
from clusterreport.values.names import suggests

_MOST_RETURNS = 0.3  # of the lines; with more, negative amounts are just the other direction
_ORDERS = "Orders and amounts"


class LogPlanner(Planner):
    def _add_aggregates(self) -> None:
        layout, roll_up = self.layout, self.roll_up
        order = roll_up.order = layout.find_order()
        amount = layout.find_amount(order)
        if amount and self._share_of_returns(amount) <= _MOST_RETURNS:
            roll_up.amount = amount
        if self.times is not None:
            now = np.nanmax(self.times) if self.options.as_of is None else day_of(self.options.as_of)
            roll_up.span = np.floor([np.nanmin(self.times), now]).tolist()
            last = roll_up.time_text(roll_up.span[1])
            self._note(f"Times from '{layout.time}'", f"counted back from {last}", "--time, --as-of")
        if order or layout.time:
            what = f"the lines with one '{order}'" if order else "one day's lines"
            self._note(_ORDERS, f"an order is {what}", "--order")
        net = ", less returns" if roll_up.amount and self._share_of_returns(amount) else ""
        product = " × ".join(f"'{name}'" for name in amount)
        self._note(_ORDERS, f"amounts are {product}{net}" if amount else "no amounts were found", "--amount")
        if self.options.aggregates:
            self._add_own()
            return
        self._add_activity(amount)
        for name in layout.varying:
            if name in (order, layout.target) or [name] == amount:
                continue
            if layout.lines.facts(name).is_named_as_classes:
                self._leave_out(name, "an outcome, by its name and values")
            elif layout.is_measured(name):
                self._add_number(name)
            elif layout.lines.facts(name).is_date:
                self._leave_out(name, "dates or times")
            elif suggests(name) & {"customer", "order", "person", "personal"}:
                self._leave_out(name, "names people or orders")
            else:
                self._add_mix(name, "")

    def _share_of_returns(self, amount: list[str]) -> float:
        columns = [self.layout.lines.facts(name) for name in amount]
        return max(float(np.mean(each.numbers < 0)) if each.is_number else 0 for each in columns)

    def _add_activity(self, amount: list[str]) -> None:
        """Recency, tenure, frequency and value."""
        clock, order = self.roll_up.clock, self.roll_up.order
        event = "order" if order or amount else "active day"
        if clock:
            unit = "Days" if clock.has_dates else f"Time in {clock.column}"
            self._add(f"{unit} since last {event}", "recency", [])
            self._add(f"{unit} since first {event}", "tenure", [])
        if clock or order:
            self._add(f"{event.capitalize()}s", "orders", [])
            if not amount and not self.layout.is_once_each(order or str(self.layout.time)):
                self._add(f"Lines per {event}", "per_order", [])
        else:
            self._add("Lines", "lines", [])
        if amount:
            what, unit = amount[0] if len(amount) == 1 else "amount", self._unit(amount[-1])
            self._add(_total_of(what) + unit, "sum", amount)
            if clock or order:
                self._add(f"{what[0].upper()}{what[1:]} per order{unit}", "per_order", amount)

    def _unit(self, name: str) -> str:
        unit = self.lines.table.about(name).unit
        return f" ({unit})" if unit else ""

    def _add_number(self, name: str) -> None:
        function, called = ("sum", _total_of(name)) if self._adds_up(name) else ("mean", f"Mean {name}")
        self._add(called + self._unit(name), function, [name])


def _total_of(name: str) -> str:
    return name[0].upper() + name[1:] if "total" in name.lower() else f"Total {name}"
