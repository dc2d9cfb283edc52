"""The one result object."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from clusterreport.data.dataset import attach_vectors, build
from clusterreport.data.labeling import label_values
from clusterreport.data.table import Table, read_new_rows, read_table
from clusterreport.errors import InputError, unknown_name
from clusterreport.geometry.threads import computing
from clusterreport.methods.build import build_pool
from clusterreport.methods.model import Model
from clusterreport.options import Options
from clusterreport.progress import stage
from clusterreport.ranking.choice import choose
from clusterreport.ranking.evidence import Evidence
from clusterreport.ranking.overall import aim_of
from clusterreport.ranking.ranking import Ranking, Verdict

if TYPE_CHECKING:
    from clusterreport.explain import Explanation
    from clusterreport.predict import Prediction


def analyze(data: Any, **options: Any) -> "Study":
    """Cluster a file, DataFrame or array in many ways, and judge the results. Options are as in the CLI.

    `methods` may include scikit-learn clusterers; `labels`, `truth` and `target` may be vectors.
    """
    data, options = attach_vectors(data, options)
    return Study.run(data, Options.parse(options))


class Study:
    """A table, its candidate clusterings, their scores and the verdict."""

    def __init__(self, table: Table, options: Options):
        self.options = options
        self._table = table if options.target else None
        self._index = table.index
        with computing(self.options.jobs):
            stage("Preparing the columns")
            self.data = build(table, options)
            self.pool = build_pool(self.data, options)
        self.evidence = Evidence(self.pool, options)
        self.choice = choose(self.evidence, aim_of(options))
        self.ranking = Ranking(self.evidence, self.choice)
        self.verdict = Verdict(self.evidence.structure.level, self.choice.recommended, self.choice.finalists)
        self.scores: pd.DataFrame = self.ranking.scores
        self.undefined = self.ranking.undefined

    @classmethod
    def run(cls, source: Any, options: Options) -> "Study":
        stage("Reading the data")
        return cls(read_table(source, options), options)

    def labels_of(self, name: str) -> pd.Series:
        """One candidate's cluster for each input row: -1 for noise, and blank for a row that was left out."""
        if name not in self.pool.candidates:
            merged = {twin: c.name for c in self.pool.candidates.values() for twin in c.found_by}
            if name not in merged:
                raise unknown_name("candidate", name, merged)
            name = merged[name]
        with computing(self.options.jobs):
            codes = self.pool.candidates[name].codes
        names = self.pool.candidates[name].cluster_names
        return pd.Series(label_values(codes, names, self.data.rows, self.data.n_rows), self._index, name=name)

    @cached_property
    def labels(self) -> pd.DataFrame:
        """One column per candidate, best first, and one row per input row."""
        with computing(self.options.jobs):
            return pd.DataFrame({name: self.labels_of(name).array for name in self.scores.index}, self._index)

    @cached_property
    def model(self) -> Model | None:
        """The recommended clustering's rule for new rows."""
        if self.verdict.recommended is None:
            return None
        with computing(self.options.jobs):
            return Model.of(self.pool.candidates[self.verdict.recommended])

    def assign(self, new_rows: Any) -> pd.DataFrame:
        """Each new row's recommended `cluster`, and whether it is `far` from every cluster."""
        if self.model is None:
            raise InputError(
                "No clustering was recommended, so there is none to assign to. Try other options."
            )
        table = read_new_rows(new_rows, self.options, self.data.name)
        assigned = self.model.assign(table.frame)
        return assigned if table.index is None else assigned.set_axis(table.index)

    @cached_property
    def explanation(self) -> "Explanation":
        from clusterreport.explain import Description, Explanation

        ranked = [self.pool.candidates[name] for name in self.scores.index]
        best = min(ranked, key=lambda candidate: (not candidate.competes, candidate.kind == "truth"))
        return Explanation(self.ranking, Description(self.pool, best, self.options))

    @cached_property
    def prediction(self) -> "Prediction | None":
        """With a target: whether clusters help to predict it. A study of its own, on training rows only."""
        if self._table is None:
            return None
        from clusterreport.predict import predict

        stage("Comparing predictive flows")
        with computing(self.options.jobs):
            return predict(self._table, self.options)

    def __repr__(self) -> str:
        return f"<Study of {self.data.n_rows:,} rows, {len(self.scores)} candidates: {self.verdict}>"
