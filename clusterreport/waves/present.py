"""A study's own clusters as a wave, and beside the earlier one."""

import numpy as np

from clusterreport.methods.pool import Candidate
from clusterreport.profiling.description import Description
from clusterreport.values.labeling import NOISE
from clusterreport.waves.comparison import ONE_SIDED_WEIGHTS, Comparison, Grouped, compare, count_moves
from clusterreport.waves.earlier import Earlier
from clusterreport.waves.lineage import best_overlaps
from clusterreport.waves.summary import ABSENT, Label, Sizes, Wave, columns_to_compare, means_of

_AS_RECOMMENDED = 0.9  # in Jaccard overlap


def wave_of(
    description: Description, numbers: tuple[str, ...], recommended: Candidate | None, earlier: Earlier | None
) -> Wave:
    """`numbers` are the clusters' own, under any names."""
    data, candidate, codes = description.pool.data, description.candidate, description.codes
    sizes = Sizes.of(codes, candidate.k, data.weights)
    wave = Wave.of(data.name, _labels(candidate, numbers), sizes, earlier.wave if earlier else None)
    wave.means = means_of(description, columns_to_compare(description), codes, candidate.k)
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
        means = means_of(description, wave.means or [], codes, k)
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
