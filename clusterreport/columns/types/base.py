"""What every type of column offers. An encoder is one column, with a few fitted numbers of JSON types."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from clusterreport.catalog.column_types import COLUMN_TYPES
from clusterreport.catalog.lazy import resolve
from clusterreport.disclosure.control import Disclosure
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.values.cycles import Cycle
from clusterreport.values.variables import Variable

if TYPE_CHECKING:
    from clusterreport.columns.roles import Roles
    from clusterreport.sql.steps import QuerySteps, Read
    from clusterreport.sql.terms import Name, Term


@dataclass(frozen=True)
class FitSettings:
    metric: str
    scale: str
    disclosure: Disclosure = Disclosure()
    cases: np.ndarray | None = None  # the position of one row for each case, if rows repeat
    weights: np.ndarray | None = None  # of the rows
    is_sparse: bool = False  # the rare values are the data, so none is wild
    is_split_ballot: bool = False


@dataclass
class Encoder(ABC):
    """Cells are `read` as values, which are encoded as a block of features."""

    tag: ClassVar[str]  # its key in the catalog
    flag: ClassVar[str] = "--ignore"  # overrules `recognise`
    is_numeric: ClassVar[bool] = True  # whether its features are coordinates, and not indicators or codes
    is_amount: ClassVar[bool] = False  # whether it has one feature, which grows with the value
    is_rescalable: ClassVar[bool] = False  # whether a view may give each of its features another scale
    can_describe: ClassVar[bool] = False  # whether it is also recognised in columns that only describe

    name: str
    weight: float = field(default=1.0, kw_only=True)  # of the whole block; the preparation applies it
    unit: str | None = field(default=None, kw_only=True)  # "" for bare numbers; None is not checked
    missing_codes: list[str] = field(default_factory=list, kw_only=True)
    # What comes from too few rows to be stored: fitted numbers, and the names of values.
    has_private_numbers: bool = field(default=False, kw_only=True)
    has_private_names: bool = field(default=False, kw_only=True)

    @classmethod
    def recognise(cls, frame: pd.DataFrame, options: Options) -> Iterator[tuple[Self, str]]:
        """Among the columns whose use is still open: an encoder for each of this type, with the evidence."""
        yield from ()

    @classmethod
    def from_roles(cls, name: str, roles: "Roles") -> Self:
        """For a column that no type recognised, and to which `roles` gave this one."""
        return cls(name)

    @property
    def role(self) -> str:
        return self.tag

    @property
    def columns(self) -> list[str]:
        """Those of the table that it reads."""
        return [self.name]

    @property
    def n_values(self) -> int:
        """How many values it counts as, where a row needs half of them to get a cluster."""
        return 1

    @property
    def reads_text(self) -> bool:
        """Whether cells such as "1 year" must reach it as text, even if all could be numbers."""
        return True

    def with_missing_codes(self, by_column: Mapping[str, list[str]]) -> Self:
        codes = (code for name in self.columns for code in by_column.get(name, []))
        return replace(self, missing_codes=list(dict.fromkeys(codes)))

    def in_own_unit(self, cells: pd.Series, unit: str) -> pd.Series:
        """New cells, from which a reader took this unit."""
        return cells

    @abstractmethod
    def read(self, cells: Sequence[pd.Series]) -> Variable:
        """The values in its `columns`. No row's value depends on the other rows."""

    def fit(self, values: Any, settings: FitSettings) -> Self:
        return self

    @property
    def feature_names(self) -> list[str]:
        return [self.name]

    @property
    def feature_variables(self) -> list[str]:
        """For each feature, the variable that it measures. The indicators of one category share theirs."""
        return self.feature_names if self.is_numeric else [self.name] * len(self.feature_names)

    @abstractmethod
    def encode(self, values: Any) -> np.ndarray:
        """A row of features for each value. Only under Gower's metric may one be missing."""

    def flattened(self, features: np.ndarray, earlier: list[np.ndarray]) -> np.ndarray:
        """Its block for the test for structure, whose null model draws each column by itself.

        So features that are bound to a circle or a sphere must be unrolled. `earlier` has the features of
        the other columns of this type that come before it.
        """
        return features

    @abstractmethod
    def describe(self, settings: FitSettings, missing: int) -> str:
        """How it is treated, for the report."""

    def plain_columns(self, values: Variable) -> dict[str, Variable]:
        """The numbers or categories by which clusters are described, and in which drift is sought."""
        return {self.name: values}

    @property
    def cycles(self) -> dict[str, Cycle]:
        """Those of its plain columns that wrap around."""
        return {}

    @property
    def is_embedding(self) -> bool:
        """Whether its features come from a model of meaning, in which topics hold ever finer topics."""
        return False

    @property
    def is_logged(self) -> bool:
        return False

    def count_wild(self, values: Any, scale: str) -> int:
        return 0

    def keeping_wild(self) -> Self:
        """One that leaves wild values where they are, so that their rows can be found far."""
        return self

    def rescaled(self, divisors: Sequence[float] | None) -> Self:
        """With each feature divided further, or with None in its own units."""
        return self

    def shape_only(self, values: Any, settings: FitSettings) -> Self:
        """One that takes away each row's level, if it has a shape apart from that."""
        return self

    @property
    def is_private(self) -> bool:
        return self.has_private_numbers or self.has_private_names

    def public(self) -> Self:
        """What may be stored. `with_names` and `fit` bring back the rest from the training rows."""
        return self

    def with_names(self, training: pd.DataFrame, rows: np.ndarray, settings: FitSettings) -> Self:
        return self

    def portable(self) -> Self | None:
        """One that works without what is private, if there is any."""
        return None if self.is_private else self

    def for_drift(self, values: Any, disclosure: Disclosure) -> Self | None:
        """One that may be stored and still reads new cells, if there is any."""
        return None if self.has_private_names else self.public()

    @property
    def has_sql(self) -> bool:
        return type(self).sql_read is not Encoder.sql_read

    def sql_read(self, steps: "QuerySteps") -> "Read":
        """As `read`, in SQL."""
        raise InputError(f"SQL cannot read the {self.tag} column '{self.name}'. Use assign instead.")

    def sql_encode(self, steps: "QuerySteps", values: "list[Name]") -> "list[Term]":
        """As `encode`, in SQL."""
        return list(values)

    def to_dict(self) -> dict[str, Any]:
        return {"type": self.tag} | asdict(self)

    @staticmethod
    def from_dict(stored: dict[str, Any]) -> "Encoder":
        return encoder_class(stored["type"])(**{key: stored[key] for key in stored if key != "type"})

    @property
    def sort_key(self) -> list[float]:
        """Fitted numbers by which columns are ordered, so that their names and places do not matter."""
        return []


class TypedColumn(NamedTuple):
    """What a type recognised, with its values. One that only describes is not fitted."""

    encoder: Encoder
    values: Any
    is_clustered: bool


def encoder_class(tag: str) -> Any:
    return resolve(COLUMN_TYPES[tag].encoder)
