"""Hand a table's features to the test for structure, with one row for each case."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from clusterreport.catalog.metrics import METRICS
from clusterreport.geometry.outlier_groups import filled
from clusterreport.geometry.random import generator, random_rows
from clusterreport.geometry.steps import discrete_columns, jitter
from clusterreport.geometry.view import View
from clusterreport.phrases import counted
from clusterreport.preparation.preparation import Preparation
from clusterreport.tendency.borders import Borders
from clusterreport.tendency.continuum import Continuum, even_curve
from clusterreport.tendency.gaps import GAP, SMALL_GROUP
from clusterreport.tendency.null_tests import ISOLATION
from clusterreport.tendency.structure import FEWEST_CASES, Structure, structure_of
from clusterreport.values.variables import select, values_per_row

_FEWEST_ORDERS = 3
_FULL = 0.75  # of a row's columns, and of the rows
_CURVE_ROWS = 3000
_ROWS_TO_CROSS_A_GAP = 100  # with fewer, nothing shows whether a turn of the curve is empty
_BEYOND_A_CURVE = 6.0  # the z of separate dense regions; chance gaps in a thin curve give less


def assess_structure(view: View, cases: np.ndarray, seed: int) -> Structure:
    """The verdict on the rows at `cases`, taken in that order. No candidate plays a part."""
    structure = _of_regulars(view, cases, seed)
    is_apart = any(
        (test.name == SMALL_GROUP and test.level == "clear")
        or (test.name == GAP and test.level == "clear" and len(cases) < _ROWS_TO_CROSS_A_GAP)
        or (test.name == ISOLATION and test.z >= _BEYOND_A_CURVE)
        for test in structure.tests
    )
    if is_apart or not structure.tests or (continuum := _continuum(view, cases, seed)) is None:
        return structure
    path = "a path that branches" if continuum.branches.any() else "one curved path"
    reason = f"The rows lie along {path}, and nowhere do they thin out much."
    return replace(structure, level="none", reason=reason, continuum=continuum)


def borders_in(view: View, seed: int) -> Borders:
    """On the sample's cases. As in the test of the data, steps make no valleys, and few categories none."""
    space, preparation, entities = view.space, view.preparation, view.data.entities
    rows = np.arange(space.n)
    if entities is not None and preparation.is_numeric.any():
        rows = np.sort(np.unique(entities[view.sample], return_index=True)[1])
    if not METRICS[preparation.metric].by_column:
        return Borders(space.coordinates[rows], rows, seed)
    judged = preparation.is_numeric | _categories_prevail(preparation)
    return Borders(_without_steps(filled(space.features[np.ix_(rows, judged)]), seed), rows, seed)


def _continuum(view: View, cases: np.ndarray, seed: int) -> Continuum | None:
    if not METRICS[view.preparation.metric].by_column:
        points = view.space.coordinates
        if (curve := even_curve(points[np.isin(view.sample, cases)], seed)) is None:
            return None
        nearest = view.nearest_sampled if view.is_sampled else np.argsort(view.sample)
        return curve.continuum(points[nearest])
    if _categories_prevail(view.preparation):
        return None
    features, is_numeric, _ = _flattened(view.preparation, view.features)
    rows = cases[random_rows(len(cases), _CURVE_ROWS, seed)]
    curve = even_curve(_without_steps(filled(features[np.ix_(rows, is_numeric)]), seed), seed)
    return curve.continuum(filled(features[:, is_numeric])) if curve else None


def _categories_prevail(preparation: Preparation) -> bool:
    is_numeric = preparation.is_numeric
    return len(set(np.array(preparation.feature_variables)[~is_numeric])) > is_numeric.sum()


def _without_steps(points: np.ndarray, seed: int) -> np.ndarray:
    """It writes to `points`."""
    rng = generator(seed)
    for j in np.flatnonzero(discrete_columns(points)):
        points[:, j] = jitter(points[:, j], rng)
    return points


def _of_regulars(view: View, cases: np.ndarray, seed: int) -> Structure:
    roll_up, values = view.data.preparation.roll_up, view.data.values
    counts = [name for name in (roll_up.counts if roll_up else []) if name in values]
    if not counts or not METRICS[view.preparation.metric].by_column:
        return _assess(view, cases, seed)
    # One order makes recency equal tenure and every share 0 or 100, which would pass for groups.
    regulars = cases[values[counts[0]].to_numpy()[cases] >= _FEWEST_ORDERS]
    who = f"{_FEWEST_ORDERS} or more {counts[0].lower()}"
    if len(regulars) < FEWEST_CASES <= len(cases):
        return Structure(
            "none", f"Too few cases have {who} to tell groups from chance.", [], len(regulars), 0
        )
    structure = _assess(view, regulars if len(regulars) >= FEWEST_CASES else cases, seed)
    if FEWEST_CASES <= len(regulars) < len(cases):
        structure.reason += f" Only cases with {who} were tested."
    return structure


def _assess(view: View, cases: np.ndarray, seed: int) -> Structure:
    data, preparation = view.data, view.preparation
    entities = data.entities
    if entities is not None and len(cases) < FEWEST_CASES:
        if preparation.is_numeric.any():
            count = counted(len(cases), "case")
            reason = f"The rows repeat only {count}, too few to tell groups from chance."
            return Structure("none", reason, [], len(cases), 0)
        # A few patterns of categories are classes, and their counts are the evidence.
        entities, cases = None, view.sample
    if not METRICS[preparation.metric].by_column:
        points = view.space.coordinates
        if entities is not None:
            points = points[np.sort(np.unique(entities[view.sample], return_index=True)[1])]
        return structure_of(points, np.ones(points.shape[1], dtype=bool), None, seed)
    return structure_of(*_flattened(preparation, view.features[_fullest(view, cases)]), seed)


def _flattened(preparation: Preparation, features: np.ndarray) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The columns to test, which of them are numbers, and the variable of each."""
    ends = np.cumsum([len(each.feature_names) for each in preparation.encoders])
    earlier: dict[str, list[np.ndarray]] = defaultdict(list)
    blocks, is_numeric, names, is_changed = [], [], [], False
    for encoder, block in zip(preparation.encoders, np.hsplit(features, ends[:-1]), strict=True):
        flat = encoder.flattened(block, earlier[encoder.tag])
        earlier[encoder.tag].append(block)
        blocks.append(flat)
        is_numeric += [encoder.is_numeric] * flat.shape[1]
        names += encoder.feature_variables if flat is block else [encoder.name] * flat.shape[1]
        is_changed |= flat is not block
    return np.hstack(blocks) if is_changed else features, np.array(is_numeric), names


def _fullest(view: View, cases: np.ndarray) -> np.ndarray:
    """Without the few rows that have many gaps: once filled, they lie in the valleys between groups."""
    variables = view.data.variables.values()
    is_full = values_per_row(select(each, cases) for each in variables) >= _FULL * len(variables)
    are_enough = is_full.mean() >= _FULL and is_full.sum() >= FEWEST_CASES
    return cases[is_full] if are_enough else cases
