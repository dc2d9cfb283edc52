"""A curve, as each cluster's mean and band."""

from typing import Any

import numpy as np

from clusterreport.columns.types.base import TypedColumn
from clusterreport.columns.types.curve import CurveEncoder
from clusterreport.exhibits.blocks import Chart, Heading, footnote, hint, panel, panels
from clusterreport.plotting.curves import curves_figure
from clusterreport.profiling import curves
from clusterreport.sections.wording.cluster_names import cluster_legend, noun
from clusterreport.study_view import StudyView

_MOST_IN_A_FIGURE, _MOST_DRAWN = 6, 18


def mean_curves(study: StudyView, column: TypedColumn) -> list[Any]:
    encoder, description, what = column.encoder, study.clusters, noun(study)
    assert isinstance(encoder, CurveEncoder)
    found = curves.mean_curves(description.profiles, column.values[description.profiled])
    shown = np.flatnonzero(~np.isnan(found.means).all(axis=1))
    drawn = np.sort(shown[np.argsort(-description.sizes[shown], kind="stable")[:_MOST_DRAWN]])
    if not len(drawn):
        return []
    span = f"{encoder.columns[0]} to {encoder.columns[-1]}"
    axis_name = encoder.axis if len(encoder.axis) > 1 else f"position ({span})"
    charts = [
        Chart(
            curves_figure(
                found, codes.tolist(), study.featured.styles, np.array(encoder.positions), axis_name
            ),
            f"Mean curve and band of {span}, by {what}.",
            is_wide=True,
        )
        for codes in np.array_split(drawn, -(-len(drawn) // _MOST_IN_A_FIGURE))
    ]
    return [
        Heading(f"Mean curves: {span}", 3),
        hint(f"Each line is a {what}’s mean, and its band is one standard deviation each way."),
        cluster_legend(study),
        panels((panel("", chart) for chart in charts), 1),
        footnote(
            "A row’s level is its mean, its" if encoder.has_levels else "A row’s",
            "peak is its highest value, and its trend is how much a fitted line rises from end to end.",
            f"Only {len(drawn)} of the {study.featured.k} {what}s are drawn."
            if len(drawn) < study.featured.k
            else None,
        ),
    ]
