"""The one options model behind flags, YAML, notebook parameters and the docs."""

import math
import re
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from clusterreport.catalog.aims import AIMS, QUESTIONS
from clusterreport.catalog.indexes import PROFILE
from clusterreport.catalog.limits import MAX_MATRIX_ROWS, MIN_COUNT, TEXT_MODEL
from clusterreport.catalog.methods import DEFAULT_SEARCH, METHODS
from clusterreport.catalog.metrics import METRICS
from clusterreport.catalog.writers import WRITERS
from clusterreport.edit_syntax import Edit, as_edits
from clusterreport.errors import InputError, unknown_name
from clusterreport.option_parsers import (
    as_codes,
    as_column_labels,
    as_column_weights,
    as_date,
    as_ks,
    as_list,
    as_names,
    as_names_or_none,
    as_orders,
    as_path_text,
    as_periods,
    as_size,
    as_weights,
)
from clusterreport.phrases import listing

Names = Annotated[list[str], BeforeValidator(as_list)]
Weight = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Weights = Annotated[dict[str, Weight], BeforeValidator(as_weights)]
FileName = Annotated[str | None, BeforeValidator(as_path_text)]

_TABLE_FILE = re.compile(r"\.(csv|tsv|txt|gz|zip|xls[xmb]?|ods|parquet|jsonl?|sav|dta|sas7bdat)$", re.I)
_CATALOGS: dict[str, tuple[str, Iterable[str]]] = {
    "methods": ("method", [*METHODS, DEFAULT_SEARCH]),
    "metric": ("metric", METRICS),
    "aim": ("aim", AIMS),
    "weights": ("profile index", PROFILE),
    "answers": ("question", QUESTIONS),
    "formats": ("format", WRITERS),
}

ROLL_UP_OPTIONS = ("roll_up", "time", "as_of", "order", "amount", "aggregates")  # of no use without one
# These change nothing in a study, and these nothing in its candidates.
OUTPUT_OPTIONS = (
    "out",
    "title",
    "rename",
    "formats",
    "include_data",
    "show_ids",
    "quotes",
    "notebook",
    "deck_template",
)
NAME_ORIGIN = ("clusters_checksum", "names_from")  # whose clusters the numbers in `edit` and `names` are
NO_KNOWN: dict[str, Any] = {"known": None, "known_file": None, "known_rows": {}, "known_checksum": None}
KNOWN_OPTIONS = tuple(NO_KNOWN)
CHOICE_OPTIONS = ("aim", "weights", "answers", "choose", "edit", "names", *NAME_ORIGIN, "short_form")
# An analysis serves any values of these.
AFTER_ANALYSIS = (*CHOICE_OPTIONS, *(name for name in OUTPUT_OPTIONS if name not in ("rename", "notebook")))


class Options(BaseModel):
    """Every option. Build one with `Options.parse`, which turns mistakes into one plain message."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    # What to try
    k: Annotated[list[int], BeforeValidator(as_ks)] | None = Field(
        default=None,
        description="Numbers of clusters to try, as 2-10 or 3,5. Default: 2-10, and more on evidence.",
    )
    methods: Names = Field(
        default=[],
        description="Methods to try. Default: all that suit the data, unless you bring labels or estimators.",
    )
    estimators: list[Any] = Field(
        default=[], description="scikit-learn clusterers, each as its name and params; a Pipeline has steps."
    )
    labels: Names = Field(
        default=[], description="Columns with your own clusterings. --methods all gives them rivals."
    )
    labels_file: FileName = Field(default=None, description="A second file with your own clusterings.")
    noise_label: str | None = Field(
        default=None, description="The label that marks noise in your own clusterings."
    )

    # What is good
    aim: str = Field(default="natural", description="What a good clustering means here.")
    weights: Weights = Field(default={}, description="Your own aim, as separation=2,entropy=1.")
    min_size: Annotated[str, BeforeValidator(as_size)] | None = Field(
        default=None, description="The smallest cluster that can be recommended, as 30 or 0.5%."
    )
    answers: Weights = Field(default={}, description="Answers to the questionnaire, which become weights.")

    # What to keep
    choose: str | None = Field(
        default=None,
        description="The candidate to describe, save and assign with, as ward-4. Default: the best.",
    )
    edit: Annotated[list[Edit], BeforeValidator(as_edits)] = Field(
        default=[], description="Edit the chosen clusters, in order: merge=2,4 or split=1 or split=1,k=3."
    )
    names: Annotated[dict[str, str], BeforeValidator(as_names)] = Field(
        default={}, description="Names for the chosen clusters, as 1=Loyal,2=Lapsed."
    )
    like: FileName = Field(
        default=None,
        description="An earlier bundle to follow: clusters that match keep their names, order and colours.",
    )
    clusters_checksum: str | None = Field(
        default=None, description="Written by a bundle: identifies the clusters of its edits and names."
    )
    names_from: FileName = Field(
        default=None, description="The bundle whose clusters edits and names follow. Default: its own."
    )
    short_form: int | None = Field(
        default=None, ge=1, description="The portable rule uses at most this many columns."
    )

    # Cases
    per: str | None = Field(
        default=None,
        description="One case for each value of this column; none for the lines. Default: an evident one.",
    )
    roll_up: Literal["totals", "curves"] | None = Field(
        default=None, description="What a case's lines become. Default: curves for a long table, else totals."
    )
    time: str | None = Field(default=None, description="The column with the lines' dates or times, or none.")
    dates: Literal["day-first", "month-first"] | None = Field(
        default=None, description="How to read 03/04/2021. Default: as the other dates show."
    )
    as_of: Annotated[str, BeforeValidator(as_date)] | None = Field(
        default=None, description="The day from which a log's recency is counted. Default: its last."
    )
    order: str | None = Field(default=None, description="The column that joins lines into orders, or none.")
    amount: Names = Field(default=[], description="The lines' amounts: a column, two to multiply, or none.")
    aggregates: dict[str, str] = Field(
        default={}, description="Your own columns for the cases, as {Spend: sum(Sales)}."
    )
    transpose: bool = Field(default=False, description="The columns of the file are the cases.")

    # Columns
    truth: Names = Field(
        default=[], description="Columns with known classes: never features, only compared with."
    )
    known: str | None = Field(
        default=None, description="A column, or a file with IDs, that gives the groups of a few cases."
    )
    known_file: FileName = Field(
        default=None, description="The same as --known FILE; --known can then name a column in it."
    )
    known_rows: dict[int, str] = Field(
        default={}, description="The groups of a few cases by their row, from 1, as study.choose stores them."
    )
    known_checksum: str | None = Field(
        default=None, description="Written by a bundle: identifies the table that known_rows counts in."
    )
    target: str | None = Field(default=None, description="An outcome to predict: never a feature.")
    use: Names = Field(default=[], description="Cluster on these columns only (globs allowed).")
    describe: Annotated[list[str] | None, BeforeValidator(as_names_or_none)] = Field(
        default=None,
        description="Columns that only describe the clusters; [] for none. Default: those not in --use.",
    )
    ignore: Names = Field(default=[], description="Leave these columns out of everything (globs allowed).")
    id: str | None = Field(default=None, description="The column that identifies rows.")
    row_weight: str | None = Field(default=None, description="The column with the rows' survey weights.")
    categorical: Names = Field(default=[], description="Treat these columns as categories.")
    numeric: Names = Field(default=[], description="Treat these columns as numbers.")
    ordinal: Annotated[list[str] | dict[str, list[str]], BeforeValidator(as_orders)] = Field(
        default=[], description="Treat these columns as ordered answers; in YAML also with their order."
    )
    cyclic: Annotated[dict[str, float], BeforeValidator(as_periods)] = Field(
        default={}, description="Columns that wrap around, each with its period, as hour=24,wind=360."
    )
    text: Names = Field(
        default=[], description="Cluster these texts by meaning. Default: only if no other column can be."
    )
    text_model: Annotated[str, BeforeValidator(as_path_text)] = Field(
        default=TEXT_MODEL, description="A sentence model in ONNX form: on the Hugging Face hub, or a folder."
    )
    missing: Annotated[list[str] | dict[str, list[str]] | None, BeforeValidator(as_codes)] = Field(
        default=None,
        description="Codes that mean no value, as --missing=-999,99; [] for none. Default: the evident ones.",
    )
    zero: Names = Field(default=[], description="Words that mean 0 among numbers, as --zero=-,none.")

    # Space
    scale: Literal["auto", "standard", "none"] = Field(
        default="auto",
        description="auto: z-scores after taming long tails; standard: z-scores; none: as given.",
    )
    rows: Literal["levels", "shares", "centred"] = Field(
        default="levels",
        description="Cluster each row's values, its mix (shares), or its pattern around its own mean.",
    )
    column_weights: Annotated[dict[str, float], BeforeValidator(as_column_weights)] = Field(
        default={}, description="How many times each column counts, as price=3,age=0.5 (globs allowed)."
    )
    metric: str = Field(
        default="euclidean", description="The dissimilarity; precomputed says that DATA is a matrix."
    )
    region_distances: FileName = Field(
        default=None, description="For geco: a matrix of distances between the regions."
    )
    sample: int | None = Field(
        default=None,
        ge=10,
        le=MAX_MATRIX_ROWS,
        description="Rows for pairwise work. Default: 3000; all for score.",
    )

    # Reading
    sheet: str | None = Field(default=None, description="The sheet of a workbook, by name or from 1.")
    encoding: str | None = Field(default=None, description="The text encoding. Default: detected.")
    delimiter: str | None = Field(
        default=None, description="The character between fields. Default: detected."
    )
    decimal: Literal[".", ","] | None = Field(
        default=None, description="The decimal mark. Default: detected."
    )
    header: int | None = Field(
        default=None, ge=0, description="The line with the column names, from 1; 0 for none."
    )
    keep_lines: bool = Field(
        default=False, description="Skip no line under the header for looking like units, a total or a note."
    )

    # Indexes
    noise: Literal["attach", "drop"] = Field(
        default="attach", description="For scoring, attach noise rows to the nearest cluster, or drop them."
    )
    border_share: float = Field(
        default=0.1, gt=0, le=1, description="The share of each cluster that separation uses."
    )
    density_neighbours: int = Field(
        default=4, ge=1, le=100, description="Neighbours that define density and borders."
    )
    shape_neighbour: int = Field(
        default=2, ge=1, le=100, description="The neighbour that evenness and uniformity use."
    )
    standardiser: Literal["max", "mean", "median"] = Field(
        default="max", description="The dissimilarity by which profile indexes are divided."
    )

    # Output
    out: FileName = Field(default=None, description="The bundle's folder. Default: reports/<name of DATA>.")
    title: str | None = Field(default=None, description="The report's title.")
    rename: Annotated[dict[str, str], BeforeValidator(as_column_labels)] = Field(
        default={}, description='What the report calls columns, as "q12=Easily distracted".'
    )
    formats: Names = Field(
        default=["html", "pdf"],
        description=f"What to write: {listing(f'{w.key} ({w.purpose})' for w in WRITERS.values())}.",
    )
    deck_template: FileName = Field(default=None, description="A .pptx or .potx file with the deck's theme.")
    include_data: bool = Field(default=False, description="Copy the data into the bundle.")
    min_count: int = Field(
        default=MIN_COUNT, ge=1, description="The fewest rows behind any value shown or stored; 1 for exact."
    )
    show_ids: bool = Field(default=False, description="Print IDs on dendrograms and of doubtful labels.")
    quotes: int = Field(default=0, ge=0, le=100, description="Show this many typical texts of each cluster.")
    notebook: FileName = Field(default=None, description="Run your own template notebook.")
    seed: int = Field(default=0, ge=0, lt=2**31, description="The seed of every random choice.")
    jobs: int | None = Field(default=None, ge=1, description="Cores to use. Default: all.")

    @field_validator(*_CATALOGS)
    @classmethod
    def _names_exist(cls, value: Any, info: Any) -> Any:
        kind, known = _CATALOGS[info.field_name]
        for name in [value] if isinstance(value, str) else value:
            if name not in known:
                raise unknown_name(kind, name, known)
        return value

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> "Options":
        """Validate flags, YAML or keywords. `methods` may hold scikit-learn clusterers too."""
        given = {str(name).replace("-", "_"): value for name, value in values.items() if value is not None}
        if unknown := [name for name in given if name not in cls.model_fields]:
            raise unknown_name("option", unknown[0], cls.model_fields)
        if names_a_file(given.get("known")):
            given["known_file"] = given.pop("known")
        if isinstance(given.get("known"), str) and not given["known"]:
            del given["known"]
        methods = as_list(given.get("methods"))
        given["methods"] = [method for method in methods if isinstance(method, str)]
        given["estimators"] = as_list(given.get("estimators")) + [
            m for m in methods if not isinstance(m, str)
        ]
        try:
            options = cls(**given)
        except ValidationError as error:
            raise _plain(error) from None
        options._check_together()
        return options

    @property
    def named_methods(self) -> list[str]:
        return [method for method in self.methods if method != DEFAULT_SEARCH]

    def searches_all(self, has_user_labels: bool) -> bool:
        """Whether the default search runs, beside any named method and the user's labels."""
        return DEFAULT_SEARCH in self.methods or not (self.methods or self.estimators or has_user_labels)

    def without_known(self) -> "Options":
        """With no row known. A column that gave their groups is still no feature."""
        column = [self.known] if self.known and not self.known_file else []
        return self.model_copy(update=NO_KNOWN | {"ignore": self.ignore + column})

    def smallest_cluster(self, rows: int) -> int | None:
        """`min_size` in rows, for a table of so many."""
        if self.min_size is None:
            return None
        share, is_share, _ = self.min_size.partition("%")
        return math.ceil(round(float(share) * rows / 100, 6)) if is_share else int(share)

    def _check_together(self) -> None:
        if self.weights and not any(self.weights.values()):
            raise InputError("All --weights are 0. Give at least one index a weight above 0.")
        for method in self.named_methods:
            if METHODS[method].is_supervised and self.target is None:
                raise InputError(f"The method '{method}' needs an outcome. Name its column with --target.")
        if self.choose and (self.known or self.known_file or self.known_rows):
            raise InputError("Known rows make a clustering of their own. Leave out --known or --choose.")
        if self.short_form and METRICS[self.metric].is_given:
            raise InputError("A dissimilarity matrix has no columns to pick from. Leave out --short-form.")
        if self.column_weights and METRICS[self.metric].is_given:
            raise InputError("A dissimilarity matrix has no columns to weight. Leave out --column-weights.")
        if self.short_form and self.rows != "levels":
            raise InputError(f"--rows {self.rows} needs all of a row's columns. Leave out --short-form.")
        if self.per not in (None, "none") and (self.transpose or METRICS[self.metric].is_given):
            raise InputError("A matrix or a transposed table has no lines to roll up. Leave out --per.")
        if self.text and (METRICS[self.metric].is_given or METRICS[self.metric].of_sets):
            raise InputError(
                f"The metric '{self.metric}' cannot compare texts. Leave out --metric or --text."
            )
        if METRICS[self.metric].needs_regions and self.region_distances is None:
            raise InputError(
                f"The metric '{self.metric}' needs distances between regions. Give --region-distances FILE."
            )


def names_a_file(known: Any) -> bool:
    """Whether `known` is a file's path, and not a column's name."""
    return isinstance(known, PathLike) or (isinstance(known, str) and bool(_TABLE_FILE.search(known)))


def flag(name: str) -> str:
    """The command-line spelling of an option."""
    return "--" + name.replace("_", "-")


def _plain(error: ValidationError) -> InputError:
    first = error.errors()[0]
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        return cause
    name = str(first["loc"][0])
    annotation = Options.model_fields[name].annotation
    if get_origin(annotation) is Literal:
        return unknown_name(f"{flag(name)} value", str(first["input"]), get_args(annotation))
    return InputError(f"{flag(name)} cannot be {first['input']!r}. {first['msg'].replace('Input', 'It', 1)}.")
