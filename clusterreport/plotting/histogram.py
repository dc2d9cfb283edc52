"""One column's histogram, stacked by cluster."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from clusterreport.plotting.canvas import canvas, styled
from clusterreport.plotting.marks import number_ticks, tick_text
from clusterreport.plotting.palette import colour
from clusterreport.profiling.histograms import Histogram


@styled
def stacked_histogram(histogram: Histogram, width: float) -> Figure:
    edges = histogram.edges
    # Whole steps make the bins of a log scale uneven, so area stands for rows.
    heights = histogram.counts / (np.diff(np.log(edges)) if histogram.is_log else 1)
    tops = heights.cumsum(axis=0)
    left, right = (max(9, 2.3 * len(f"{end:,.0f}")) for end in edges[[0, -1]])  # half a label at each end
    figure, axes = canvas(width, 88, left=min(left, 30), bottom=13, right=min(right, 30), top=6)
    for code, (top, own) in enumerate(zip(tops, heights, strict=True)):
        axes.stairs(top, edges, baseline=top - own, fill=True, color=colour(code), linewidth=0)
    axes.vlines(edges[1:-1], 0, np.minimum(tops[-1, 1:], tops[-1, :-1]), color="white", linewidth=0.4)
    if histogram.is_log:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if edges[-1] < 100 * edges[0] else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter(lambda value, _: tick_text(value, edges[-1]))
    else:
        number_ticks(axes.xaxis, edges[0], edges[-1], is_whole=bool(np.all(edges % 1 == 0.5)))
    axes.set(xlim=(edges[0], edges[-1]), ylim=(0, tops.max()), yticks=[])
    axes.tick_params(length=2, width=0.6, pad=2)
    axes.spines["left"].set_visible(False)
    return figure
