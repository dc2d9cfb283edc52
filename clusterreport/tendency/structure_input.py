"""Hand a table's features to the test for structure, with one row for each case."""

from collections import defaultdict

import numpy as np

from clusterreport.catalog.metrics import METRICS
from clusterreport.geometry.view import View
from clusterreport.phrases import counted
from clusterreport.preparation.preparation import Preparation
from clusterreport.tendency.structure import FEWEST_CASES, Structure, structure_of
from clusterreport.values.variables import select, values_per_row

_FEWEST_ORDERS = 3
_FULL = 0.75  # of a row's columns, and of the rows


def assess_structure(view: View, cases: np.ndarray, seed: int) -> Structure:
    """The verdict on the rows at `cases`, taken in that order. No candidate plays a part."""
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
