"""Columns of numbers in which some cells hold something else."""

import numpy as np

from clusterreport.columns.facts import ColumnFacts
from clusterreport.columns.requests import Requests
from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.phrases import counted, listed
from clusterreport.reading.table import Table
from clusterreport.values.numbers import like, looks_numeric, parse_numbers

_CODE = r"^([A-Za-z]{0,3}\d+[A-Za-z]{0,2}|\d{5,}-\d*)$"  # 207a, S1245, 98108-1234


class Strays:
    """Gathered column by column, so that one message names all. Mere doubts are added to `decisions`."""

    def __init__(self, table: Table, decisions: list[Decision]) -> None:
        self._table, self._decisions = table, decisions
        self._faults: list[tuple[ColumnFacts, np.ndarray]] = []

    def check(self, facts: ColumnFacts) -> None:
        """Measurements with a few other cells are a mistake in the file, not a set of categories."""
        if facts.as_typed or not facts.has_numbers or self._table.about(facts.name).doubt:
            return
        is_stray = parse_numbers(facts.text, self._table.decimal).stray
        if not is_stray.any() or _are_codes(facts, is_stray):
            return
        strays = facts.text.filter(is_stray)
        are_few = is_stray.mean() <= 0.05 or len(strays.unique()) <= facts.distinct / 6
        are_numbers = looks_numeric(strays).all()  # with the other decimal mark, or in another unit
        if are_few and not are_numbers and facts.distinct <= min(10, facts.present / 5):  # 4, 6, 8 or rotary
            evidence = "text and a few different numbers"
            self._decisions.append(
                Decision("Taken as categories", evidence, "--numeric", [facts.name], "column")
            )
        elif are_few or (are_numbers and facts.distinct > 10):
            self._faults.append((facts, is_stray))

    def refuse(self) -> None:
        if not self._faults:
            return
        (facts, is_stray), *others = self._faults
        row, mark = int(is_stray.argmax()), "comma" if self._table.decimal == "," else "point"
        fault = (
            f"Column '{facts.name}' holds numbers (with a decimal {mark}), but {self._table.place(row)} has "
            f"'{facts.text[row]}' ({counted(int(is_stray.sum()), 'such cell')} in all)"
        )
        if others:
            fault += f", with more in {listed([each.name for each, _ in others])}"
        if others and self._table.lines is not None and not any(cells[1:].any() for _, cells in self._faults):
            raise InputError(f"{fault}. If that line holds the names, give --header {self._table.lines[0]}.")
        raise InputError(
            f"{fault}. Correct the file, name such a column in --numeric to read these cells as missing, "
            "name it in --categorical or --ignore, or name a word that means 0 in --zero."
        )


def _are_codes(facts: ColumnFacts, is_stray: np.ndarray) -> bool:
    """Whether all are digits with at most an affix. Unlike slips, those recur, are long or have a prefix."""
    strays = facts.text.filter(is_stray)
    numbers = facts.text.filter(~is_stray & like(facts.text, r"\d"))
    if not like(numbers, r"^\d+$").all() or looks_numeric(strays).any():
        return False
    counts = strays.value_counts().field("counts").to_numpy()
    all_recur = counts.min() > 1 and len(strays) > 2
    are_long = len(counts) > 1 and like(numbers, r"\d{5}").mean() > 0.9
    have_prefixes = len(counts) > 2 and like(strays, "^[A-Za-z]").all()
    return bool(like(strays, _CODE).all() and (all_recur or have_prefixes or are_long))


def refuse_doubts(table: Table, asked: Requests) -> None:
    """Stop at a column in use whose cells allow two readings."""
    for name, about in table.declared.items():
        is_settled = name in asked.numeric or name in asked.with_role("ignored", "id", "labels", "truth")
        if about.doubt and asked.uses(name) and not is_settled:
            raise InputError(about.doubt)
