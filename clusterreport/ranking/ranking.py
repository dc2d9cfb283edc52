"""Score the candidates, rank them under the aim, and reach the verdict."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from clusterreport.catalog.aims import AIMS, Aim
from clusterreport.catalog.indexes import INDEXES
from clusterreport.errors import InputError
from clusterreport.indexes import details
from clusterreport.indexes.clusterings import Clusterings
from clusterreport.indexes.external import agreement
from clusterreport.indexes.table import score_clusterings
from clusterreport.methods.pool import Pool
from clusterreport.options import Options
from clusterreport.progress import stage
from clusterreport.ranking import eligibility as limits
from clusterreport.ranking.calibration import calibrate
from clusterreport.ranking.overall import aim_of, sensitivity, usable_weights
from clusterreport.ranking.stability import Stability, stability
from clusterreport.ranking.structure import Level
from clusterreport.ranking.structure_input import assess_structure

MOST_FINALISTS = 4
UNSTABLE_ARI = 0.5
SAME_ARI = 0.8  # clusterings that agree more than this do not really differ


@dataclass(frozen=True)
class Verdict:
    structure: Level
    recommended: str | None
    finalists: list[str]


class Ranking:
    """Everything that is computed from a pool's candidates in order to choose among them."""

    def __init__(self, pool: Pool, options: Options):
        self.pool, self.options = pool, options
        self.aim = aim_of(options)
        self._score()
        found = limits.eligibility(pool, self._batch, options)
        self.ineligible, self.notes = found.ineligible, found.notes
        self.eligible = [name for name in pool.candidates if name not in self.ineligible]

        stage("Calibrating against random clusterings")
        labels = {name: candidate.labels for name, candidate in pool.candidates.items()}
        pooled = [name for name, c in pool.candidates.items() if c.competes]
        self.calibration = calibrate(pool.space, labels, pooled, self.eligible or pooled, options)
        self.calibrated = self.calibration.all_k

        self.stability: dict[str, Stability] = {}
        if "stability" in self.aim.weights:
            self._add_stability(list(pool.candidates))
        finalists = self._shortlist()
        # Only once: without structure, most candidates dissolve, and refitting them all would take long.
        self.dissolved = self._unstable(finalists)
        if self.dissolved:
            self.ineligible |= self.dissolved
            self.eligible = [name for name in pool.candidates if name not in self.ineligible]
            finalists = self._shortlist()
        for key in (key for key in self.aim.weights if key not in self.weights):
            self.notes.append(f"{INDEXES[key].name} is undefined for some candidates, so it counts for none.")

        stage("Testing for structure")
        self.structure = assess_structure(pool.view, options.seed)
        self.verdict = Verdict(self.structure.level, finalists[0] if finalists else None, finalists)

    def _score(self) -> None:
        stage("Scoring the candidates")
        pool, options = self.pool, self.options
        labels = {name: candidate.labels for name, candidate in pool.candidates.items()}
        truths = {name: truth.codes[pool.sample] for name, truth in pool.data.truths.items()}
        scores = score_clusterings(pool.space, labels, list(INDEXES), options, truths)
        self.scores, self.undefined = scores.table, scores.undefined
        self.scores["k"] = [candidate.k for candidate in pool.candidates.values()]
        self.scores.insert(0, "method", [candidate.method for candidate in pool.candidates.values()])
        batch = scores.batch
        if batch is None or len(batch.k) < len(labels):
            batch = Clusterings(pool.space, np.array(list(labels.values())), options)
        self._batch = batch
        for name, candidate in pool.candidates.items():
            if candidate.fitter is not None:
                self.undefined[name, "stability"] = (
                    "it is measured for finalists only, unless it has a weight"
                )

    def _add_stability(self, names: list[str]) -> None:
        if not self.stability:
            stage("Refitting on subsamples")
        for name, result in stability(self.pool, names, self.options.seed).items():
            self.stability[name] = result
            self.scores.loc[name, "stability"] = result.ari
            del self.undefined[name, "stability"]

    def values(self, aim: Aim) -> pd.DataFrame:
        """The profile indexes on the aim's scale."""
        if aim.scale == "raw":
            return self.scores
        return getattr(self.calibration, aim.scale).assign(stability=self.scores["stability"])

    def _rank(self) -> None:
        aims = AIMS | {self.aim.key: self.aim}
        weights = {key: usable_weights(aim, self.values(aim), self.eligible) for key, aim in aims.items()}
        self.by_aim = pd.DataFrame({key: self.values(aims[key])[w.index] @ w for key, w in weights.items()})
        self.weights = weights[self.aim.key]
        if self.weights.empty:
            raise InputError(
                f"No index that has a weight ({', '.join(self.aim.weights)}) is defined for all these "
                "clusterings. Give others a weight with --weights."
            )
        self.winners = {key: self._best_first(key)[0] for key in aims} if self.eligible else {}
        self.eligible = self._best_first(self.aim.key)
        self.scores["overall"] = self.by_aim[self.aim.key]
        rest = self.scores["overall"].drop(self.eligible).sort_values(ascending=False, kind="stable")
        self.scores = self.scores.loc[[*self.eligible, *rest.index]]
        self.overall = self.scores["overall"]
        for name in self.overall.index[self.overall.isna()]:
            self.undefined[name, "overall"] = (
                "an index of the aim is undefined, or a cluster is too rare to calibrate"
            )
        self.sensitivity = (
            sensitivity(self.values(self.aim).loc[self.eligible], self.weights, self.options.seed)
            if self.eligible
            else None
        )

    def _best_first(self, aim: str) -> list[str]:
        return list(
            self.by_aim.loc[self.eligible, aim].round(12).sort_values(ascending=False, kind="stable").index
        )

    def _shortlist(self) -> list[str]:
        self._rank()
        finalists = self._finalists()
        self._add_stability([name for name in finalists if name not in self.stability])
        return finalists

    def _unstable(self, finalists: list[str]) -> dict[str, str]:
        """Finalists that dissolve when refitted, with the reason; none unless another holds up."""
        agreements = self.scores.loc[finalists, "stability"]
        if not (agreements >= UNSTABLE_ARI).any():
            return {}
        return {
            name: f"refits agree with it only at {ari:.2f}"
            for name, ari in agreements[agreements < UNSTABLE_ARI].items()
        }

    def _finalists(self) -> list[str]:
        """The best, the runner-up, and then the winners under other aims, as far as they really differ."""
        labels = dict(zip(self.pool.candidates, self._batch.labels, strict=True))
        winners = {name for key, name in self.winners.items() if key != "hennig2013"}
        finalists: list[str] = []
        for names, most in [
            (self.eligible, 2),
            ([name for name in self.eligible if name in winners], MOST_FINALISTS),
            (self.eligible, MOST_FINALISTS),
        ]:
            for name in names:
                if len(finalists) < most and all(
                    agreement(labels[name], labels[f]) < SAME_ARI for f in finalists
                ):
                    finalists.append(name)
        return sorted(finalists, key=self.eligible.index)

    @property
    def rule(self) -> str:
        """How the recommendation is chosen, in three sentences."""
        measures = ", ".join(
            f"{INDEXES[key].name.lower()} ({weight:.0%})" for key, weight in self.weights.items()
        )
        calibrated = f"is first set against {self.calibration.draws:,} random clusterings of the same rows"
        filled = self.aim.scale != "raw" and self.calibration.steps_filled
        steps = "without credit for the gaps between ratings, counts or categories, " * filled
        refits = " among those not passed over for dissolving when refitted" * bool(self.dissolved)
        scale = "runs from 0 to 1" if self.aim.scale == "raw" else calibrated
        return (
            "A clustering qualifies if it has no tiny cluster and none with over "
            f"{limits.LARGEST_SHARE:.0%} of the rows (unless a small group stands well apart), and calls at "
            f"most {limits.MOST_NOISE:.0%} noise. "
            f"Those that qualify are ranked by a weighted mean of {measures}. Each measure {scale}, "
            f"{steps}and the highest mean wins{refits}."
        )

    def rows(self, name: str) -> pd.DataFrame:
        """For each row of the sample: its cluster, silhouette, border flag and nearest other cluster."""
        return details.by_row(self._batch, list(self.pool.candidates).index(name))

    def clusters(self, name: str) -> pd.DataFrame:
        """For each cluster: its sampled rows, silhouette, border share, separation, gap and diameter."""
        table = details.by_cluster(self._batch, list(self.pool.candidates).index(name))
        return table.reindex(range(self.pool.candidates[name].k))
