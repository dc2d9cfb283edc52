"""A latitude and longitude, as a map of the clusters."""

from typing import Any

import numpy as np

from clusterreport.columns.types.base import TypedColumn
from clusterreport.exhibits.blocks import Chart, Heading, hint, panel, panels
from clusterreport.phrases import listing
from clusterreport.plotting.places import map_figure
from clusterreport.sections.pictures.scatters import on_regions
from clusterreport.sections.wording.cluster_names import cluster_legend, noun
from clusterreport.study_view import StudyView


def place_map(study: StudyView, column: TypedColumn) -> list[Any]:
    profiles, names = study.clusters.profiles, listing(map(study.data.label, column.encoder.columns))
    places = column.values[study.clusters.profiled][profiles.rows]
    known = ~np.isnan(places[:, 0])
    if not profiles.disclosure.allows(np.bincount(profiles.codes[known], minlength=1)).any():
        return []
    styles = np.array(study.featured.styles)[profiles.codes[known]]
    figure = map_figure(places[known], styles, profiles.weights[known], profiles.disclosure)
    return [
        Heading(f"Map: {names}", 3),
        hint(on_regions(study)),
        cluster_legend(study),
        panels([panel("", Chart(figure, f"Map of {names}, coloured by {noun(study)}.", is_wide=True))], 1),
    ]
