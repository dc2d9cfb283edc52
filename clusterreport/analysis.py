"""The part of a study that no aim, choice or name changes."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from clusterreport.assigning.summary import Summary
from clusterreport.cases.reading import Cases, read_cases
from clusterreport.errors import InputError
from clusterreport.files import hash_file, parts
from clusterreport.geometry.cached import cached
from clusterreport.geometry.threads import computing
from clusterreport.methods.pool import Candidate
from clusterreport.options import Options
from clusterreport.predict import Prediction, predict
from clusterreport.preparation.dataset import Dataset, from_cases
from clusterreport.profiling.projections import Projections
from clusterreport.progress import stage
from clusterreport.reading.table import Table, read_table
from clusterreport.selection.evidence import Evidence
from clusterreport.selection.sole import sole_candidate
from clusterreport.waves.earlier import Earlier
from clusterreport.waves.numbering import renumbered_pool

Result = TypeVar("Result")
_SIDE_FILES = ("labels_file", "known_file", "region_distances")


@dataclass(frozen=True, eq=False)
class Analysis:
    """All studies that are chosen from one analysis share this, so nothing in it is computed twice."""

    source: Any  # an absolute path, or the data itself
    side_files: dict[str, tuple[Path, str]]  # by option: the absolute path and the hash
    index: pd.Index  # of the input rows: a DataFrame's own, or their positions
    data: Dataset
    options: Options  # as they apply to the cases
    source_options: Options  # as they were given, which may name the columns of a log
    table: Table | None  # kept only to predict a target
    earlier: Earlier | None = None  # the wave of `like`
    _kept: dict[Hashable, Any] = field(default_factory=dict)

    @classmethod
    def fit(
        cls, source: Any, options: Options, read_earlier: Callable[[Dataset], Earlier] | None = None
    ) -> "Analysis":
        """Read and prepare the data. Candidates are fitted when they are first asked for."""
        if isinstance(source, Analysis):  # handed to a report's kernel, and made with the same options
            return source
        cases, data = read_and_prepare(source, options)
        table, options, source_options = cases.table, cases.options, options
        with computing(options.jobs):
            earlier = read_earlier(data) if read_earlier else None
        if isinstance(source, str | PathLike):
            source = _absolute(source)
        elif isinstance(source, pd.DataFrame):
            # Since pandas 3, copy-on-write shields it.
            source = source.copy(deep=pd.__version__.startswith("2."))
        paths = {role: _absolute(path) for role in _SIDE_FILES if (path := getattr(options, role))}
        return cls(
            source,
            {role: (path, hash_file(path)) for role, path in paths.items() if parts(path)},
            pd.RangeIndex(len(table.frame)) if table.index is None else table.index,
            data,
            options,
            source_options,
            table if options.target else None,
            earlier,
        )

    @cached
    def evidence(self) -> Evidence:
        """After an earlier wave, each candidate is numbered as that was."""
        found = Evidence.fit(self.data, self.options)
        return replace(found, pool=renumbered_pool(found.pool, self.earlier)) if self.earlier else found

    @cached
    def sole_candidate(self) -> Candidate | None:
        return sole_candidate(self.data, self.options)

    @cached
    def projections(self) -> Projections:
        return Projections(self.evidence.pool, self.options)

    @cached
    def summary(self) -> Summary:
        with computing(self.options.jobs):
            return Summary.of(self.data, self.options.seed)

    def once(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """`compute()`, for the first study that needs it and all later ones. Keys and results must pickle."""
        if key not in self._kept:
            with computing(self.options.jobs):
                self._kept[key] = compute()
        return self._kept[key]

    def predict(self, like: Candidate | None) -> Prediction | None:
        """The predictive flows, among them one like this candidate. Each result is kept."""

        def compare() -> Prediction:
            assert self.table is not None
            stage("Comparing predictive flows")
            return predict(self.table, self.options, like, self.data)

        return None if self.table is None else self.once(("prediction", like), compare)

    def check_inputs(self) -> None:
        """Refuse to go on if an input is no longer what was analysed."""
        sha256, files = self.data.sha256, list(self.side_files.values())
        if isinstance(self.source, Path):
            files.append((self.source, sha256))
        elif read_table(self.source, self.options).sha256 != sha256:
            raise InputError("The data has changed since this study was made. Analyze it again.")
        for path, sha256 in files:
            if not parts(path) or hash_file(path) != sha256:
                raise InputError(
                    f"'{path}' has changed or gone since the analysis. Restore it, or analyze it again."
                )


def read_and_prepare(source: Any, options: Options) -> tuple[Cases, Dataset]:
    stage("Reading the data")
    cases = read_cases(source, options)
    with computing(cases.options.jobs):
        stage("Preparing the columns")
        return cases, from_cases(cases)


def _absolute(path: str | PathLike) -> Path:
    return Path(path).expanduser().absolute()
