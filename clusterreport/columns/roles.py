"""What each column is for: the user's word first, then what its name and values suggest."""

from dataclasses import dataclass, replace

import pandas as pd

from clusterreport.catalog.metrics import SET_METRICS
from clusterreport.columns.answer_scales import find_refusals
from clusterreport.columns.facts import Profile
from clusterreport.columns.identifiers import best_identifier, why_identifier
from clusterreport.columns.kinds import Kinds
from clusterreport.columns.missing_codes import MissingCodes
from clusterreport.columns.questions import Questions
from clusterreport.columns.repeats import FEWEST_ENTITIES
from clusterreport.columns.requests import Requests
from clusterreport.columns.row_weights import weight_columns
from clusterreport.columns.screening import MOST_ONE_VALUE, has_two_heaps
from clusterreport.columns.stray_cells import Strays
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.phrases import counted
from clusterreport.reading.table import Note, Table
from clusterreport.values.names import is_sas_extra, suggests
from clusterreport.values.variables import Variable, with_labels

FEATURE_ROLES = ("numeric", "ordinal", "categorical")
TREATMENTS = {
    "describe": "Only describes the clusters",
    "truth": "Compared with the clusters, never clustered on",
    "target": "Predicted, never clustered on",
    "labels": "Judged as a clustering",
    "ignored": "Only describes the clusters",
}
_MOST_MISSING = 0.4
_MOST_RATINGS = 13  # 0 to 10, and two ways of not knowing
_MOST_MISSING_WITH_GROUPS = 0.75


@dataclass
class Column:
    """One input column. `flag` changes its role; `describes` says that it is in `Dataset.values`."""

    name: str
    role: str  # one of FEATURE_ROLES, or id, weight, describe, truth, target, labels or ignored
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
        self.notes: list[Note] = []
        self.warnings: list[Note] = []
        self.codes = MissingCodes(table, options)
        self.keys: dict[str, pd.Series] = {}  # columns that could name repeated entities
        self.times: dict[str, pd.Series] = {}
        self.thin: list[Column] = []  # measurements that are mostly missing or mostly one value
        self.gappy: dict[str, Profile] = {}  # those of them that a split ballot may explain
        self.questions = Questions(table, options.metric, asked)
        self.weights = weight_columns(table, asked)
        self._kinds = Kinds(table, options, asked, self.questions)
        self._strays = Strays(table, self.warnings)
        for name, cells in table.frame.items():
            self._add(self._profile(name, cells))
        self._strays.refuse()
        self._choose_id()

    def _add(self, profile: Profile) -> None:
        name = profile.name
        column = self._given(profile) or self._weighs(name) or self._names_rows(profile)
        if column is None or column.role == "describe":
            profile = self._as_meant(self._without_codes(profile, guess=False))
        elif column.role in ("truth", "target"):
            profile = self._without_codes(profile, guess=column.role == "target")
        if column is not None and column.role == "describe":
            column = self._describing(profile, column)
        column = column or self._set_aside(profile) or self._feature(profile)
        column.missing = profile.missing
        if column.role not in ("ignored", "id", "weight") or column.describes:
            self._keep(column, profile)
        self._note_if_key_or_time(column, profile)
        self.columns.append(column)

    def restore(self, name: str) -> None:
        """Cluster a column that was set aside for its gaps."""
        place, profile = self.table.frame.columns.get_loc(name), self.gappy[name]
        self.thin.remove(self.columns[place])
        self.columns[place] = replace(self._feature(profile), missing=profile.missing)
        self._keep(self.columns[place], profile)

    def _without_codes(self, profile: Profile, *, guess: bool) -> Profile:
        guess = guess and profile.is_number and self._kinds.why_categorical(profile) is None
        cells = self.codes.emptied(profile, guess=guess)
        return profile if cells is profile.cells else self._profile(profile.name, cells)

    def _as_meant(self, profile: Profile) -> Profile:
        """With a question's answers read, and without evident codes. Among amounts, "Don't know" is one."""
        if not profile.is_number and (answers := self.questions.read(profile)):
            return answers
        if profile.is_number:
            is_amount = profile.distinct > _MOST_RATINGS and not self._kinds.why_categorical(profile)
        else:
            is_amount = not profile.as_typed and profile.has_numbers
        if is_amount and (refusals := find_refusals(profile, self.table.about(profile.name))):
            profile = self._profile(profile.name, self.codes.without_refusals(profile, refusals))
        profile = self._without_codes(profile, guess=True)
        return (self.questions.read(profile) if profile.is_number else None) or profile

    def _weighs(self, name: str) -> Column | None:
        if name not in self.weights:
            return None
        if len(self.weights) > 1:
            return Column(name, "ignored", "One of several survey weights", "--row-weight")
        return Column(name, "weight", "A guess: it looks like a survey weight", "--ignore")

    def _describing(self, profile: Profile, named: Column | None = None) -> Column:
        """Only ordinary columns describe. One that is `named` in --describe may look like an identifier."""
        name = profile.name
        is_open = profile.present and not profile.is_date and not self._has_too_many_values(profile)
        if named and is_open:
            self._strays.check(profile)
            return named
        if named:
            text = f"'{name}' holds dates, free text or too many categories to describe the clusters."
            self.warnings.append(Note(text, "--describe"))
            return Column(name, "ignored", "Dates, free text or too many categories")
        is_telling = suggests(name) & {"id", "personal"} or profile.is_long_code
        is_muddled = profile.distinct > _MOST_RATINGS and profile.has_numbers
        reason = "Not named in --use" if self.options.use else "Matched by --describe"
        if is_open and profile.distinct > 1 and self.asked.describes(name) and not (is_telling or is_muddled):
            return Column(name, "describe", reason, "--ignore")
        return Column(name, "ignored", reason, "--use")

    def _has_too_many_values(self, profile: Profile) -> bool:
        return profile.is_free_text and not profile.has_numbers or self._kinds.is_scattered(profile)

    def named(self, *roles: str) -> list[str]:
        return [column.name for column in self.columns if column.role in roles]

    def _profile(self, name: str, cells: pd.Series) -> Profile:
        if name in self.asked.numeric:
            if cells.dtype.kind not in "biuf" or cells.isna().all():
                raise InputError(
                    f"--numeric names '{name}', which holds no number. Take it out of --numeric."
                )
            cells = cells.astype("float64") if cells.dtype.kind == "b" else cells
        return Profile(name, cells, as_typed=name in self.asked.categorical)

    def _given(self, profile: Profile) -> Column | None:
        name = profile.name
        if name not in self.asked.roles:
            return None
        role, flag = self.asked.roles[name]
        if role not in ("ignored", "id") and not profile.present:
            raise InputError(f"{flag} names '{name}', which is empty. Choose a column that has values.")
        return Column(name, role, self.asked.reasons.get(name, f"Named in {flag}"), flag)

    def _names_rows(self, profile: Profile) -> Column | None:
        if profile.name in self.asked.insisted or not (reason := why_identifier(profile, self.table)):
            return None
        return Column(profile.name, "id" if profile.is_unique else "ignored", reason, profile.flag)

    def _set_aside(self, profile: Profile) -> Column | None:
        name, asked = profile.name, self.asked
        if not profile.present:
            return Column(name, "ignored", "Empty")
        if name not in asked.insisted:
            if self.table.about(name).is_bookkeeping:
                return Column(name, "ignored", "Recorded by the survey tool", profile.flag)
            if column := self._guessed_truth(profile):
                return column
            if is_sas_extra(name):
                return Column(name, "ignored", "Written by SAS about its own clustering", "--numeric")
        if not asked.uses(name):
            return self._describing(profile)
        if self.options.metric in SET_METRICS and profile.is_zero_one:
            return None
        if profile.distinct == 1:
            return Column(name, "ignored", "The same value in every row")
        if name not in asked.insisted:
            return self._unsuitable(profile)
        self._strays.check(profile)
        return None

    def _guessed_truth(self, profile: Profile) -> Column | None:
        hints = suggests(profile.name)
        most = 100 if "class" in hints else 10 if "outcome" in hints else 0
        if not (2 <= profile.distinct <= min(most, max(3, profile.present / 2)) and profile.is_whole):
            return None
        is_axis = profile.name in ("y", "Y") and profile.is_number and profile.distinct > 2
        if is_axis and {"x", "X"} & set(self.table.frame.columns):
            return None
        text = f"'{profile.name}' is held out as known classes. This is a guess from its name."
        self.notes.append(Note(text, "--categorical"))
        return Column(profile.name, "truth", "A guess: its name suggests known classes", "--categorical")

    def _unsuitable(self, profile: Profile) -> Column | None:
        name, share_missing = profile.name, profile.missing / len(profile.cells)
        if profile.is_date:
            return Column(name, "ignored", "Dates or times", profile.flag)
        is_prose = profile.is_free_text
        if share_missing > _MOST_MISSING:
            may_stay = profile.is_number and share_missing <= _MOST_MISSING_WITH_GROUPS
            if may_stay and not self._kinds.why_categorical(profile) and has_two_heaps(profile.ordered):
                text = (
                    f"'{name}' is missing in {share_missing:.0%} of the rows, but was clustered, as its "
                    "values fall into groups. The clusters of rows without it are less sure."
                )
                self.warnings.append(Note(text, "--ignore"))
                return None
            column = Column(name, "ignored", f"Missing in {share_missing:.0%} of the rows", profile.flag)
            if not is_prose and "prose" not in suggests(name):
                self.thin.append(column)
                if (
                    profile.distinct <= _MOST_RATINGS
                    or profile.is_number
                    and not self._kinds.is_scattered(profile)
                ):
                    self.gappy[name] = profile
            return column
        if not profile.is_number:
            self._strays.check(profile)
            if is_prose:
                return Column(name, "ignored", "Free text or names: few values repeat", "--categorical")
        if self._kinds.is_scattered(profile):
            return Column(name, "ignored", f"Too many categories ({profile.distinct:,})", profile.flag)
        if self.options.metric == "euclidean" and profile.top_share >= MOST_ONE_VALUE:
            if self._kinds.is_sparse and profile.is_number:
                return None
            reason = f"One value in {min(profile.top_share, 0.99):.0%} of the rows"
            self.thin.append(Column(name, "ignored", reason, profile.flag, describes=True))
            return self.thin[-1]
        return None

    def _feature(self, profile: Profile) -> Column:
        if reason := self._kinds.why_categorical(profile):
            return Column(
                profile.name, "categorical", reason, "--numeric" if profile.is_number else "--ignore"
            )
        if self.options.metric in SET_METRICS:
            raise InputError(
                f"The metric '{self.options.metric}' needs columns of 0 and 1, but '{profile.name}' has "
                "other numbers. Recode it, leave it out with --ignore, or choose another --metric."
            )
        if reading := self.questions.readings.get(profile.name):
            return Column(profile.name, "ordinal", reading.reason, "--categorical")
        reason = "Named in --numeric" if profile.name in self.asked.numeric else "Numbers"
        return Column(profile.name, "numeric", reason, "--categorical")

    def _keep(self, column: Column, profile: Profile) -> None:
        name = column.name
        column.describes = column.role != "labels"
        column.treatment = TREATMENTS.get(column.role, "")
        if column.role == "target":
            self._strays.check(profile)
        if column.role == "truth" and self._kinds.is_measured(profile):
            column.treatment = "A measurement, so its typical values describe the clusters"
            self.variables[name] = profile.numbers
        elif column.role not in ("truth", "labels") and not self._kinds.why_categorical(profile):
            self.variables[name] = profile.numbers
        else:
            self.variables[name] = with_labels(profile.categories, self.table.value_labels.get(name, {}))
        if profile.infinite:
            text = f"'{name}' has {counted(profile.infinite, 'infinite value')}, read as missing."
            self.warnings.append(Note(text))
        if profile.respelt:
            text = f"In '{name}', {counted(len(profile.respelt), 'other spelling')} of a category"
            self.notes.append(Note(f"{text} joined the commonest one.", "--categorical"))

    def _note_if_key_or_time(self, column: Column, profile: Profile) -> None:
        name, hints = profile.name, suggests(profile.name)
        is_free = name not in self.asked.roles and column.role not in ("truth", "labels")
        if not (is_free or column.role == "id") or not 2 <= profile.distinct < 0.95 * profile.present:
            return
        if profile.is_date or "time" in hints:
            self.times[name] = profile.cells
        elif profile.distinct >= FEWEST_ENTITIES and name not in self.asked.insisted:
            is_named = column.role == "id" or hints & {"id", "entity"} and profile.is_whole
            if is_named or not (profile.is_number or profile.is_prose or "code" in hints):
                self.keys[name] = profile.cells if profile.is_number else pd.Series(profile.text, dtype="str")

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
