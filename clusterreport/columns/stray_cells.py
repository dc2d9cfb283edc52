"""Columns of numbers in which some cells hold something else."""

import pyarrow.compute as pc

from clusterreport.columns.facts import ColumnFacts
from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.phrases import counted
from clusterreport.reading.table import Table
from clusterreport.values.numbers import looks_numeric, parse_numbers


class Strays:
    """Gathered column by column, so that one message names all. Mere doubts are added to `decisions`."""

    def __init__(self, table: Table, decisions: list[Decision]) -> None:
        self._table, self._decisions = table, decisions
        self._faults: list[str] = []

    def check(self, facts: ColumnFacts) -> None:
        """Measurements with a few other cells are a mistake in the file, not a set of categories."""
        if facts.as_typed or not facts.has_numbers:
            return
        parsed = parse_numbers(facts.text, self._table.decimal)
        kinds_of_stray = pc.count_distinct(facts.text.filter(parsed.stray)).as_py()
        are_few = parsed.stray.mean() <= 0.05 or kinds_of_stray <= facts.distinct / 6
        # Such as numbers with the other decimal mark, or in another unit.
        are_numbers = looks_numeric(facts.text.filter(parsed.stray)).all()
        if not kinds_of_stray or not (are_few or are_numbers and facts.distinct > 10):
            return
        if not are_numbers and facts.distinct <= min(10, facts.present / 5):  # 4, 6, 8 or rotary
            evidence = "text and a few different numbers"
            self._decisions.append(
                Decision("Taken as categories", evidence, "--numeric", [facts.name], "column")
            )
        else:
            row, name = int(parsed.stray.argmax()), facts.name
            mark = "comma" if self._table.decimal == "," else "point"
            self._faults.append(
                f"Column '{name}' holds numbers (with a decimal {mark}), but {self._table.place(row)} has "
                f"'{facts.text[row]}' ({counted(int(parsed.stray.sum()), 'such cell')} in all)."
            )

    def refuse(self) -> None:
        if self._faults:
            raise InputError(
                f"{' '.join(self._faults)} Correct the file, name such a column in --numeric to read these "
                "cells as missing, or name it in --categorical or --ignore."
            )
