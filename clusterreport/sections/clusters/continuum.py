"""How the columns change along a continuum."""

from typing import Any

from clusterreport.exhibits.blocks import Chart, Heading, footnote, hint, panel, panels
from clusterreport.plotting.trends import trend_figure
from clusterreport.profiling.trends import trends_along
from clusterreport.sections.wording.values import quoted
from clusterreport.study_view import StudyView

_MOST_COLUMNS = 9


def along_the_continuum(study: StudyView) -> list[Any]:
    continuum = study.structure.continuum
    if continuum is None or (trends := trends_along(continuum, study.clusters, _MOST_COLUMNS)) is None:
        return []
    figures = [
        panel(quoted(study, name), Chart(trend_figure(trends, j), f"The mean of {name} along the continuum."))
        for j, name in enumerate(trends.columns)
    ]
    has_forks = continuum.branches.any()
    return [
        Heading("Along the continuum", 3),
        hint(
            "A row’s position runs from 0 at one end of the path to 1 at the farthest other. Each line is a "
            "column’s mean at that position, and its band is one standard deviation each way.",
            "The numbers are the branches." if has_forks else None,
        ),
        panels(figures, 3),
        footnote(
            "These are columns that change much, in the order of their peaks. The data does not say which "
            "end is the start.",
            f"labels.csv has each row’s position{' and branch' if has_forks else ''}.",
        ),
    ]
