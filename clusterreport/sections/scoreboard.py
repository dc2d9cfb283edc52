"""Tables of candidates by indexes, which keep to Abbey's Table 2."""

from collections.abc import Sequence

from markupsafe import Markup

from clusterreport.catalog.indexes import INDEXES, Index
from clusterreport.explain.comparisons import best_candidates
from clusterreport.sections.blocks import footnote
from clusterreport.sections.tables import Cell, shaded
from clusterreport.sections.words import fixed, listing, number
from clusterreport.study import Study

# The calibrated score at which a cell is shaded fully.
_FULL_SHADE = 3.5
CENTROID_NOTE = "† Favours round clusters, and so centroid methods such as k-means."


def score_rows(
    study: Study, names: Sequence[str], columns: Sequence[str], *, shade: bool = False
) -> list[list[Cell]]:
    """Raw values. The best of the listed contenders is marked where the index may name one."""
    contenders = study.scores.loc[[name for name in names if name in study.explanation.contenders]]
    cells = []
    for column in columns:
        index, best = _index(column), best_candidates(contenders, column)
        values = study.scores.loc[names, column]
        sizes = values.abs()[values.abs() < float("inf")]
        largest, large = sizes.max(), sizes.quantile(0.95)  # a stray value must not cost the rest decimals
        decimals = 0 if large >= 1000 else 1 if large >= 100 else 3 if shade and largest < 0.3 else 2
        is_extreme = index.has_units and not 1 <= largest < 1e6
        texts = [number(value) if is_extreme else fixed(value, decimals) for value in values]
        shown = dict(zip(names, texts, strict=True))
        best_texts = {shown[name] for name in best}  # values that look equal are marked alike
        tied = [name for name in contenders.index if shown[name] in best_texts]
        is_rare = len(tied) <= max(1, len(contenders) / 2)
        marks = ["best" if is_rare and name in tied else "" for name in names]
        if shade:
            z = study.ranking.calibrated.reindex(index=names, columns=[column])[column] / _FULL_SHADE
            cells.append(list(map(shaded, texts, z, marks)))
        else:
            cells.append(list(map(Cell, texts, marks)))
    return [list(row) for row in zip(*cells, strict=True)]


def score_notes(columns: Sequence[str], *more: str | None) -> Markup | None:
    """The small print that these indexes need."""
    indexes = [_index(column) for column in columns]
    lower = [index.name for index in indexes if not index.higher_is_better]
    tied_to_k = [index.name for index in indexes if not index.across_k]
    return footnote(
        "Bold marks the best value listed, unless most share it.",
        f"Lower is better for: {listing(lower)}." if lower else None,
        f"No best is marked across different numbers of clusters for: {listing(tied_to_k, 10)}."
        if tied_to_k
        else None,
        CENTROID_NOTE if not all(index.across_methods for index in indexes) else None,
        "RWI and VIN are reconstructions, since the paper’s formulas were not available; read them beside VI."
        if any(index.needs == "graph" for index in indexes)
        else None,
        more,
    )


def _index(column: str) -> Index:
    return INDEXES[column.partition(":")[0]]
