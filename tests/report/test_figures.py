"""The plots of the data's own columns, and what all figures share."""

from html import unescape
from io import BytesIO

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from clusterreport.errors import InputError
from clusterreport.plotting.axes import QuickAxes
from clusterreport.plotting.canvas import canvas, to_svg
from clusterreport.plotting.columns import distributions, pairs, profile
from clusterreport.plotting.palette import colour, heat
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
    (axes,) = distributions(profiles, NAMES, "age").axes
    medians = profiles.values.age.groupby(profiles.codes).median()
    assert axes.lines[-1].get_xdata() == pytest.approx([*medians[:2], np.nan], abs=1, nan_ok=True)
    assert len(axes.collections) == 2
    assert axes.get_xlim()[1] < 100


def test_a_pair_plot_draws_real_rows_and_enough_of_a_small_cluster(profiles):
    frame = profiles.values.assign(height=profiles.values.age * 2 + 1)
    (axes,) = pairs(Profiles(frame, profiles.codes, 3, set(frame)), NAMES, ["age", "height"]).axes
    many, some = (np.asarray(points.get_offsets()) for points in axes.collections)
    assert 380 <= len(many) <= 400 and len(some) >= 12
    assert np.isin(many[:, 0], frame.age[:2000]).all()
    assert many[:, 1] == pytest.approx(2 * many[:, 0] + 1)


def test_the_heatmap_shows_medians_and_shares(profiles):
    (axes,) = profile(profiles, NAMES, ["rating", "kind"]).axes
    assert [text.get_text() for text in axes.texts] == ["2", "3", "–", "b\n0%", "b\n100%", "–"]


@pytest.mark.parametrize("draw", [profile, distributions, pairs])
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
        pairs(profiles, NAMES, columns)


def test_a_heatmaps_shades_are_not_tints_of_the_first_clusters_colours():
    def hue(name):
        return matplotlib.colors.rgb_to_hsv(to_rgb(name))[:2]

    assert hue(heat(-1))[1] < 0.05
    assert all(abs(hue(heat(1))[0] - hue(colour(style))[0]) > 0.1 for style in range(6))


def test_a_violin_follows_the_row_weights():
    values = np.random.default_rng(0).normal(np.repeat([0, 10], 200))
    weighed = Profiles(pd.DataFrame({"x": values}), np.zeros(400, int), 1, {"x"}, np.repeat([1.0, 9], 200))
    x, y = distributions(weighed, ["All"]).axes[0].collections[0].get_paths()[0].vertices.T
    assert np.abs(y[x < 5]).max() / np.abs(y[x > 5]).max() == pytest.approx(1 / 9, abs=0.04)


def _restyle(axes):
    axes.set(ylim=(1e6 + 3, 1e6), xscale="log", xlabel="Later")
    axes.get_yticklabels()[2].set_color("red")


@pytest.mark.parametrize(
    "change",
    [
        lambda axes: axes.grid(),
        lambda axes: axes.set(xlim=(7.3, -2), xlabel="Placed") + [axes.xaxis.set_label_coords(0.5, -0.2)],
        lambda axes: axes.set(ylabel="Not placed", xlim=(1e9, 1e9 + 5)),
        lambda axes: axes.tick_params(labeltop=True, length=4, colors="blue"),
        lambda axes: axes.xaxis.set_visible(False),
        _restyle,
    ],
)
def test_quick_axes_give_the_pixels_of_plain_ones(change):
    def pixels(kind):
        figure = Figure((3, 2))
        axes = figure.add_axes((0.3, 0.3, 0.6, 0.5), axes_class=kind)
        axes.plot([1, 2, 5], [0.1, 0.7, 0.3])
        change(axes)
        figure.savefig(stream := BytesIO(), format="raw")
        return stream.getvalue()

    assert pixels(QuickAxes) == pixels(Axes)


def test_trimming_an_svg_leaves_its_words_alone():
    figure, axes = canvas(200, 100)
    axes.text(0, 0, words := '1.23456 id="text_1" font-family: x;')
    assert words in unescape(to_svg(figure, "A figure"))
