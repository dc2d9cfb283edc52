"""Other ways of seeing a table, in which groups may show that the prepared columns hide."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from clusterreport.geometry.view import View
from clusterreport.methods.feature_selection import informative_columns
from clusterreport.methods.fit import Task
from clusterreport.methods.sphering import local_axes, on_local_axes
from clusterreport.phrases import counted

_LEAST_IRRELEVANT = 0.1  # of the variance; less does not hide groups
_LEAST_RESCALING = 0.04  # the spread of the columns' log factors; less would only repeat the prepared view


@dataclass(frozen=True, kw_only=True)
class ViewTask(Task):
    """A task on the sample of a view."""

    view: View


def task_on(view: View, ks: list[int], seed: int, rows: np.ndarray | None = None) -> ViewTask:
    """On the view's sample, or on these `rows` of it."""
    data, space, preparation = view.data, view.space, view.preparation
    if rows is not None:
        space = space.subset(rows)
        space.steps = view.space.steps  # those of the columns, whichever rows are drawn
    positions = view.sample if rows is None else view.sample[rows]
    is_numeric = view.is_numeric
    variables = [] if space.uses_mds or is_numeric.all() else _blocks(preparation.feature_variables)
    categories = tuple(each for each in variables if not is_numeric[each[0]])
    target = None if data.target is None else data.target.iloc[positions]
    weights = None if data.weights is None else data.weights[positions]
    has_factors = preparation.has_weights and preparation.projection is None and not space.uses_mds
    factors = preparation.by_feature(preparation.factor_of) if has_factors else None
    return ViewTask("", space, ks, seed, target, None, weights, categories, factors, view=view)


def _blocks(owners: list[str]) -> list[np.ndarray]:
    """The positions of each owner's features."""
    codes = pd.factorize(np.array(owners))[0]
    positions, starts = np.arange(len(codes)), np.flatnonzero(np.diff(codes)) + 1
    return [positions[start:end] for start, end in pairwise([0, *starts.tolist(), len(codes)])]


def other_views(prepared: ViewTask) -> dict[str, ViewTask]:
    """A task for each view that applies, under the name by which the catalog's methods ask for it."""
    if prepared.space.uses_mds:
        return {}
    tasks = {}
    if view := _selected(prepared.view):
        tasks["selected"] = task_on(view, prepared.ks, prepared.seed)
    main = tasks.get("selected", prepared)
    if prepared.view.is_mostly_embedding:  # sphering would part a topic into its phrasings
        return tasks
    if main.space.axes.shape[1] > 2:
        preparation = replace(main.view.preparation, projection=main.once(local_axes))
        view = replace(main.view, key="components", title="principal components", preparation=preparation)
        tasks["components"] = replace(on_local_axes(main), view=view)
    if view := _rescaled(main.view):
        tasks["rescaled"] = task_on(view, prepared.ks, prepared.seed)
    if view := _shapes(main.view):
        tasks["shape"] = task_on(view, prepared.ks, prepared.seed)
    return tasks


def _selected(view: View) -> View | None:
    encoders = view.preparation.encoders
    blocks, variables = _blocks(view.preparation.feature_columns), _blocks(view.preparation.feature_variables)
    is_informative = informative_columns(view.space.features, variables)
    by_feature = np.repeat(is_informative, [len(each) for each in variables])
    kept = np.array([by_feature[block].any() for block in blocks])
    kept |= np.array([each.weight > 1 for each in encoders])  # as its copies would depend on each other
    if kept.all():
        return None
    centred = view.space.centred
    variances = np.add.reduceat(np.einsum("ij,ij->j", centred, centred), [block[0] for block in blocks])
    if variances[~kept].sum() <= _LEAST_IRRELEVANT * variances.sum():
        return None
    preparation = replace(view.preparation, encoders=[encoders[column] for column in np.flatnonzero(kept)])
    title = f"the {counted(int(kept.sum()), 'column')} that can carry groups"
    return replace(view, key="selected", title=title, preparation=preparation)


def _rescaled(view: View) -> View | None:
    """Unscaled where the columns share a unit. Otherwise by range, which favours a column with two peaks."""
    preparation, features = view.preparation, view.space.features
    weights = preparation.by_feature(preparation.factor_of)
    ranges = np.ptp(features, axis=0) / weights
    numeric = preparation.by_feature(lambda each: each.is_rescalable) & (ranges > 0)
    if preparation.scale != "auto" or numeric.sum() < 2:
        return None
    as_given = replace(preparation, encoders=[each.rescaled(None) for each in preparation.encoders])
    other = replace(view, key="unscaled", title="unscaled columns", preparation=as_given)
    if preparation.is_private or not (numeric.all() and _share_a_unit(other.space.features / weights)):
        # Rounded, so that a stored factor tells nothing about the extreme rows.
        factors = np.exp(np.log(np.where(numeric, ranges / np.median(ranges[numeric]), 1)).round(1))
        blocks = zip(preparation.encoders, _blocks(preparation.feature_columns), strict=True)
        ranged = replace(preparation, encoders=[each.rescaled(factors[at].tolist()) for each, at in blocks])
        other = replace(view, key="ranged", title="columns scaled by their range", preparation=ranged)
    changes = np.log(other.space.features[:, numeric].std(axis=0) / features[:, numeric].std(axis=0))
    return other if changes.std() > _LEAST_RESCALING else None


def _shapes(view: View) -> View | None:
    preparation, variables = view.preparation, view.data.variables
    encoders = [each.shape_only(variables[each.name], preparation.settings) for each in preparation.encoders]
    if encoders == preparation.encoders:
        return None
    title = "the curves’ shapes, apart from their levels"
    return replace(view, key="shape", title=title, preparation=replace(preparation, encoders=encoders))


def _share_a_unit(values: np.ndarray) -> bool:
    """Pixels, spectra and coordinates have ranges of one size; lengths beside weights and prices do not."""
    ranges = np.ptp(values, axis=0)
    return bool(ranges.max() <= (6 if len(ranges) <= 3 else 3) * np.quantile(ranges, 0.25))
