"""What is known about a pool's candidates, whatever the aim."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd

from clusterreport.catalog.aims import Aim
from clusterreport.catalog.indexes import INDEXES
from clusterreport.catalog.limits import MAX_K
from clusterreport.geometry.cached import cached
from clusterreport.geometry.threads import computing, thread_map
from clusterreport.indexes import details
from clusterreport.indexes.clusterings import Clusterings, attach_noise
from clusterreport.indexes.external import adjusted_rand
from clusterreport.indexes.table import Scores, score_clusterings
from clusterreport.methods.pool import Pool
from clusterreport.methods.slices import between_squares
from clusterreport.options import Options
from clusterreport.preparation.dataset import Dataset
from clusterreport.progress import stage
from clusterreport.selection import policy
from clusterreport.selection.calibration import Calibration, calibrate
from clusterreport.selection.eligibility import Eligibility, eligibility
from clusterreport.selection.fitting import fit_candidates
from clusterreport.selection.learned.candidate_set import without_noise
from clusterreport.selection.learned.expected_ari import ExpectedARI, RatedPartitions
from clusterreport.selection.learned.network import Network, trained_network
from clusterreport.selection.match import Confidence, Match, confidence_of, match_model
from clusterreport.selection.stability import Stability, stability
from clusterreport.tendency.remainders import remainders_of
from clusterreport.tendency.structure import Structure
from clusterreport.tendency.structure_input import borders_in
from clusterreport.values.labeling import Labeling


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each part is computed when it is first asked for, and kept. No answer depends on an earlier question.

    Every choice among the same candidates shares one `Evidence`, so never write to what it returns.
    """

    pool: Pool
    structure: Structure
    expected_ari: ExpectedARI | None  # None for a table that is too small to rate
    partitions: RatedPartitions | None  # likewise
    outlier_groups: np.ndarray  # for each sampled row, its small outlier group or -1
    options: Options
    _refitted: dict[str, Stability] = field(default_factory=dict, init=False, repr=False)
    _structures: dict[str, Structure] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def fit(cls, data: Dataset, options: Options, network: Network | None = None) -> "Evidence":
        """Fit and rate the candidates. A benchmark passes a `network` that has not seen this table."""
        with computing(options.jobs):
            return cls(*fit_candidates(data, options, network or trained_network()), options)

    @cached
    def _attached(self) -> dict[str, np.ndarray]:
        """Each candidate's codes, with noise in the nearest cluster."""
        return {name: without_noise(self.pool.space, codes) for name, codes in self._labels.items()}

    @property
    def _labels(self) -> dict[str, np.ndarray]:
        """Of the candidates that are measured here."""
        return {name: candidate.labels for name, candidate in self.pool.candidates.items()}

    @cached
    def _scored(self) -> Scores:
        stage("Scoring the candidates")
        return self._score()

    def _score(self, largest_k: int | None = None) -> Scores:
        pool, keys = self.pool, list(INDEXES)
        truths = {name: truth.codes[pool.sample] for name, truth in pool.data.truths.items()}
        with computing(self.options.jobs):
            return score_clusterings(
                pool.space, self._labels, keys, self.options, truths, largest_k=largest_k
            )

    @cached
    def scores(self) -> pd.DataFrame:
        """`method`, `k` and every index but stability, in the pool's order."""
        candidates = self.pool.candidates.values()
        table = self._scored.table.assign(k=[candidate.k for candidate in candidates])
        table.insert(0, "method", [candidate.method for candidate in candidates])
        return table

    @property
    def undefined(self) -> dict[tuple[str, str], str]:
        """The reason for each NaN in `scores`, by (candidate, key)."""
        return self._scored.undefined

    @cached
    def batch(self) -> Clusterings:
        """All candidates in the pool's order, with noise attached and with what their indexes share."""
        batch = self._scored.batch
        if batch is not None and len(batch.k) == len(self._labels):
            return batch
        with computing(self.options.jobs):
            return Clusterings(self.pool.space, np.array(list(self._labels.values())), self.options)

    @cached
    def eligibility(self) -> Eligibility:
        with computing(self.options.jobs):
            return eligibility(self.pool, self.outlier_groups, self.options)

    @property
    def eligible(self) -> list[str]:
        """In the pool's order. A choice may yet pass some over for dissolving when refitted."""
        return [name for name in self.pool.candidates if name not in self.eligibility.faults]

    @cached
    def calibration(self) -> Calibration:
        pooled = [name for name, candidate in self.pool.candidates.items() if candidate.competes]
        covered = self.eligible or pooled
        stage("Calibrating against random clusterings")
        with computing(self.options.jobs):
            return calibrate(self.pool.space, self._labels, pooled, covered, self.options)

    @cached
    def explained(self) -> pd.DataFrame:
        """The share of each clustered column's variance that lies between each candidate's clusters."""
        return self._explained(list(self.pool.candidates))

    def _explained(self, names: list[str]) -> pd.DataFrame:
        space, preparation = self.pool.space, self.pool.view.preparation
        columns = range(space.centred.shape[1]) if space.uses_mds else preparation.feature_columns
        with computing(self.options.jobs):
            between = thread_map(partial(between_squares, space), [self._attached[name] for name in names])
        sums = pd.DataFrame(np.column_stack([np.square(space.deviations).sum(axis=0), *between]), columns)
        sums = sums.groupby(level=0).sum()
        return (sums.iloc[:, 1:].T / sums[0]).dropna(axis=1).set_axis(names)

    def restates_categories(self, name: str) -> bool:
        """Whether one categorical column gives nearly the same clusters by itself."""
        categories = [each for each in self.pool.data.variables.values() if isinstance(each, Labeling)]
        levels = (each.codes[self.pool.sample].clip(0) for each in categories if len(each.names) <= MAX_K)
        is_restated = (adjusted_rand(self._attached[name], codes) >= policy.RESTATES for codes in levels)
        return len(self.pool.data.variables) > 1 and any(is_restated)

    def structure_for(self, name: str) -> Structure:
        """The verdict on this candidate: clear only if the data's is, and chance gives no border."""
        if self.structure.level != "clear":
            return self.structure
        if name not in self._structures:
            with computing(self.options.jobs):
                by_chance = self._chance_borders(name)
            is_clear = not by_chance
            self._structures[name] = replace(
                self.structure, level="clear" if is_clear else "weak", chance_borders=by_chance
            )
        return self._structures[name]

    def _chance_borders(self, name: str) -> list[tuple[int, int]]:
        """A border counts if it shows in the view that judges, or in the columns that the candidate used."""
        candidate, seed = self.pool.candidates[name], self.options.seed
        codes = attach_noise(candidate.view.space, candidate.labels)
        pairs = borders_in(self.pool.view, seed).by_chance(codes)
        if pairs and candidate.view.key not in (self.pool.view.key, "components"):
            own = borders_in(candidate.view, seed).by_chance(codes)
            pairs = [pair for pair in pairs if pair in own]
        if pairs and candidate.k > 2:  # a remainder is called so, and is claimed to be no group
            is_remainder = remainders_of(candidate, self.pool.view)
            pairs = [pair for pair in pairs if not is_remainder[list(pair)].any()]
        return pairs

    def with_split_inside(self, name: str) -> list[int]:
        """The codes of this candidate's clusters that have a deep valley inside."""
        candidate = self.pool.candidates[name]
        rivals = [] if self.expected_ari is None else self.expected_ari.likeliest(policy.MOST_FINALISTS)
        with computing(self.options.jobs):
            return borders_in(self.pool.view, self.options.seed).with_split_inside(candidate.labels, rivals)

    def match(self, name: str | None) -> Match | None:
        """Of this candidate with real classes. None for a table that is too small to rate."""
        if name is None or self.expected_ari is None:
            return None
        return match_model().match(self.expected_ari.scores[name], self.structure.level)

    def confidence(self, name: str | None) -> Confidence:
        """That this candidate comes near to real groups."""
        return confidence_of(self.match(name), self.structure_for(name).level) if name else "low"

    def stability(self, names: Iterable[str]) -> dict[str, Stability]:
        """For those of `names` that have a method. Ask for several at once: they share refits."""
        names = [name for name in names if self.pool.candidates[name].can_refit]
        if new := [name for name in names if name not in self._refitted]:
            stage("Refitting on subsamples")
            with computing(self.options.jobs):
                self._refitted.update(stability(self.pool, new, self.options.seed))
        return {name: self._refitted[name] for name in names}

    def refit_agreements(self, names: Iterable[str]) -> pd.Series:
        """The stability index of those of `names` that have a method."""
        return pd.Series({name: each.ari for name, each in self.stability(names).items()}, dtype=float)

    def values(self, aim: Aim) -> pd.DataFrame:
        """The profile indexes on the aim's scale, with stability only if the aim weighs it."""
        table = self.scores if aim.scale == "raw" else getattr(self.calibration, aim.scale)
        refitted = list(self.pool.candidates) if "stability" in aim.weights else []
        return table.assign(stability=self.refit_agreements(refitted))

    def agreement(self, a: str, b: str) -> float:
        """The ARI of two candidates on the sample, with noise attached to the nearest cluster."""
        return adjusted_rand(self._attached[a], self._attached[b])

    def by_row(self, name: str) -> pd.DataFrame:
        """In the sample's order: each row's code, silhouette, border flag and nearest other cluster."""
        with computing(self.options.jobs):
            return details.by_row(*self._in_batch(name))

    def by_cluster(self, name: str) -> pd.DataFrame:
        """By code: each cluster's sampled rows, silhouette, border share, separation, gap and diameter."""
        with computing(self.options.jobs):
            table = details.by_cluster(*self._in_batch(name))
        return table.reindex(range(self.pool.candidates[name].k))

    def _in_batch(self, name: str) -> tuple[Clusterings, int]:
        return self.batch, list(self._labels).index(name)
