"""How the most telling numeric columns spread in each cluster, one by one and in pairs."""

from typing import Any

from clusterreport.exhibits.blocks import Chart, Heading, Panels, hint, panel, panels
from clusterreport.phrases import listing
from clusterreport.plotting import columns
from clusterreport.profiling.axis_range import AxisRange
from clusterreport.sections.page_one.cluster_table import FEWEST_DRAWN, MOST_CLUSTERS_LISTED
from clusterreport.sections.pictures.scatters import on_regions
from clusterreport.sections.wording.cluster_names import noun
from clusterreport.sections.wording.values import label
from clusterreport.study_view import StudyView

_MOST_IN_TWO_ROWS = 4  # clusters


def _scales(study: StudyView, most: int) -> dict[str, AxisRange]:
    profiles = study.clusters.profiles
    can_be_drawn = profiles.k <= MOST_CLUSTERS_LISTED and len(profiles.codes) >= FEWEST_DRAWN
    return profiles.axis_ranges(most) if can_be_drawn else {}


def distributions(study: StudyView) -> list[Any]:
    scales, what = _scales(study, columns.MOST_DISTRIBUTIONS), noun(study)
    if not scales:
        return []
    profiles, names = study.clusters.profiles, study.featured.cluster_names
    # Two rows of many violins are too tall to keep on one page, so each is a figure of its own.
    per_figure = len(scales) if profiles.k <= _MOST_IN_TWO_ROWS else columns.violins_across(len(scales))
    figures = []
    for start in range(0, len(scales), per_figure):
        drawn = list(scales)[start : start + per_figure]
        alt = f"Violin plots of {listing(label(study, each) for each in drawn)}, by {what}."
        figures.append(
            panel(
                "",
                Chart(
                    columns.distributions(profiles, names, drawn, styles=study.featured.styles),
                    alt,
                    is_wide=True,
                ),
            )
        )
    return [
        Heading("Distributions", 3),
        hint(
            f"A shape is thickest where most of the {what}’s rows lie, and the dot is their median.",
            "The axes leave out the most extreme values.",
        ),
        panels(figures, 1),
    ]


def pairs(study: StudyView) -> list[Any]:
    scales, what = _scales(study, columns.MOST_PAIRED), noun(study)
    if len(scales) < 2:
        return []
    profiles, is_wide = study.clusters.profiles, len(scales) > 2
    figure = columns.pairs(profiles, study.featured.cluster_names, styles=study.featured.styles)
    chart = Chart(
        figure, f"Pair plot of {listing(label(study, each) for each in scales)}, coloured by {what}.", is_wide
    )
    return [
        Heading("Pairs of columns", 3),
        hint(
            on_regions(study),
            "Equal values are spread a little."
            if any(scale.step for scale in scales.values())
            else f"{what.capitalize()}s that overlap in each column may still part in a pair.",
        ),
        Panels([panel("", chart)], 1 if is_wide else 2, is_centred=True),
    ]
