"""Tables of candidates by indexes, which keep to Abbey's Table 2."""

from collections.abc import Sequence

import numpy as np

from clusterreport.catalog.indexes import index_of
from clusterreport.exhibits.blocks import Paragraph, footnote
from clusterreport.exhibits.formats import Format, Number, decimals_for
from clusterreport.exhibits.tables import Cell
from clusterreport.phrases import listing
from clusterreport.profiling.comparisons import best_candidates
from clusterreport.study_view import StudyView

# The calibrated score at which a cell is shaded fully.
_FULL_SHADE = 3.5
CENTROID_NOTE = "† Favours round clusters, and so centroid methods such as k-means."


def score_rows(
    study: StudyView, names: Sequence[str], columns: Sequence[str], *, shade: bool = False
) -> list[list[Cell]]:
    """Raw values. The best of the listed contenders is marked where the index may name one."""
    scores = study.scores.loc[list(names)]
    competes = scores.index.isin(study.contenders)
    contenders = scores[competes]
    if shade:
        calibrated = study.evidence.calibration.all_k.reindex(index=names, columns=columns) / _FULL_SHADE
    cells = []
    for column in columns:
        values = scores[column].to_numpy(dtype=float)
        form = _format(values, index_of(column).has_units, is_fine=shade)
        best = {form.write(contenders.at[name, column]) for name in best_candidates(contenders, column)}
        # Values that look equal are marked alike.
        marked = competes & [form.write(value) in best for value in values.tolist()]
        marked &= marked.sum() <= max(1, len(contenders) / 2)
        shades = calibrated[column] if shade else [None] * len(names)
        cells.append(
            [
                Cell(Number(value, form), shade=depth, emphasis="best" if is_best else "")
                for value, depth, is_best in zip(values.tolist(), shades, marked, strict=True)
            ]
        )
    return [list(row) for row in zip(*cells, strict=True)]


def _format(values: np.ndarray, has_units: bool, *, is_fine: bool) -> Format:
    """The same decimals for a whole column. If `is_fine`, small values get a third."""
    sizes = np.abs(values[np.isfinite(values)])
    if not len(sizes) or (has_units and not 1 <= sizes.max() < 1e6):
        return Format()
    large = np.quantile(sizes, 0.95)  # a stray value must not cost the rest decimals
    return Format("fixed", decimals_for(large, 3 if is_fine and sizes.max() < 0.3 else 2))


def score_notes(columns: Sequence[str], *more: str | None) -> Paragraph | None:
    """The small print that these indexes need."""
    indexes = [index_of(column) for column in columns]
    lower = [index.name for index in indexes if not index.higher_is_better]
    tied_to_k = [index.name for index in indexes if not index.across_k]
    return footnote(
        "Bold marks the best value listed, unless most share it.",
        f"Lower is better for: {listing(lower)}." if lower else None,
        f"No best is marked across different numbers of clusters for: {listing(tied_to_k, 10)}."
        if tied_to_k
        else None,
        CENTROID_NOTE if not all(index.across_methods for index in indexes) else None,
        "RWI and VIN are reconstructions, and may differ from the published indexes; read them beside VI."
        if any(index.needs == "graph" for index in indexes)
        else None,
        more,
    )
