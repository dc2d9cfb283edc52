"""Would an analysis of other rows recommend the same? Choose again among the finalists' refits."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import ndtr

from clusterreport.catalog.aims import Aim
from clusterreport.geometry.random import generator
from clusterreport.geometry.threads import computing, thread_map
from clusterreport.indexes.table import score_clusterings
from clusterreport.methods.mixture import gmm
from clusterreport.methods.slices import per_slice
from clusterreport.methods.starts import PLAIN
from clusterreport.methods.views import task_on
from clusterreport.selection import policy
from clusterreport.selection.aim_scores import AimScores, natural_scores
from clusterreport.selection.calibration import ROWS, jittered
from clusterreport.selection.choice import Choice, best_first
from clusterreport.selection.evidence import Evidence
from clusterreport.selection.learned.candidate_set import without_noise
from clusterreport.selection.learned.distinct_clusters import DistinctClusters
from clusterreport.selection.stability import Stability, compare, drawn_rows

_POSTERIORS = 40  # for each subsample
_NEGLIGIBLE = 0.02  # a chance of the other verdict that is not worth a refit


@dataclass(frozen=True, eq=False)
class _Contest:
    """Candidates among which another analysis would choose, and how likely it is to."""

    names: list[str]
    scores: AimScores
    chance: float


def stability_of_choice(evidence: Evidence, choice: Choice) -> Stability | None:
    """How well the winners on subsamples agree with the recommendation. None if that has no method."""
    candidates, seed = evidence.pool.candidates, evidence.options.seed
    if choice.recommended is None or not (recommended := candidates[choice.recommended]).can_refit:
        return None
    contests = _contests(evidence, choice)
    names = dict.fromkeys(name for contest in contests for name in contest.names)
    refitted = evidence.stability(names)
    if len(names) == 1:
        return refitted[recommended.name]

    def winners(contest: _Contest, draw: int) -> list[tuple[np.ndarray, float]]:
        rows = drawn_rows(len(recommended.labels), seed, draw)
        fits = {  # labels that have no method stay as they are
            name: refitted[name].refits[draw] if name in refitted else candidates[name].labels[rows]
            for name in contest.names
        }
        wins = _wins(evidence, choice.aim, contest.scores, fits, rows, draw)
        return [(compare(recommended, rows, fits[name]), share) for name, share in wins.items()]

    comparisons, weights = [], []
    with computing(evidence.options.jobs):
        for contest in contests:
            draws = min(len(each.refits) for each in refitted.values())
            for found in thread_map(partial(winners, contest), range(draws)):
                comparisons += [comparison for comparison, _ in found]
                weights += [contest.chance * share for _, share in found]
    return Stability.of(comparisons, weights)


def _contests(evidence: Evidence, choice: Choice) -> list[_Contest]:
    """The finalists and, where other rows may change the verdict, the winner under that other verdict."""
    scores, structure = (
        AimScores(choice.basis, choice.overall, choice.weights, stakes=choice.stakes),
        evidence.structure,
    )
    has_groups, doubt = structure.level != "none", 0.0
    is_settled = structure.level == "clear" or structure.continuum or not structure.tests
    if choice.aim.follows == "expected_ari" and not is_settled:
        margin = policy.SHRUNKEN_Z * max(test.z for test in structure.tests) - policy.STRUCTURE_Z
        doubt = float(ndtr(-margin if has_groups else margin))
    if doubt < _NEGLIGIBLE:
        return [_Contest(choice.finalists, scores, 1)]
    other = natural_scores(evidence, evidence.eligible, has_groups=not has_groups)
    rival = best_first(other.overall, evidence.eligible)[:1]
    return [_Contest(choice.finalists, scores, 1 - doubt), _Contest(rival, other, doubt)]


def _wins(
    evidence: Evidence, aim: Aim, scores: AimScores, fits: dict[str, np.ndarray], rows: np.ndarray, draw: int
) -> dict[str, float]:
    """The share of the choices that each refit wins on these rows."""
    names = [name for name, codes in fits.items() if codes.max() > 0] or list(fits)[:1]
    if len(names) == 1:
        return {names[0]: 1}
    labels, overall = {name: fits[name] for name in names}, scores.overall[names].to_numpy()[:, None]
    if scores.basis == "bic":
        overall = np.array([[-_bic(evidence, name, rows, draw)] for name in names])
    elif scores.basis == "slices":
        pool, part = evidence.pool, evidence.pool.space.subset(rows)
        before = np.array([[per_slice(pool.space, pool.candidates[name].labels)] for name in names])
        overall = overall / before * [[per_slice(part, codes)] for codes in labels.values()]
    elif scores.basis == "weights":
        overall = _weighted_mean(evidence, aim, scores, labels, rows)
    elif evidence.expected_ari:
        change = (
            _expected_ari(evidence, labels, rows, draw)
            - evidence.expected_ari.scores[names].to_numpy()[:, None]
        )
        parts = 1 + (scores.basis == "segments") + bool(scores.stakes)  # of which the score is the mean
        overall = overall + change / parts
    places = np.nan_to_num(overall, nan=-np.inf).round(9).argmax(axis=0)
    return {names[place]: float(np.mean(places == place)) for place in np.unique(places)}


def _expected_ari(
    evidence: Evidence, labels: dict[str, np.ndarray], rows: np.ndarray, draw: int
) -> np.ndarray:
    """A column for each of several posteriors that other rows might give. Rating afresh would be slow."""
    assert evidence.expected_ari is not None
    posterior, space = evidence.expected_ari.posterior, evidence.pool.space
    part = space.subset(rows) if any(codes.min() < 0 for codes in labels.values()) else space
    partitions = [without_noise(part, codes) for codes in [*labels.values(), *posterior.labels[:, rows]]]
    agreements = DistinctClusters(np.array(partitions)).agreements[: len(labels), len(labels) :]
    shifts = generator(evidence.options.seed, draw).normal(size=(len(posterior.labels), _POSTERIORS))
    odds = posterior.probabilities[:, None] * np.exp(policy.ODDS_DOUBT * shifts)
    return agreements @ (odds / odds.sum(axis=0))


def _bic(evidence: Evidence, name: str, rows: np.ndarray, draw: int) -> float:
    """Of the mixture that found this candidate, which may be named after another method."""
    pool = evidence.pool
    candidate = pool.candidates[name]
    start = candidate.settings["start"] if candidate.method == "gmm" else PLAIN
    task = task_on(pool.view, [candidate.k], evidence.options.seed + draw + 1, rows)
    settings = {"start": start, "covariance": pool.mixtures[name]["covariance"]}
    return min((fit.details["bic"] for fit in gmm(replace(task, refit_settings=settings))), default=np.nan)


def _weighted_mean(
    evidence: Evidence, aim: Aim, scores: AimScores, labels: dict[str, np.ndarray], rows: np.ndarray
) -> np.ndarray:
    """One column. The refits are measured on their own rows, and on the scale of all candidates."""
    options, keys = evidence.options, [key for key in scores.weights.index if key != "stability"]
    space, labels = (
        evidence.pool.space.subset(rows[:ROWS]),
        {name: codes[:ROWS] for name, codes in labels.items()},
    )
    if aim.scale == "raw":
        values = score_clusterings(
            space, labels, keys, options, largest_k=int(evidence.scores["k"].max())
        ).table
    else:
        reference, space = evidence.calibration.reference, jittered(space, options.seed)
        table = score_clusterings(space, labels, keys, options, largest_k=reference.largest_k).table
        values = reference.z_scores(table[keys], table["k"].to_numpy(), same_k=aim.scale == "same_k")
    values = values.assign(stability=evidence.refit_agreements(labels))
    return (values[scores.weights.index] @ scores.weights).to_numpy()[:, None]
