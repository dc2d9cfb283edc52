"""The clustering that follows an earlier wave: its clusters, redrawn where the rows have changed."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from clusterreport.analysis import Analysis
from clusterreport.assigning.portable import chosen_rows
from clusterreport.assigning.stand_in import fit_stand_in
from clusterreport.geometry.view import View
from clusterreport.indexes.external import contingency
from clusterreport.methods.assignment_rules import NearestRow, Rule
from clusterreport.methods.lloyd import Lloyd, cluster_means
from clusterreport.methods.pool import Candidate
from clusterreport.options import Options
from clusterreport.selection.choice import Choice
from clusterreport.selection.derived import DerivedEvidence
from clusterreport.selection.evidence import Evidence
from clusterreport.selection.stability import refit_on
from clusterreport.steering.known_rows import KnownRows, known_step
from clusterreport.steering.step import Step, derive
from clusterreport.values.labeling import NOISE
from clusterreport.waves.earlier import Earlier
from clusterreport.waves.lineage import best_overlaps
from clusterreport.waves.numbering import renumbered
from clusterreport.waves.redrawing import redraw
from clusterreport.waves.summary import slots

_SAME_CLUSTER = 0.95  # in Jaccard overlap
_GOOD_RULE = 0.95


@dataclass(frozen=True, eq=False)
class Followed:
    candidate: Candidate | None  # None if the earlier clusters are not kept
    step: Step | None = None  # if the search has no such candidate
    strained: list[int] = field(default_factory=list)  # earlier clusters that stay although they have changed
    has_other_k: bool = False  # than those that were asked for


def followed(analysis: Analysis, options: Options, choice: Choice) -> Followed | None:
    """None without an earlier wave, and where the analyst has settled the clusters in another way."""
    if analysis.earlier is None or analysis.earlier.rule_error is None or not analysis.evidence.pool.fits:
        return None
    if options.choose or known_step(analysis, options):
        return None
    key = ("followed", *choice.overall.index, choice.recommended)
    return analysis.once(key, partial(_follow, analysis.evidence, choice, analysis.earlier))


def as_earlier(step: KnownRows, earlier: Earlier) -> Step:
    """The known rows' clustering in the earlier order and styles. Unnamed groups take earlier numbers."""
    return Step(DerivedEvidence.of(step.evidence.base, renumbered(step.candidate, earlier, step.known.k)))


def _follow(evidence: Evidence, choice: Choice, earlier: Earlier) -> Followed:
    pool = evidence.pool
    rivals = [pool.candidates[name] for name in choice.overall.index if pool.candidates[name].competes]
    best = rivals[0]
    redrawn = redraw(earlier, best, evidence.structure.level if choice.recommended else "none")
    if redrawn is None:
        return Followed(None)
    places = slots(earlier.codes[pool.data.rows], earlier.k)
    labels = redrawn.codes[places[pool.sample], slots(best.labels, best.k)]
    k = int(labels.max()) + 1
    if k < 2 or k not in (evidence.options.k or [k]):
        return Followed(None, has_other_k=k >= 2)
    overlaps = {each: best_overlaps(labels, each.labels) for each in rivals}
    # A candidate of the search has a method and a rule of its own, so one that is as good as the same wins.
    least = 1.0 if earlier.is_same_data else _SAME_CLUSTER - 2 * (earlier.rule_error or 0)
    if twins := [each for each in rivals if each.k == k and overlaps[each].min() >= least]:
        twin = best if best in twins else max(twins, key=lambda each: overlaps[each].min())
        return Followed(twin, None, redrawn.strained)
    nearest = max(rivals, key=lambda each: overlaps[each].mean())
    codes = redrawn.codes[places, slots(best.codes, best.k)]
    found = derive(
        evidence,
        name="wave",
        source="Earlier wave",
        view=nearest.view,
        codes=codes,
        cluster_names=("",) * k,
        refit=partial(_refit, nearest, labels) if nearest.can_refit else None,
    )
    candidate = renumbered(found.candidate, earlier)
    candidate = replace(candidate, rule=_rule(candidate.view, candidate.codes, evidence.options.seed))
    return Followed(candidate, Step(DerivedEvidence.of(evidence, candidate)), redrawn.strained)


def _rule(view: View, codes: np.ndarray, seed: int) -> Rule:
    """Smooth borders where they will do, since those of the nearest row would fray from wave to wave."""
    disclosure = view.preparation.disclosure
    if view.space.uses_mds or (codes == NOISE).any() or disclosure.is_few(np.bincount(codes)).any():
        return NearestRow()
    rows = chosen_rows(codes, seed, disclosure)
    features = view.data.encode(view.preparation, rows)
    rule = fit_stand_in(features, codes[rows], disclosure)
    return rule if (rule.assign(features) == codes[rows]).mean() >= _GOOD_RULE else NearestRow()


def _refit(nearest: Candidate, labels: np.ndarray, rows: np.ndarray, seed: int) -> np.ndarray:
    """The search's nearest candidate is refitted, and its clusters are merged and split to give these.

    One of them that holds most rows of several is divided by k-means, which starts from their centres.
    """
    refitted, own, points = refit_on(nearest, rows, seed), labels[rows], nearest.view.space.coordinates[rows]
    found, shared = np.full(len(rows), NOISE), contingency(refitted, own)
    for code in np.flatnonzero(shared.any(axis=1)):
        inside, held = refitted == code, np.flatnonzero(shared[code] > shared.sum(axis=0) / 2)
        if len(held) < 2:
            found[inside] = shared[code].argmax()
        else:
            starts = inside & np.isin(own, held)
            found[inside] = held[Lloyd(points[inside]).run(cluster_means(points[starts], own[starts])).labels]
    return found
