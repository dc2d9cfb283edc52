"""The clusters in the data's own columns: a heatmap, distributions and a pair plot."""

import math
from collections.abc import Sequence
from textwrap import fill

import numpy as np
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from clusterreport.errors import InputError, unknown_name
from clusterreport.geometry.random import generator
from clusterreport.plotting.canvas import FULL, HALF, LETTER, add_axes, blank, canvas, shorten, styled
from clusterreport.plotting.marks import add_legend, legend_height, number_ticks, tick_text
from clusterreport.plotting.palette import INK, colour, heat
from clusterreport.plotting.rows import draw_clusters, mark_centres
from clusterreport.profiling.axis_range import AxisRange
from clusterreport.profiling.density import Distribution, distribution
from clusterreport.profiling.profiles import Profiles
from clusterreport.values.column_labels import ColumnLabel

MOST_PROFILED, MOST_DISTRIBUTIONS, MOST_PAIRED = 14, 6, 4
_LONGEST_NAME = 18
_MOST_KEYS_IN_THE_CORNER = 8


@styled
def profile(profiles: Profiles, names: Sequence[str], columns: Sequence[str] | None = None) -> Figure:
    """Each cluster's typical value in the most telling columns, shaded by how it differs from the rest."""
    import seaborn

    columns = _checked(profiles, columns) or list(profiles.strength.index[:MOST_PROFILED])
    if not columns:
        raise InputError("The data has no columns to describe, only dissimilarities.")
    cells = [[profiles.typical(column, code) for code in range(profiles.k)] for column in columns]
    texts = [[_typical_text(cell.value, cell.level, cell.mark) for cell in row] for row in cells]
    labels = [shorten(profiles.label(column).with_unit, 28) for column in columns]
    left, room = 6 + LETTER * max(map(len, labels)), 24 if profiles.categorical & set(columns) else 16
    width = left + max(FULL - left, 44 * profiles.k)
    figure, axes = canvas(width, 18 + room * len(columns), left=left, top=16)
    seaborn.heatmap(
        np.nan_to_num([[cell.delta for cell in row] for row in cells]),
        vmin=-1,
        vmax=1,
        cmap=LinearSegmentedColormap.from_list("delta", [heat(-1), heat(0), heat(1)]),
        cbar=False,
        annot=np.array(texts),
        fmt="",
        annot_kws={"color": INK},
        linewidths=1,
        xticklabels=False,
        yticklabels=False,
        ax=axes,
    )
    letters = int((width - left) / profiles.k / LETTER)
    axes.xaxis.tick_top()
    axes.set_xticks(np.arange(profiles.k) + 0.5, [shorten(name, letters) for name in names], color=INK)
    axes.set_yticks(np.arange(len(columns)) + 0.5, labels, color=INK)
    return figure


def _typical_text(value: float, level: str | None, mark: str) -> str:
    if math.isnan(value):
        return "–"
    if level is not None:
        return f"{shorten(level, 10)}\n{mark}{value:.0%}"
    return tick_text(round(value) if abs(value) >= 1000 else float(f"{value:.4g}"))


def violins_across(columns: int) -> int:
    return 2 if columns == 4 else min(3, columns)


@styled
def distributions(
    profiles: Profiles, names: Sequence[str], columns: Sequence[str] | None = None, *, styles: Sequence[int]
) -> Figure:
    """A violin for each cluster in the most telling numeric columns, with a dot at its median."""
    scales = _scales(profiles, columns, 1, MOST_DISTRIBUTIONS)
    labels = [shorten(name, _LONGEST_NAME) for name in names]
    across = violins_across(len(scales))
    left, tall = 6 + LETTER * max(map(len, labels)), max(44, 12 * profiles.k)
    wide = (FULL - left) / across
    figure = blank(FULL, (tall + 32) * math.ceil(len(scales) / across))
    for position, (column, scale) in enumerate(scales.items()):
        row, place = divmod(position, across)
        axes = add_axes(figure, left + place * wide, 15 + row * (tall + 32), wide - 16, tall)
        _, places, heights = distribution(profiles, column, scale)
        for code in np.flatnonzero(heights.any(axis=1)).tolist():
            half = 0.4 * heights[code] / heights[code].max()
            is_drawn = (half > 0.004) | (half == 0)
            low, high = code - half, code + half
            axes.fill_between(places, low, high, where=is_drawn, color=colour(styles[code]), linewidth=0)
        medians = scale.place(profiles.numbers(column).quartiles[:-1, 1])
        axes.plot(medians, range(profiles.k), "o", color="white", mec=INK, mew=0.7, markersize=3.2)
        axes.set_yticks(range(profiles.k), labels if place == 0 else [""] * profiles.k, color=INK)
        axes.set(xlim=scale.limits, ylim=(profiles.k - 0.4, -0.6))
        axes.set_title(
            _title(profiles.label(column), scale, wide), loc="left", size=7.5, weight="bold", pad=3, y=1
        )
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
        _ticks(axes.xaxis, scale)
    return figure


@styled
def stacked(found: Distribution, width: float, styles: Sequence[int]) -> Figure:
    """One column's distribution in all rows, with a layer for each cluster."""
    ends = found.axis.low, found.axis.high
    left, right = (min(30, max(9, 2.7 * len(f"{end:,.0f}"))) for end in ends)  # half a label at each
    figure, axes = canvas(width, 88, left=left, bottom=13, right=right, top=6)
    colours = [colour(style) for style in styles]
    axes.stackplot(found.places, found.heights, colors=colours, linewidth=0)
    axes.set(xlim=found.axis.limits, ylim=(0, found.heights.sum(axis=0).max() or 1), yticks=[])
    _ticks(axes.xaxis, found.axis)
    axes.tick_params(length=2, width=0.6, pad=2)
    axes.spines["left"].set_visible(False)
    return figure


@styled
def pairs(
    profiles: Profiles, names: Sequence[str], columns: Sequence[str] | None = None, *, styles: Sequence[int]
) -> Figure:
    """Where each cluster lies in each pair of the most telling numeric columns."""
    scales, rng = _scales(profiles, columns, 2, MOST_PAIRED), generator(0)
    # Equal values are spread a little, so that each has an area.
    places = [
        scale.place(profiles.column(name)) + scale.step * rng.uniform(-0.3, 0.3, len(profiles.codes))
        for name, scale in scales.items()
    ]
    size = len(scales) - 1
    width, tall = {1: (HALF, 130), 2: (FULL, 88)}.get(size, (FULL, 60))
    has_corner = size > 1 and profiles.k <= _MOST_KEYS_IN_THE_CORNER
    left, foot = 60, 26 + (0 if has_corner else legend_height(names, width))
    wide = (width - left) / size
    figure = blank(width, size * tall + foot)
    for down, (y_name, y_scale) in enumerate(list(scales.items())[1:]):
        for across, (x_name, x_scale) in enumerate(list(scales.items())[: down + 1]):
            axes = add_axes(figure, left + across * wide, 6 + down * tall, wide - 12, tall - 6)
            points = np.column_stack([places[across], places[down + 1]])
            known = ~np.isnan(points).any(axis=1)
            weights, by_row = profiles.weights[known], np.append(styles, -1)[profiles.codes[known]]
            ranges = [x_scale, y_scale]
            centres = draw_clusters(axes, points[known], weights, by_row, ranges, profiles.disclosure)
            mark_centres(axes, centres)
            axes.set(xlim=x_scale.limits, ylim=y_scale.limits)
            _ticks(axes.xaxis, x_scale)
            _ticks(axes.yaxis, y_scale)
            axes.grid()
            axes.tick_params(labelleft=across == 0, labelbottom=down == size - 1)
            x_label, y_label = profiles.label(x_name), profiles.label(y_name)
            axes.set_xlabel(_title(x_label, x_scale, wide) if down == size - 1 else "", color=INK)
            # Two lines' worth of letters wrap to three lines at most.
            upright = fill(_title(y_label, y_scale, 2.2 * tall), int(1.1 * tall / LETTER))
            axes.set_ylabel(upright if across == 0 else "", color=INK, size=6.6)
            axes.xaxis.set_label_coords(0.5, -14.5 / (tall - 6))
            axes.yaxis.set_label_coords(-33 / (wide - 12), 0.5)
    add_legend(figure, names, styles, in_corner=has_corner)
    return figure


def _checked(profiles: Profiles, columns: Sequence[str] | None) -> list[str]:
    if columns is None:
        return []
    listed = [columns] if isinstance(columns, str) else list(columns)
    for column in listed:
        if column not in profiles.values:
            raise unknown_name("column", column, list(profiles.values))
    return listed


def _scales(profiles: Profiles, columns: Sequence[str] | None, least: int, most: int) -> dict[str, AxisRange]:
    asked = _checked(profiles, columns)
    scales = profiles.axis_ranges(len(asked) or most, asked)
    if unfit := [column for column in asked if column not in scales]:
        raise InputError(f"The column '{unfit[0]}' has no range of numbers to draw. Choose other columns.")
    if len(scales) < least:
        needed = "a numeric column" if least == 1 else "two numeric columns"
        raise InputError(
            f"This plot needs {needed} with enough different values, in which the clusters differ by "
            "more than chance. Name the columns, or try the profile plot."
        )
    return scales


def _title(label: ColumnLabel, scale: AxisRange, room: float) -> str:
    notes = ", ".join(
        filter(None, [label.unit if label.with_unit != label.text else "", "log" if scale.bend else ""])
    )
    suffix = f" ({notes})" if notes else ""
    return shorten(label.text, int(room / LETTER) - len(suffix)) + suffix


def _ticks(axis: Axis, scale: AxisRange) -> None:
    if not scale.bend:
        number_ticks(axis, scale.low, scale.high, is_whole=scale.step >= 1)
        return
    powers = 10.0 ** np.arange(math.ceil(math.log10(scale.bend)), math.floor(math.log10(scale.high)) + 1)
    if len(powers) > 2:
        rounds = powers[:: math.ceil(len(powers) / 3)]
    else:
        rounds = np.outer([*powers / 10, *powers[-1:]], [1, 3]).ravel()
    ticks = [tick for tick in [0, *rounds] if scale.low <= tick <= scale.high and not 0 < tick < scale.bend]
    axis.set_ticks(scale.place(np.array(ticks)), [tick_text(tick, scale.high) for tick in ticks])
