"""What each column is for: the user's word first, then what its name and values suggest."""

from dataclasses import dataclass, replace

import pandas as pd

from clusterreport.catalog.column_types import COLUMN_TYPES
from clusterreport.catalog.metrics import SET_METRICS
from clusterreport.columns.answer_scales import find_refusals
from clusterreport.columns.facts import ColumnFacts
from clusterreport.columns.identifiers import best_identifier, why_identifier
from clusterreport.columns.missing_codes import MissingCodes
from clusterreport.columns.numeric_or_categorical import NumericOrCategorical
from clusterreport.columns.questions import Questions
from clusterreport.columns.repeats import FEWEST_ENTITIES
from clusterreport.columns.requests import Requests
from clusterreport.columns.row_weights import weight_columns
from clusterreport.columns.screening import (
    MOST_MISSING,
    MOST_MISSING_IF_TELLING,
    MOST_ONE_VALUE,
    MOST_RATINGS,
    has_two_heaps,
)
from clusterreport.columns.stray_cells import Strays
from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.reading.table import Table
from clusterreport.values.names import SAS_CLUSTER, find, is_sas_extra, suggests, words
from clusterreport.values.variables import TEXT, Variable, with_labels

FEATURE_ROLES = COLUMN_TYPES.keys()
TREATMENTS = {
    "describe": "Only describes the clusters",
    "truth": "Compared with the clusters, never clustered on",
    "target": "Predicted, never clustered on",
    "labels": "Judged as a clustering",
    "known": "Gives the groups of some rows, never clustered on",
    "ignored": "Only describes the clusters",
}


@dataclass
class Column:
    """One input column. `flag` changes its role; `describes` says that it is in `Dataset.values`."""

    name: str
    role: str  # one of FEATURE_ROLES, or id, weight, describe, truth, target, labels, known or ignored
    reason: str
    flag: str | None = None
    treatment: str = "Not used"
    missing: int = 0
    describes: bool = False


class Roles:
    """Every column's role, with the cells of those that are used."""

    def __init__(self, table: Table, options: Options, asked: Requests) -> None:
        self.table, self.options, self.asked = table, options, asked
        self.columns: list[Column] = []
        self.variables: dict[str, Variable] = {}
        self.decisions: list[Decision] = []
        self.codes = MissingCodes(table, options)
        self.keys: dict[str, pd.Series] = {}  # columns that could name repeated entities
        self.times: dict[str, pd.Series] = {}
        self.gappy: dict[str, ColumnFacts] = {}  # those left out for gaps that a split ballot may explain
        self.questions = Questions(table, options, asked)
        self.weights = weight_columns(table, asked)
        self._types = NumericOrCategorical(table, options, asked, self.questions)
        self._strays = Strays(table, self.decisions)
        for name, cells in table.frame.items():
            self._add(self._facts(name, cells))
        self._strays.refuse()
        self._choose_id()

    def _add(self, facts: ColumnFacts) -> None:
        name = facts.name
        column = self._given(facts) or self._weighs(name) or self._names_rows(facts)
        if column is None or column.role == "describe":
            facts = self._as_meant(self._without_codes(facts, guess=False))
        elif column.role in ("truth", "target"):
            facts = self._without_codes(facts, guess=column.role == "target")
        if column is not None and column.role == "describe":
            column = self._describing(facts, column)
        column = column or self._set_aside(facts) or self._feature(facts)
        column.missing = facts.missing
        if column.role not in ("ignored", "id", "weight", "known") or column.describes:
            self._keep(column, facts)
        self._note_if_key_or_time(column, facts)
        self.columns.append(column)

    def restore(self, name: str) -> None:
        """Cluster a column that was set aside for its gaps."""
        place, facts = self.table.frame.columns.get_loc(name), self.gappy[name]
        self.columns[place] = replace(self._feature(facts), missing=facts.missing)
        self._keep(self.columns[place], facts)

    def _without_codes(self, facts: ColumnFacts, *, guess: bool) -> ColumnFacts:
        is_coded = facts.is_number and self._types.why_categorical(facts) is not None
        guess = guess and not (is_coded or facts.as_typed)
        cells = self.codes.emptied(facts, guess=guess)
        return facts if cells is facts.cells else self._facts(facts.name, cells)

    def _as_meant(self, facts: ColumnFacts) -> ColumnFacts:
        """With a question's answers read, and without evident codes. Among amounts, "Don't know" is one."""
        if not facts.is_number:
            facts = self._without_codes(facts, guess=True)
            if not facts.is_number and (answers := self.questions.read(facts)):
                return answers
        if facts.is_number:
            is_amount = facts.distinct > MOST_RATINGS and not self._types.why_categorical(facts)
        else:
            is_amount = not facts.as_typed and facts.has_numbers
        if is_amount and (refusals := find_refusals(facts, self.table.about(facts.name))):
            facts = self._facts(facts.name, self.codes.without_refusals(facts, refusals))
        facts = self._without_codes(facts, guess=True)
        return (self.questions.read(facts) if facts.is_number else None) or facts

    def _weighs(self, name: str) -> Column | None:
        if name not in self.weights:
            return None
        if self.table.about(name).is_weight and not self.options.row_weight:
            return Column(name, "weight", "The file is weighted by it", "--ignore")
        if len(self.weights) > 1:
            return Column(name, "ignored", "One of several survey weights", "--row-weight")
        return Column(name, "weight", "A guess from its name and values", "--numeric")

    def _describing(self, facts: ColumnFacts, named: Column | None = None) -> Column:
        """Only ordinary columns describe. One that is `named` in --describe may look like an identifier."""
        name = facts.name
        is_varied = (facts.is_free_text and not facts.has_numbers) or self._types.is_scattered(facts)
        is_open = facts.present and not (facts.is_date or is_varied)
        if named and is_open:
            self._strays.check(facts)
            return named
        if named:
            reason = "Dates, free text or too many categories"
            self.decisions.append(Decision("Left out", reason.lower(), "--describe", [name], "column"))
            return Column(name, "ignored", reason)
        is_personal = facts.is_long_code or (suggests(name) & {"id", "personal"} and facts.is_numbering)
        is_muddled = facts.distinct > MOST_RATINGS and facts.has_numbers
        reason = "Not named in --use" if self.options.use else "Matched by --describe"
        if is_open and facts.distinct > 1 and self.asked.describes(name) and not (is_personal or is_muddled):
            return Column(name, "describe", reason, "--ignore")
        return Column(name, "ignored", reason, "--use")

    def named(self, *roles: str) -> list[str]:
        return [column.name for column in self.columns if column.role in roles]

    def _facts(self, name: str, cells: pd.Series) -> ColumnFacts:
        if name in self.asked.numeric:
            if cells.dtype.kind not in "biuf" or cells.isna().all():
                raise InputError(
                    f"--numeric names '{name}', which holds no number. Take it out of --numeric."
                )
            cells = cells.astype("float64") if cells.dtype.kind == "b" else cells
        return ColumnFacts(name, cells, as_typed=name in self.asked.categorical)

    def _given(self, facts: ColumnFacts) -> Column | None:
        name = facts.name
        if name not in self.asked.roles:
            return None
        role, flag = self.asked.roles[name]
        if role not in ("ignored", "id") and not facts.present:
            raise InputError(f"{flag} names '{name}', which is empty. Choose a column that has values.")
        column = Column(name, role, self.asked.reasons.get(name, f"Named in {flag}"), flag)
        return replace(column, treatment=TREATMENTS[role]) if role == "known" else column

    def _names_rows(self, facts: ColumnFacts) -> Column | None:
        if facts.name in self.asked.insisted or not (reason := why_identifier(facts, self.table)):
            return None
        return Column(facts.name, "id" if facts.is_unique else "ignored", reason, facts.flag)

    def _set_aside(self, facts: ColumnFacts) -> Column | None:
        name, asked = facts.name, self.asked
        if not facts.present:
            return Column(name, "ignored", "Empty")
        if name not in asked.insisted:
            if self.table.about(name).is_bookkeeping:
                return Column(name, "ignored", "Recorded by the survey tool", facts.flag)
            if facts.is_named_as_classes and words(name) == "segment" and not facts.is_number:
                return Column(name, "describe", "Named as a grouping that is in use already", "--truth")
            if facts.is_named_as_classes:
                return Column(name, "truth", "A guess from its name and values", "--categorical")
            if is_sas_extra(name) and find(SAS_CLUSTER, self.table.frame.columns):
                return Column(name, "ignored", "Written by SAS about its own clustering", "--numeric")
        if not asked.uses(name):
            return self._describing(facts)
        if self.options.metric in SET_METRICS and facts.is_zero_one:
            return None
        if facts.distinct == 1:
            return Column(name, "ignored", "The same value in every row")
        if name not in asked.insisted:
            return self._unsuitable(facts)
        self._strays.check(facts)
        return None

    def _unsuitable(self, facts: ColumnFacts) -> Column | None:
        name = facts.name
        if facts.is_date:
            return Column(name, "ignored", "Dates or times", facts.flag)
        if facts.missing > MOST_MISSING * len(facts.cells):
            return self._with_many_gaps(facts)
        self._strays.check(facts)
        if facts.is_free_text:
            return Column(name, "ignored", "Free text or names: few values repeat", "--categorical")
        if self._types.is_scattered(facts):
            return Column(name, "ignored", "Many categories, most of them rare", facts.flag)
        is_nearly_constant = self.options.metric == "euclidean" and facts.top_share >= MOST_ONE_VALUE
        if is_nearly_constant and not (facts.is_number and self._types.is_sparse):
            return Column(
                name, "ignored", f"At least {MOST_ONE_VALUE:.0%} one value", facts.flag, describes=True
            )
        return None

    def _with_many_gaps(self, facts: ColumnFacts) -> Column | None:
        may_stay = facts.is_number and facts.missing <= MOST_MISSING_IF_TELLING * len(facts.cells)
        if may_stay and not self._types.why_categorical(facts) and has_two_heaps(facts.ordered):
            return None
        is_amount = facts.is_number and not self._types.is_scattered(facts)
        is_open_question = facts.is_free_text or "prose" in suggests(facts.name)
        if is_amount or (facts.distinct <= MOST_RATINGS and not is_open_question):
            self.gappy[facts.name] = facts
        return Column(facts.name, "ignored", f"Over {MOST_MISSING:.0%} missing", facts.flag)

    def _feature(self, facts: ColumnFacts) -> Column:
        if reason := self._types.why_categorical(facts):
            return Column(facts.name, "categorical", reason, "--numeric" if facts.is_number else "--ignore")
        if self.options.metric in SET_METRICS:
            raise InputError(
                f"The metric '{self.options.metric}' needs columns of 0 and 1, but '{facts.name}' has "
                "other numbers. Recode it, leave it out with --ignore, or choose another --metric."
            )
        if reading := self.questions.readings.get(facts.name):
            return Column(facts.name, "ordinal", reading.reason, "--categorical")
        reason = "Named in --numeric" if facts.name in self.asked.numeric else "Numbers"
        return Column(facts.name, "numeric", self.table.about(facts.name).origin or reason, "--categorical")

    def _keep(self, column: Column, facts: ColumnFacts) -> None:
        name = column.name
        column.describes = column.role != "labels"
        column.treatment = TREATMENTS.get(column.role, "")
        if column.role == "target":
            self._strays.check(facts)
        if column.role == "truth" and self._types.is_measured(facts):
            column.treatment = "A measurement, so its typical values describe the clusters"
            self.variables[name] = facts.numbers
        elif column.role not in ("truth", "labels") and not self._types.why_categorical(facts):
            self.variables[name] = facts.numbers
        else:
            self.variables[name] = with_labels(facts.categories, self.table.value_labels.get(name, {}))
        if facts.infinite:
            self.decisions.append(Decision("Read as missing", "infinite values", None, [name], "value"))
        if facts.respelt:
            effect = "Categories that differ only in letter case or spacing were merged"
            self.decisions.append(Decision(effect, "", "--categorical", [name], "value"))

    def _note_if_key_or_time(self, column: Column, facts: ColumnFacts) -> None:
        name, hints = facts.name, suggests(facts.name)
        is_free = name not in self.asked.roles and column.role not in ("truth", "labels")
        if not (is_free or column.role == "id") or not 2 <= facts.distinct < 0.95 * facts.present:
            return
        if facts.is_date or "time" in hints:
            self.times[name] = facts.cells
        elif facts.distinct >= FEWEST_ENTITIES and name not in self.asked.insisted:
            is_named = column.role == "id" or (hints & {"id", "entity"} and facts.is_numbering)
            could_be_names = not (facts.is_number or facts.is_prose or "code" in hints)
            if is_named or could_be_names:
                self.keys[name] = facts.cells if facts.is_number else pd.Series(facts.text, dtype=TEXT)

    def _choose_id(self) -> None:
        """Only one column names the rows."""
        if not (names := self.named("id")):
            return
        chosen = best_identifier([name for name in names if name in self.asked.roles] or names, self.table)
        for column in self.columns:
            if column.name == chosen:
                column.treatment = "Names the rows in labels.csv"
            elif column.role == "id":
                column.role = "ignored"
