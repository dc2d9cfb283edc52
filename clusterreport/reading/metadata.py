"""What a source says about its columns, beyond their names and cells."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from clusterreport.decisions import Change, Decision
from clusterreport.values.names import distinct_names

_ATTRIBUTE, _DECISIONS = "clusterreport", "clusterreport notes"


@dataclass(frozen=True)
class Declared:
    """The facts about one column. Each is empty where the source does not give it."""

    label: str = ""  # a question's text or a variable label, for display
    level: Literal["ordinal"] | None = None
    order: list[str] = field(default_factory=list)  # the categories of an ordinal column, lowest first
    value_labels: dict[str, str] = field(default_factory=dict)  # by code, as text
    missing_codes: list[list[Any]] = field(default_factory=list)  # ranges [low, high], read as missing
    unit: str = ""  # a unit or currency, in one spelling for each
    is_bookkeeping: bool = False  # a survey tool recorded it; it is not an answer
    is_weight: bool = False  # the file weights its rows by it
    zeros: list[str] = field(default_factory=list)  # words such as "none" that were read as 0
    origin: str = ""  # how a roll-up computed it; it then holds numbers, and no codes
    block: str = ""  # the columns of one block together count as one
    curve: str = ""  # the column of a long table whose value at one time it holds
    is_net: bool = False  # a total, which returns or losses can take below 0
    doubt: str = ""  # a question that the user must answer before the column is used


@dataclass
class Typed:
    """Columns as numbers or text, and how they were read."""

    columns: dict[str, Any] = field(default_factory=dict)
    decimal: str = "."
    facts: dict[str, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))  # to be declared
    decisions: list[Decision] = field(default_factory=list)

    def add_numbers(self, name: str, values: Any, unit: str, changes: Change | None = None) -> None:
        self.columns[name] = values
        if unit:
            self.facts[name]["unit"] = unit
            self.decisions.append(Decision("Read as numbers", f"in {unit}", "--categorical", [name], changes))


def declare(declared: dict[str, Declared], name: str, **facts: Any) -> None:
    """Add facts about a column."""
    declared[name] = replace(declared.get(name, Declared()), **facts)


def attach(frame: pd.DataFrame, declared: Mapping[str, Declared]) -> None:
    """Let the facts travel with the frame, when it is extended, pickled or saved as Parquet.

    They are kept as one text, since pandas copies `attrs` deeply at every step.
    """
    facts = {name: asdict(each) for name, each in declared.items()}
    frame.attrs = {_ATTRIBUTE: json.dumps(facts)} if facts else {}


def attached(frame: pd.DataFrame) -> dict[str, Declared]:
    """The facts that travel with a frame."""
    facts = json.loads(frame.attrs.get(_ATTRIBUTE, "{}"))
    names = set(distinct_names(frame.columns)[0]) if facts else set()
    return {name: Declared(**each) for name, each in facts.items() if name in names}


def attach_decisions(frame: pd.DataFrame, decisions: list[Decision]) -> None:
    """Likewise the decisions made in reading a file, whose frame is to be read again."""
    frame.attrs = frame.attrs | {_DECISIONS: json.dumps([asdict(each) for each in decisions])}


def attached_decisions(frame: pd.DataFrame) -> list[Decision]:
    stored = json.loads(frame.attrs.get(_DECISIONS, "[]"))
    return [_from_format_2(**each) if "text" in each else Decision(**each) for each in stored]


def _from_format_2(text: str, flag: str | None, is_warning: bool) -> Decision:
    """As the data.parquet of a bundle of that format has it."""
    return Decision(text.removesuffix("."), flag=flag, changes="result" if is_warning else None)
