"""The clusters in the data's own columns, drawn with seaborn: a heatmap, violins and a pair plot."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import FixedFormatter, FixedLocator

from clusterreport.disclosure.floor import FEWEST_ROWS
from clusterreport.errors import InputError, unknown_name
from clusterreport.geometry.random import generator
from clusterreport.plotting.canvas import FULL, HALF, LETTER, add_axes, blank, canvas, shorten, styled
from clusterreport.plotting.marks import add_legend, legend_height, number_ticks, points_style, tick_text
from clusterreport.plotting.palette import INK, colour, heat
from clusterreport.profiling import weighted
from clusterreport.profiling.axis_range import Scale
from clusterreport.profiling.profiles import Profiles

MOST_PROFILED, MOST_DISTRIBUTIONS, MOST_PAIRED = 14, 6, 4
PAIRED_ROWS = 400
_LEAST_PAIRED_OF_A_CLUSTER = 15
_ROWS_OF_A_VIOLIN = 1000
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
    labels = [shorten(column, 28) for column in columns]
    left, room = 6 + LETTER * max(map(len, labels)), 24 if profiles.categorical & set(columns) else 16
    width = left + max(FULL - left, 44 * profiles.k)
    figure, axes = canvas(width, 18 + room * len(columns), left=left, top=16)
    seaborn.heatmap(
        np.nan_to_num([[cell.lean for cell in row] for row in cells]),
        vmin=-1,
        vmax=1,
        cmap=LinearSegmentedColormap.from_list("lean", [heat(-1), heat(0), heat(1)]),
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


@styled
def distributions(profiles: Profiles, names: Sequence[str], columns: Sequence[str] | None = None) -> Figure:
    """A violin for each cluster in the most telling numeric columns, with a dot at its median."""
    import seaborn

    scales = _scales(profiles, columns, 1, MOST_DISTRIBUTIONS)
    labels = [shorten(name, _LONGEST_NAME) for name in names]
    across = 2 if len(scales) == 4 else min(3, len(scales))
    left, tall = 6 + LETTER * max(map(len, labels)), max(44, 12 * profiles.k)
    wide = (FULL - left) / across
    figure = blank(FULL, (tall + 32) * math.ceil(len(scales) / across))
    for position, (column, scale) in enumerate(scales.items()):
        row, place = divmod(position, across)
        axes = _seaborn_axes(figure, left + place * wide, 15 + row * (tall + 32), wide - 16, tall)
        places = _spread(scale, profiles.values[column].to_numpy(), 0.4, generator(0))
        if len(rows := _violin_rows(profiles, places)):
            seaborn.violinplot(
                rows,
                x="x",
                y="code",
                hue="code",
                orient="h",
                dodge=False,
                order=range(profiles.k),
                palette={code: colour(code) for code in range(profiles.k)},
                saturation=1,
                density_norm="width",
                cut=0,
                gridsize=40,
                inner=None,
                linewidth=0,
                legend=False,
                ax=axes,
            )
        medians = scale.place(profiles.numbers(column).quartiles[:-1, 1])
        axes.plot(medians, range(profiles.k), "o", color="white", mec=INK, mew=0.7, markersize=3.2)
        axes.set_yticks(range(profiles.k), labels if place == 0 else [""] * profiles.k, color=INK)
        axes.set(xlabel="", ylabel="", xlim=_limits(scale), ylim=(profiles.k - 0.4, -0.6))
        axes.set_title(_title(column, scale, wide), loc="left", size=7.5, weight="bold", pad=3, y=1)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
        _ticks(axes.xaxis, scale)
    return figure


def _violin_rows(profiles: Profiles, places: np.ndarray) -> pd.DataFrame:
    """Evenly spaced quantiles of each cluster that may be shown, since seaborn's violins take no weights."""
    found = {}
    for code in range(profiles.k):
        own = (profiles.codes == code) & ~np.isnan(places)
        count = min(own.sum(), _ROWS_OF_A_VIOLIN) if own.sum() >= FEWEST_ROWS else 0
        shares = ((np.arange(count) + 0.5) / count).tolist()
        found[code] = weighted.quantiles(places[own], profiles.weights[own], shares)
    codes = np.repeat(list(found), [len(each) for each in found.values()])
    return pd.DataFrame({"x": np.concatenate(list(found.values())), "code": codes})


@styled
def pairs(profiles: Profiles, names: Sequence[str], columns: Sequence[str] | None = None) -> Figure:
    """A scatter plot of some rows for each pair of the most telling numeric columns."""
    import seaborn

    scales = _scales(profiles, columns, 2, MOST_PAIRED)
    rng = generator(0)
    rows = _paired_rows(profiles, rng)
    codes = profiles.codes[rows]
    places = [
        _spread(scale, profiles.values[name].to_numpy()[rows], 0.3, rng) for name, scale in scales.items()
    ]
    size = len(scales) - 1
    width, tall = (HALF, 130) if size == 1 else (FULL, 88 if size == 2 else 60)
    has_corner = size > 1 and profiles.k <= _MOST_KEYS_IN_THE_CORNER
    left, foot = 46, 26 + (0 if has_corner else legend_height(names, width))
    wide = (width - left) / size
    figure = blank(width, size * tall + foot)
    for down, (y_name, y_scale) in enumerate(list(scales.items())[1:]):
        for across, (x_name, x_scale) in enumerate(list(scales.items())[: down + 1]):
            axes = _seaborn_axes(figure, left + across * wide, 6 + down * tall, wide - 12, tall - 6)
            for code in np.unique(codes):
                x, y = places[across][codes == code], places[down + 1][codes == code]
                look = points_style(code, 2.6)
                seaborn.scatterplot(
                    x=x,
                    y=y,
                    marker=look["marker"],
                    s=look["markersize"] ** 2,
                    color=look["color"],
                    lw=0,
                    clip_on=False,
                    ax=axes,
                )
            axes.set(xlim=_limits(x_scale), ylim=_limits(y_scale))
            _ticks(axes.xaxis, x_scale)
            _ticks(axes.yaxis, y_scale)
            axes.grid()
            axes.tick_params(labelleft=across == 0, labelbottom=down == size - 1)
            axes.set_xlabel(_title(x_name, x_scale, wide) if down == size - 1 else "", color=INK)
            axes.set_ylabel(_title(y_name, y_scale, 1.1 * tall) if across == 0 else "", color=INK, size=6.6)
            axes.xaxis.set_label_coords(0.5, -14.5 / (tall - 6))
            axes.yaxis.set_label_coords(-36 / (wide - 12), 0.5)
    add_legend(figure, names, range(profiles.k), in_corner=has_corner)
    return figure


def _seaborn_axes(figure: Figure, *place: float) -> Axes:
    """With labels to be replaced. Without any, each call of seaborn lays out all ticks to choose its own."""
    axes = add_axes(figure, *place)
    axes.set(xlabel="x", ylabel="y")
    return axes


def _spread(scale: Scale, values: np.ndarray, steps: float, rng: np.random.Generator) -> np.ndarray:
    """The values' places. In a column with few values they are moved by up to `steps`, so that all show."""
    return scale.shown(values) + scale.step * rng.uniform(-steps, steps, len(values))


def _paired_rows(profiles: Profiles, rng: np.random.Generator) -> np.ndarray:
    """A random share of each cluster that may be shown, and enough of a small one to see it."""
    share = PAIRED_ROWS / len(profiles.codes)
    picked = [
        rng.permutation(np.flatnonzero(profiles.codes == code))[
            : max(_LEAST_PAIRED_OF_A_CLUSTER, round(share * size))
        ]
        for code, size in enumerate(profiles.sizes)
        if size >= FEWEST_ROWS
    ]
    return np.concatenate(picked)


def _checked(profiles: Profiles, columns: Sequence[str] | None) -> list[str]:
    listed = [columns] if isinstance(columns, str) else [] if columns is None else list(columns)
    for column in listed:
        if column not in profiles.values:
            raise unknown_name("column", column, list(profiles.values))
    return listed


def _scales(profiles: Profiles, columns: Sequence[str] | None, least: int, most: int) -> dict[str, Scale]:
    asked = _checked(profiles, columns)
    scales = profiles.scales(len(asked) or most, asked)
    if unfit := [column for column in asked if column not in scales]:
        raise InputError(f"The column '{unfit[0]}' has no range of numbers to draw. Choose other columns.")
    if len(scales) < least:
        needed = "a numeric column" if least == 1 else "two numeric columns"
        raise InputError(f"This plot needs {needed} with enough different values. Try the profile plot.")
    return scales


def _title(column: str, scale: Scale, room: float) -> str:
    suffix = " (log)" if scale.bend else ""
    return shorten(column, int(room / LETTER) - len(suffix)) + suffix


def _limits(scale: Scale) -> tuple[float, float]:
    low, high = scale.place(np.array([scale.low, scale.high]))
    margin = max(0.04 * (high - low), 0.45 * scale.step)
    return low - margin, high + margin


def _ticks(axis: Axis, scale: Scale) -> None:
    if not scale.bend:
        number_ticks(axis, scale.low, scale.high, is_whole=scale.step >= 1)
        return
    powers = 10.0 ** np.arange(math.ceil(math.log10(scale.bend)), math.floor(math.log10(scale.high)) + 1)
    rounds = (
        powers[:: math.ceil(len(powers) / 3)]
        if len(powers) > 2
        else np.outer([*powers / 10, *powers[-1:]], [1, 3]).ravel()
    )
    ticks = np.array(
        [tick for tick in [0, *rounds] if scale.low <= tick <= scale.high and not 0 < tick < scale.bend]
    )
    axis.set_major_locator(FixedLocator(scale.place(ticks).tolist()))
    axis.set_major_formatter(FixedFormatter([tick_text(tick, scale.high) for tick in ticks]))
