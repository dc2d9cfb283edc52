"""How the chosen clusters came from the search's, edit by edit."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clusterreport.plotting.canvas import FULL, LETTER, canvas, shorten, styled
from clusterreport.plotting.palette import INK, colour, marker
from clusterreport.steering.edits import EditStep

MOST_LINES = 12  # beyond which clusters that no edit touched are left out
_LONGEST_NAME, _LINE_HEIGHT = 24, 15
_BEND = (1 - np.cos(np.linspace(0, np.pi, 20))) / 2


def drawn_styles(steps: list[EditStep]) -> list[int]:
    """From top to bottom. A style stays with its cluster through all edits, and so names a line."""
    styles = list(steps[0].parent.styles)
    touched: set[int] = set()
    for step in steps:
        before, after = step.styles_before, step.styles_after
        below = styles.index(after[0]) + 1
        styles[below:below] = after[1:]
        touched.update(before, after)
    return styles if len(styles) <= MOST_LINES else [style for style in styles if style in touched]


@styled
def edit_tree(steps: list[EditStep], first: dict[int, str], last: dict[int, str]) -> Figure:
    """A line for each cluster, from left to right. `first` and `last` label its ends, by style."""
    height = {style: place for place, style in enumerate(drawn_styles(steps))}
    first, last = ({s: text for s, text in each.items() if s in height} for each in (first, last))
    left, right = (12 + LETTER * max(map(len, each.values())) for each in (first, last))
    figure, axes = canvas(FULL, 22 + _LINE_HEIGHT * len(height), left=left, right=right, bottom=2, top=16)
    for x, step in enumerate(steps):
        before, after = step.styles_before, step.styles_after
        links = [(style, style) for style in step.parent.styles if style in height and style not in before]
        for source, target in links + [(source, target) for source in before for target in after]:
            ys = height[source] + (height[target] - height[source]) * _BEND
            own = target if step.parts else source
            axes.plot(np.linspace(x, x + 1, len(ys)), ys, color=colour(own), linewidth=1.6)
        for style, name in zip(after, step.names_after, strict=True):
            _node(axes, x + 1, height[style], style)
            if x + 1 < len(steps):
                text = shorten(name, int((FULL - left - right) / len(steps) / LETTER))
                axes.annotate(text, (x + 1, height[style]), (4, 2.5), textcoords="offset points", color=INK)
    for x, labels, side, gap in ((0, first, "right", -7), (len(steps), last, "left", 7)):
        for style, text in labels.items():
            _node(axes, x, height[style], style)
            axes.annotate(
                text,
                (x, height[style]),
                (gap, 0),
                textcoords="offset points",
                ha=side,
                va="center",
                color=INK,
            )
    axes.xaxis.tick_top()
    is_roomy = len(steps) <= 6
    titles = [
        f"{n}. {'Split' if step.parts else 'Merge'}" if is_roomy else str(n)
        for n, step in enumerate(steps, 1)
    ]
    axes.set_xticks(np.arange(len(steps)) + 0.5, titles)
    axes.set(xlim=(0, len(steps)), ylim=(len(height) - 0.5, -0.7), yticks=[])
    axes.spines[:].set_visible(False)
    return figure


def end_label(name: str, rows: int) -> str:
    return f"{shorten(name, _LONGEST_NAME)} ({rows:,})"


def _node(axes: Axes, x: float, y: float, style: int) -> None:
    axes.plot(
        x,
        y,
        marker(style),
        color=colour(style),
        markersize=5.5,
        mec="white",
        mew=0.6,
        clip_on=False,
        zorder=3,
    )
