"""The radar chart of one quality profile."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from clusterreport.plotting.canvas import HALF, THIRD, canvas, styled
from clusterreport.plotting.palette import ACCENT, FAINT, GRID, INK, MUTED

_SIZES = {HALF: (150, 58, 6.8), THIRD: (118, 39, 6.4)}  # by width: the height, radius and type size


@styled
def radar(
    spokes: Sequence[str], scores: np.ndarray, reference: np.ndarray | None, reach: float, width: int = HALF
) -> Figure:
    """Calibrated scores clockwise from the top, from -`reach` at the centre to `reach` at the rim.

    A `reference` profile is outlined for comparison.
    """
    height, radius, type_size = _SIZES[width]
    figure, axes = canvas(width, height, left=0, bottom=0, right=0, top=0)
    axes.set(xlim=(-width / 2, width / 2), ylim=(-height / 2, height / 2))
    axes.set_axis_off()
    angles = 2 * np.pi * np.arange(len(spokes)) / len(spokes)
    directions = np.array([np.sin(angles), np.cos(angles)])

    def outline(z: np.ndarray | float) -> np.ndarray:
        corners = directions * radius * (np.clip(z / reach, -1, 1) + 1) / 2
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
        outwards = "left" if x > 0 else "right"
        side = "center" if abs(x) < 0.1 else outwards
        room = width / 2 - abs(x) * (radius + 4) if side != "center" else width
        text = name.replace(" ", "\n", 1) if 0.6 * type_size * len(name) > room else name
        lift = 10 if side == "center" or text != name else 5
        place = x * (radius + 4), y * (radius + lift)
        axes.text(*place, text, ha=side, va="center", size=type_size, color=MUTED)
    return figure
