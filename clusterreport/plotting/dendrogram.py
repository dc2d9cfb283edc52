"""The top of a tree."""

from collections.abc import Sequence

from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from clusterreport.plotting.canvas import canvas, shorten, styled
from clusterreport.plotting.marks import points_style
from clusterreport.plotting.palette import INK, MUTED, colour
from clusterreport.profiling.dendrogram import MIXED, TruncatedTree

_UPRIGHT = {"rotation": 90, "rotation_mode": "anchor", "ha": "right", "va": "center"}


@styled
def dendrogram(tree: TruncatedTree, labels: Sequence[str], width: float, styles: Sequence[int]) -> Figure:
    """`labels` go under the leaves."""
    labels = [shorten(label, 16) for label in labels]
    foot = 8 + 3.9 * max(map(len, labels))
    figure, axes = canvas(width, 115 + foot, left=26, bottom=foot, top=8)
    lines = [[(b.x, b.low), (b.x, b.high), (b.parent_x, b.high)] for b in tree.branches]
    by_code = {MIXED: "#8a939e"} | dict(enumerate(map(colour, styles)))
    colours = [by_code[branch.cluster] for branch in tree.branches]
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=1, capstyle="projecting"))
    for code, style in enumerate(styles):
        if leaves := [b.x for b in tree.branches if b.cluster == code and b.low == 0]:
            axes.plot(leaves, [0] * len(leaves), **points_style(style, 4.2), clip_on=False, zorder=3)
    if tree.cut is not None:
        axes.axhline(tree.cut, color=INK, linewidth=0.7, linestyle=(0, (4, 3)))
    for x, label in enumerate(labels):
        axes.text(x, -0.04, label, _UPRIGHT, size=6.2, color=MUTED, transform=axes.get_xaxis_transform())
    highest = max(branch.high for branch in tree.branches) or 1
    axes.set(xlim=(-0.9, len(labels) - 0.3), ylim=(0, 1.03 * highest), xticks=[])
    axes.locator_params(axis="y", nbins=4, steps=[1, 2, 5, 10])
    return figure
