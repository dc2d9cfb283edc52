"""The figure of one column's mean along a continuum."""

import numpy as np
from matplotlib.figure import Figure

from clusterreport.plotting.canvas import THIRD, canvas, styled
from clusterreport.plotting.marks import number_ticks
from clusterreport.plotting.palette import INK, MUTED
from clusterreport.profiling.trends import Trends


@styled
def trend_figure(trends: Trends, column: int) -> Figure:
    """A line and a band for each branch. Colours stand for clusters, so branches go by number."""
    figure, axes = canvas(THIRD, 84, left=32, bottom=13, right=10, top=5)
    for branch in np.unique(trends.branches):
        own = trends.branches == branch
        positions, (means, low, high) = trends.positions[own], (each[own, column] for each in trends.curves)
        axes.fill_between(positions, low, high, color=(MUTED, 0.16), linewidth=0)
        axes.plot(positions, means, color=INK)
        if trends.branches.any():
            axes.annotate(f" {branch + 1}", (positions[-1], means[-1]), va="center", weight="bold")
    axes.set_xlim(0, 1)
    axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    number_ticks(axes.yaxis, *axes.get_ylim())
    axes.grid(axis="y")
    return figure
