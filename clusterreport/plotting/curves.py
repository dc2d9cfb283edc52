"""The figure of each cluster's mean curve and band."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from clusterreport.plotting.canvas import FULL, canvas, styled
from clusterreport.plotting.marks import number_ticks, points_style
from clusterreport.plotting.palette import colour
from clusterreport.profiling.curves import MeanCurves

_MARKERS = 8  # on each line


@styled
def curves_figure(
    curves: MeanCurves, codes: Sequence[int], styles: Sequence[int], positions: np.ndarray, axis_name: str
) -> Figure:
    figure, axes = canvas(FULL, 125, left=36, bottom=23, right=10, top=4)
    step = max(1, len(positions) // _MARKERS)
    for place, code in enumerate(codes):
        band = curves.low[code], curves.high[code]
        axes.fill_between(positions, *band, color=(colour(styles[code]), 0.16), linewidth=0)
        style = points_style(styles[code], 4)
        style.update(linestyle="-", color=colour(styles[code]))
        axes.plot(positions, curves.means[code], markevery=(place * step // len(codes), step), **style)
    axes.set(xlim=(positions[0], positions[-1]), xlabel=axis_name)
    axes.xaxis.set_label_coords(0.5, -0.13)
    axes.locator_params(axis="x", steps=[1, 2, 5, 10], integer=not (positions % 1).any())
    number_ticks(axes.yaxis, *axes.get_ylim())
    axes.grid(axis="y")
    return figure
