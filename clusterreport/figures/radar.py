"""The radar chart of one quality profile."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from clusterreport.figures.canvas import HALF, canvas, styled
from clusterreport.figures.palette import ACCENT, FAINT, GRID, INK, MUTED

_HEIGHT, _RADIUS = 150, 58


@styled
def radar(spokes: Sequence[str], scores: np.ndarray, reference: np.ndarray | None, reach: float) -> Figure:
    """Calibrated scores clockwise from the top, from -`reach` at the centre to `reach` at the rim.

    A `reference` profile is outlined for comparison.
    """
    figure, axes = canvas(HALF, _HEIGHT, left=0, bottom=0, right=0, top=0)
    axes.set(xlim=(-HALF / 2, HALF / 2), ylim=(-_HEIGHT / 2, _HEIGHT / 2))
    axes.set_axis_off()
    angles = 2 * np.pi * np.arange(len(spokes)) / len(spokes)
    directions = np.array([np.sin(angles), np.cos(angles)])

    def outline(z: np.ndarray | float) -> np.ndarray:
        corners = directions * _RADIUS * (np.clip(z / reach, -1, 1) + 1) / 2
        return np.column_stack([corners, corners[:, 0]])

    rim = outline(reach)
    axes.plot(*np.repeat(rim, 2, axis=1) * np.resize([1, 0], 2 * rim.shape[1]), color=GRID, linewidth=0.5)
    axes.plot(*rim, color=FAINT, linewidth=0.5)
    axes.plot(*outline(reach / 2), color=GRID, linewidth=0.5)
    axes.fill(*outline(0), facecolor="#dfe3e8", edgecolor=FAINT, linewidth=0.5)
    axes.fill(*outline(scores), facecolor=(ACCENT, 0.16), edgecolor=ACCENT, linewidth=1.3, zorder=3)
    if reference is not None:
        axes.plot(*outline(reference), color=INK, linewidth=0.7, linestyle=(0, (3, 2)), zorder=4)
    for name, (x, y) in zip(spokes, directions.T, strict=True):
        side = "center" if abs(x) < 0.1 else "left" if x > 0 else "right"
        text = name.replace(" ", "\n", 1) if len(name) > 15 and abs(x) > 0.75 else name
        lift = 10 if side == "center" else 5
        axes.text(x * (_RADIUS + 4), y * (_RADIUS + lift), text, ha=side, va="center", size=6.8, color=MUTED)
    return figure
