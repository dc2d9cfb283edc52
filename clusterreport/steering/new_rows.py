"""The rule for new rows after an edit, which gives the other clusters the same rows as before."""

from dataclasses import replace

import numpy as np

from clusterreport.assigning.portable import chosen_rows
from clusterreport.assigning.stand_in import fit_stand_in
from clusterreport.geometry.view import View
from clusterreport.methods.assignment_rules import NearestRow, Rule
from clusterreport.methods.edited_rules import Merged, Subdivided
from clusterreport.methods.model import rests_on_few_rows
from clusterreport.methods.pool import Candidate
from clusterreport.selection.evidence import Evidence


def merged_rule(parent: Candidate, recode: np.ndarray) -> Rule:
    """`recode` has the new code of each of the parent's, and then that of noise."""
    rule = _storable_rule(parent)
    if isinstance(rule, NearestRow):
        return rule
    return Merged(rule, recode, parent.labels if rule.needs_rows else None)


def split_rule(parent: Candidate, code: int, parts: np.ndarray, whole: Evidence) -> tuple[View, Rule]:
    """`parts` are the codes of that cluster's rows. The rule works in the view that is returned."""
    view = _with_all_columns(parent.view, whole.pool.view)
    width = None if view is parent.view else len(parent.view.preparation.feature_names)
    disclosure, among_parts = view.preparation.disclosure, NearestRow()
    if whole.pool.space.uses_mds or disclosure.is_few(np.bincount(parts)).any():
        return view, Subdivided(_storable_rule(parent), parent.k, code, among_parts, width)
    taken = chosen_rows(parts, whole.options.seed, disclosure)
    features = view.data.encode(view.preparation, np.flatnonzero(parent.codes == code)[taken])
    # The search scaled the columns within the cluster, and the stand-in needs to see them likewise.
    spreads = features.std(axis=0)
    is_scaled = (
        view.preparation.is_numeric & (spreads > 1e-9 * spreads.max()) & (view.preparation.scale != "none")
    )
    units = np.exp(np.log(np.where(is_scaled, spreads, 1)).round(1))  # too coarse to tell of single rows
    scaled = fit_stand_in(features / units, parts[taken], disclosure)
    axes = np.dot(np.diag(1 / units), scaled.axes)
    stand_in = replace(scaled, centre=scaled.centre * units, axes=axes)
    return view, Subdivided(_storable_rule(parent), parent.k, code, stand_in, width)


def _storable_rule(candidate: Candidate) -> Rule:
    """A tiny cluster's centre must not be stored inside another rule."""
    is_telling = rests_on_few_rows(candidate, candidate.view.preparation.disclosure)
    return NearestRow() if is_telling and not candidate.rule.needs_rows else candidate.rule


def _with_all_columns(view: View, prepared: View) -> View:
    """The view's own features, and after them what it leaves out, in which the parts may differ."""
    own = view.preparation
    names = {each.name for each in own.encoders}
    widened = replace(
        own, encoders=own.encoders + [e for e in prepared.preparation.encoders if e.name not in names]
    )
    total = len(replace(widened, projection=None).feature_names)
    if len(own.feature_names) >= total:
        return view
    if own.projection is not None:
        padded = np.pad(own.projection, [(0, total - len(own.projection)), (0, 0)])
        widened.projection = np.hstack([padded, np.eye(total)])
    return replace(view, key=prepared.key, title=prepared.title, preparation=widened)
