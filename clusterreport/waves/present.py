"""A study's own clusters as a wave, and beside the earlier one."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.disclosure.control import OTHER, Disclosure
from clusterreport.methods.pool import Candidate
from clusterreport.profiling.description import Description
from clusterreport.values.labeling import NOISE, Labeling
from clusterreport.values.variables import Variable, level_counts, select
from clusterreport.waves.comparison import ONE_SIDED_WEIGHTS, Comparison, Grouped, compare, count_moves
from clusterreport.waves.earlier import Earlier
from clusterreport.waves.lineage import best_overlaps
from clusterreport.waves.summary import ABSENT, Label, Means, Sizes, Wave, clustered_columns

_MOST_COLUMNS, _MOST_LEVELS = 200, 12
_AS_RECOMMENDED = 0.9  # in Jaccard overlap


def wave_of(
    description: Description, numbers: tuple[str, ...], recommended: Candidate | None, earlier: Earlier | None
) -> Wave:
    """`numbers` are the clusters' own, under any names."""
    data, candidate, codes = description.pool.data, description.candidate, description.codes
    sizes = Sizes.of(codes, candidate.k, data.weights)
    wave = Wave.of(data.name, _labels(candidate, numbers), sizes, earlier.wave if earlier else None)
    wave.means = _means_of(description, _columns_to_compare(description), codes, candidate.k)
    wave.weight_column = next((column.name for column in data.columns if column.role == "weight"), None)
    overlaps = best_overlaps(candidate.labels, recommended.labels) if recommended else np.zeros(candidate.k)
    wave.steered = np.flatnonzero(overlaps < _AS_RECOMMENDED).tolist()
    return wave


def compare_with(description: Description, numbers: tuple[str, ...], earlier: Earlier) -> Comparison:
    data, candidate, wave, notes = description.pool.data, description.candidate, earlier.wave, earlier.notes
    weights = data.weights if wave.weight_column else None
    if (wave.weight_column is None) != (data.weights is None) and wave.means is not None:
        wave, notes = wave.unweighted, [*notes, ONE_SIDED_WEIGHTS]

    def grouped(codes: np.ndarray, k: int) -> Grouped:
        means = _means_of(description, wave.means or [], codes, k)
        if earlier.previous is None:
            return Grouped(Sizes.of(codes, k, weights), means, None)
        now = np.full(data.n_rows, ABSENT)
        now[data.rows] = codes
        moves = count_moves(earlier.previous, earlier.k, now, k)
        moves[:-1, -1] += earlier.left
        return Grouped(Sizes.of(codes, k, weights), means, moves)

    lineage, codes = earlier.lineage(candidate), description.codes
    is_unrelated = np.append(lineage.is_unrelated, False)[codes]
    by_rule = np.where(is_unrelated, NOISE, earlier.codes[data.rows].clip(NOISE))
    found = compare(
        wave,
        _labels(candidate, numbers),
        grouped(codes, candidate.k),
        lineage.families,
        data.disclosure,
        by_earlier_rule=None if earlier.rule_error is None else grouped(by_rule, earlier.k),
    )
    return found.model_copy(update={"notes": notes})


def _labels(candidate: Candidate, numbers: tuple[str, ...]) -> list[Label]:
    clusters = zip(candidate.cluster_names, numbers, candidate.styles, strict=True)
    return [Label(name=name, number=number, style=style) for name, number, style in clusters]


def _columns_to_compare(description: Description) -> list[Means]:
    """Without figures: the outcomes, and then the columns in which the clusters differ most."""
    data, columns = description.pool.data, _columns(description)
    outcomes = [column.name for column in data.columns if column.role in ("truth", "target")]
    names = list(columns)
    if len(names) > _MOST_COLUMNS:
        names = [*outcomes, *description.profiles.strength.index]
    found = []
    for name in list(dict.fromkeys(name for name in names if name in columns))[:_MOST_COLUMNS]:
        values = columns[name]
        levels = _common_levels(values, data.disclosure) if isinstance(values, Labeling) else None
        if levels != []:
            found.append(
                Means(column=name, label=data.label(name), is_outcome=name in outcomes, levels=levels)
            )
    return found


def _means_of(description: Description, wanted: Iterable[Means], codes: np.ndarray, k: int) -> list[Means]:
    """By these codes of all clustered rows. As in the report, only outcomes use all of a large table."""
    data, columns = description.pool.data, _columns(description)
    found = []
    for each in (each for each in wanted if each.column in columns):
        rows: Any = slice(None) if each.is_outcome else description.profiled
        weights = None if data.weights is None else data.weights[rows]
        found.append(each.among(select(columns[each.column], rows), codes[rows], k, weights, data.disclosure))
    return [each for each in found if each]


def _columns(description: Description) -> dict[str, Variable]:
    data, columns = description.pool.data, {}
    for name, column in data.values.items():
        array = column.array
        is_categorical = isinstance(array, pd.Categorical)
        columns[str(name)] = (
            Labeling(array.codes, tuple(array.categories)) if is_categorical else np.asarray(array, float)
        )
    return columns | clustered_columns(data.preparation, data.variables)


def _common_levels(values: Labeling, disclosure: Disclosure) -> list[str]:
    """Of two, the second says all."""
    counts = level_counts(values)
    commonest = np.sort(np.argsort(-counts, kind="stable")[:_MOST_LEVELS])
    levels = [values.names[code] for code in commonest if disclosure.allows(counts[code])]
    levels = [level for level in levels if level != OTHER]
    return levels[1:] if len(levels) == np.count_nonzero(counts) == 2 else levels
