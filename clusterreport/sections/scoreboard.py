"""Tables of candidates by indexes, which keep to Abbey's Table 2."""

from collections.abc import Sequence

from clusterreport.catalog.indexes import index_of
from clusterreport.exhibits.blocks import Paragraph, footnote
from clusterreport.exhibits.formats import Format, Number
from clusterreport.exhibits.tables import Cell
from clusterreport.explain.comparisons import best_candidates
from clusterreport.phrases import listing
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
        index, best = index_of(column), best_candidates(contenders, column)
        values = study.scores.loc[names, column]
        sizes = values.abs()[values.abs() < float("inf")]
        largest, large = sizes.max(), sizes.quantile(0.95)  # a stray value must not cost the rest decimals
        decimals = 0 if large >= 1000 else 1 if large >= 100 else 3 if shade and largest < 0.3 else 2
        is_extreme = index.has_units and not 1 <= largest < 1e6
        form = Format() if is_extreme else Format("fixed", decimals)
        shown = {name: form.write(value) for name, value in values.items()}
        best_texts = {shown[name] for name in best}  # values that look equal are marked alike
        tied = [name for name in contenders.index if shown[name] in best_texts]
        marked = tied if len(tied) <= max(1, len(contenders) / 2) else []
        shades = {}
        if shade:
            shades = dict(
                study.evidence.calibration.all_k.reindex(index=names, columns=[column])[column] / _FULL_SHADE
            )
        cells.append(
            [
                Cell(Number(value, form), shade=shades.get(name), emphasis="best" if name in marked else "")
                for name, value in values.items()
            ]
        )
    return [list(row) for row in zip(*cells, strict=True)]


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
