"""The plots of the data's own columns, and what all figures share."""

from functools import partial
from html import unescape

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb

from clusterreport.disclosure.control import DEFAULT, EXACT
from clusterreport.errors import InputError
from clusterreport.plotting.canvas import canvas, to_svg
from clusterreport.plotting.columns import distributions, pairs, profile
from clusterreport.plotting.palette import colour, heat
from clusterreport.profiling.density import HELD, distribution
from clusterreport.profiling.profiles import Profiles

NAMES = ["Many", "Some", "Three"]


@pytest.fixture(scope="module")
def profiles():
    rng, codes = np.random.default_rng(0), np.repeat([0, 1, 2], [2000, 20, 3])
    frame = pd.DataFrame(
        {
            "spend": rng.lognormal(3 + 3 * codes, 1.5),
            "age": rng.normal(40 + 20 * codes, 5),
            "rating": rng.integers(1, 4, len(codes)) + codes * 1.0,
            "flat": 1.0,
            "kind": pd.Categorical(np.array(["a", "b", "b"])[codes]),
        }
    )
    frame.loc[0, "age"] = 999
    return Profiles(frame, codes, 3, set(frame))


def test_a_violins_dot_is_the_median_and_a_tiny_cluster_has_neither(profiles):
    (axes,) = distributions(profiles, NAMES, "age", styles=range(3)).axes
    medians = profiles.values.age.groupby(profiles.codes).median()
    assert axes.lines[-1].get_xdata() == pytest.approx([*medians[:2], np.nan], abs=1, nan_ok=True)
    assert len(axes.collections) == 2
    assert axes.get_xlim()[1] < 100


def two_clusters(disclosure=DEFAULT, **columns):
    frame = pd.DataFrame(columns)
    return Profiles(frame, np.arange(len(frame)) % 2, 2, set(frame), None, disclosure)


@pytest.mark.parametrize("seed", range(3))
def test_a_pair_plots_regions_hold_the_shares_that_it_states(seed):
    points = np.random.default_rng(seed).normal(size=(600, 2)) @ [[1, 3], [0, 2]] + np.c_[np.arange(600) % 2]
    (axes,) = pairs(two_clusters(x=points[:, 0], y=points[:, 1]), NAMES[:2], ["x", "y"], styles=range(2)).axes
    outer = axes.collections[0].get_paths()[2].contains_points(points[::2]).mean()
    inner = axes.collections[0].get_paths()[1].contains_points(points[::2]).mean()
    assert (outer, inner) == pytest.approx(HELD, abs=0.06)


def test_with_a_min_count_of_one_a_pair_plot_draws_the_rows():
    x, y = np.random.default_rng(0).normal(size=(2, 40))
    (axes,) = pairs(two_clusters(EXACT, x=x, y=y), NAMES[:2], ["x", "y"], styles=range(2)).axes
    assert axes.lines[0].get_xydata().tolist() == np.c_[x, y][::2].tolist()


@pytest.mark.parametrize("seed", range(3))
def test_a_density_has_the_mass_and_the_quartiles_of_its_rows(seed):
    values = np.random.default_rng(seed).gamma(6, size=800)
    found = two_clusters(x=values)
    _, places, heights = distribution(found, "x", found.axis_ranges(1, ["x"])["x"])
    reached = heights[0].cumsum() * np.diff(places)[0] / 400
    assert reached[-1] == pytest.approx(1, abs=0.03)
    assert np.interp(np.quantile(values[::2], [0.25, 0.5, 0.75]), places, reached) == pytest.approx(
        [0.25, 0.5, 0.75], abs=0.04
    )


def test_a_bar_of_too_few_rows_is_withheld_and_cannot_be_worked_out():
    def bars(few):
        own = np.repeat([1.0, 2, 3], [30 - few, 20, few])
        found = two_clusters(x=np.c_[own, np.repeat([2.0, 3], 25)].ravel())
        return distribution(found, "x", found.axis_ranges(1, ["x"])["x"]).heights[:, 1::4].tolist()

    assert bars(0) == [[30, 20, 0], [0, 25, 25]]
    assert bars(1) == bars(4) and bars(1)[0][2] == 0


def test_the_heatmap_shows_medians_and_shares(profiles):
    (axes,) = profile(profiles, NAMES, ["rating", "kind"]).axes
    assert [text.get_text() for text in axes.texts] == ["2", "3", "–", "b\n0%", "b\n100%", "–"]


@pytest.mark.parametrize(
    "draw", [profile, *(partial(each, styles=range(3)) for each in (distributions, pairs))]
)
def test_a_figure_is_light_repeatable_and_leaves_the_users_settings_alone(profiles, draw):
    before = matplotlib.rcParams.copy()
    svg = to_svg(draw(profiles, NAMES), "A figure")
    assert svg == to_svg(draw(profiles, NAMES), "A figure") and len(svg) < 150_000
    assert dict.items(matplotlib.rcParams) == dict.items(before)


@pytest.mark.parametrize(
    ("columns", "message"),
    [(["aeg", "spend"], "age"), (["kind", "age"], "'kind' has no range"), (["age"], "two numeric columns")],
)
def test_columns_that_cannot_be_drawn_get_a_message(profiles, columns, message):
    with pytest.raises(InputError, match=message):
        pairs(profiles, NAMES, columns, styles=range(3))


def test_a_heatmaps_shades_are_not_tints_of_the_first_clusters_colours():
    def hue(name):
        return matplotlib.colors.rgb_to_hsv(to_rgb(name))[:2]

    assert hue(heat(-1))[1] < 0.05
    assert all(abs(hue(heat(1))[0] - hue(colour(style))[0]) > 0.1 for style in range(6))


def test_a_violin_follows_the_row_weights():
    values = np.random.default_rng(0).normal(np.repeat([0, 10], 200))
    weighed = Profiles(pd.DataFrame({"x": values}), np.zeros(400, int), 1, {"x"}, np.repeat([1.0, 9], 200))
    paths = distributions(weighed, ["All"], styles=range(3)).axes[0].collections[0].get_paths()
    x, y = np.vstack([path.vertices for path in paths]).T
    assert np.abs(y[x < 5]).max() / np.abs(y[x > 5]).max() == pytest.approx(1 / 9, abs=0.04)


def test_trimming_an_svg_leaves_its_words_alone():
    figure, axes = canvas(200, 100)
    axes.text(0, 0, words := '1.23456 id="text_1" font-family: x;')
    assert words in unescape(to_svg(figure, "A figure"))
