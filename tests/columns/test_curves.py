"""Many columns in an evident order."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport import sections
from clusterreport.assigning.sql.select import to_sql
from clusterreport.catalog.dialects import DIALECTS
from clusterreport.options import Options
from clusterreport.preparation.dataset import load
from clusterreport.preparation.preparation import Preparation
from clusterreport.sections.method.portable import new_rows
from clusterreport.sections.wording.cluster_names import short_name

N, POINTS = 150, 24
GROUP = np.arange(N) % 3
HOURS = [f"load_hour_{hour}" for hour in range(POINTS)]


def shapes(points=POINTS):
    times = np.linspace(0, 1, points)
    return np.array([np.exp(-(((times - 0.3) / 0.12) ** 2)), np.exp(-(((times - 0.7) / 0.12) ** 2)), times])


def noise(seed=0, size=(N, POINTS)):
    return np.random.default_rng(seed).normal(size=size)


def curves(names=HOURS):
    return pd.DataFrame(shapes(len(names))[GROUP] + 0.1 * noise(size=(N, len(names))), columns=names)


def prepared(frame, **options):
    return load(frame, Options.parse(options))


def agreement(study):
    return adjusted_rand_score(GROUP, study.chosen.labels)


@pytest.mark.parametrize(
    "names",
    [
        [f"t{time}" for time in range(12)],
        [f"V{place}" for place in range(1, 61)],
        [f"{length}nm" for length in range(700, 400, -20)],
        [f"sales_{year}" for year in range(2010, 2022)],
        pd.date_range("2021-01-25", periods=14).strftime("%Y-%m-%d"),
        pd.date_range("2021", periods=12, freq="MS").strftime("%b"),
        pd.date_range("2021", periods=20, freq="30min").strftime("%H:%M"),
    ],
)
def test_a_curve_has_the_features_of_its_points_in_any_order_of_columns(names):
    frame = (curves(names) + noise(1, (N, len(names))).cumsum(axis=1) / 4)[sorted(names)]
    data, apart = prepared(frame), prepared(frame, numeric="*")
    [curve] = data.preparation.encoders
    assert curve.columns in (list(names), list(names)[::-1]) and not apart.typed
    np.testing.assert_allclose(data.encode(), apart.encode()[:, frame.columns.get_indexer(curve.columns)])
    assert {column.role for column in data.columns} == {"numeric"}
    assert [(each.effect, each.flag) for each in data.changes] == [("Read as a curve", "--numeric")]


@pytest.mark.parametrize(
    ("stem", "values"),
    [
        ("t", noise()),
        ("q", noise() + noise(1, (N, 1))),
        ("q", noise() + 1.5 * noise(1, (N, 4)).repeat(6, axis=1)),  # a battery with four facets
        ("week", (noise().cumsum(axis=1) / 3).round().clip(-2, 2)),  # ratings
        ("x", noise().cumsum(axis=1) * 10.0 ** (np.arange(POINTS) % 3)),
        ("px", gaussian_filter(noise(size=(N, 12, 12)), (0, 2, 2)).reshape(N, -1)),
    ],
)
def test_numbered_items_measurements_and_pixels_are_no_curve(stem, values):
    assert not prepared(pd.DataFrame(values).add_prefix(stem)).typed


def test_clusters_are_described_by_level_peak_and_trend_and_drawn_as_mean_and_band():
    frame = curves()
    study = cr.analyze(frame, methods="kmeans", k=3)
    expected = {
        "load level": frame.mean(axis=1),
        "load peak": frame.max(axis=1),
        "load peak position": frame.to_numpy().argmax(axis=1).astype(float),
        "load trend": (POINTS - 1) * np.polyfit(range(POINTS), frame.T, 1)[0],
    }
    pd.testing.assert_frame_equal(study.data.values, pd.DataFrame(expected))
    assert not any("hour_" in short_name(study.view, code) for code in range(3))
    axes, clusters = (
        sections.the_clusters(study)["by_type"].figure.axes[0],
        frame.groupby(study.chosen.labels),
    )
    np.testing.assert_allclose([line.get_ydata() for line in axes.lines], clusters.mean())
    tops = [band.get_paths()[0].vertices[:, 1].max() for band in axes.collections]
    np.testing.assert_allclose(tops, (clusters.mean() + clusters.std(ddof=0)).max(axis=1))


def test_a_tiny_cluster_has_no_line():
    frame = curves().assign(own=np.where(np.arange(N) < 3, 9, GROUP))
    figure = sections.the_clusters(cr.analyze(frame, labels="own", choose="own"))["by_type"].figure
    assert len(figure.axes[0].lines) == 3


def test_shapes_are_found_under_levels_that_differ_by_factors():
    sizes = np.exp(1.2 * noise(1, (N, 1)))
    study = cr.analyze((1 + curves()) * sizes)
    assert study.view.featured.view.key == "shape"
    assert max(adjusted_rand_score(GROUP, study[name].labels) for name in study.verdict.finalists) > 0.9
    assert study.evidence.structure.level == "clear"
    one_shape = pd.DataFrame((1 + shapes()[0] + 0.1 * noise()) * sizes, columns=HOURS)
    assert cr.analyze(one_shape, methods="kmeans", k=2).verdict.structure == "none"


def ending_early(*, are_whole):
    frame = curves()
    for row, length in enumerate(np.random.default_rng(1).integers(10, POINTS + 3, N).clip(max=POINTS)):
        if are_whole:
            frame.iloc[row, :length] += shapes(length)[GROUP[row]] - shapes()[GROUP[row], :length]
        frame.iloc[row, length:] = np.nan
    return frame


@pytest.mark.parametrize("are_whole", [False, True])
def test_curves_that_end_early_go_by_their_shape_and_not_their_length(are_whole):
    frame = ending_early(are_whole=are_whole)
    study = cr.analyze(frame, methods="kmeans", k=3)
    assert agreement(study) > 0.9
    assert ("stretched" if are_whole else "estimated") in "".join(each.text for each in study.data.changes)
    stored = Preparation.from_dict(json.loads(json.dumps(study.data.preparation.to_dict())))
    np.testing.assert_allclose(stored.features(frame[:5]), study.data.encode()[:5])
    with pytest.raises(cr.InputError, match="SQL cannot read the curve"):
        to_sql(study.chosen.portable, DIALECTS["sqlite"], "t")
    said = repr(new_rows(study.view))
    assert "needs no original row" in said
    assert "--sql" not in said


def test_a_row_needs_its_curve_more_than_its_other_columns():
    frame = curves().assign(age=noise(1, N), size=noise(2, N))
    frame.loc[0, HOURS] = frame.loc[1, ["age", "size"]] = np.nan
    assert prepared(frame).rows[:2].tolist() == [1, 2]


def test_wide_and_long_give_the_same_clusters():
    wide = curves()
    long = wide.set_axis(range(POINTS), axis=1).melt(var_name="hour", value_name="load", ignore_index=False)
    data = prepared(long.rename_axis("meter_id").reset_index(), per="meter_id")
    assert list(data.values) == list(prepared(wide).values)
    np.testing.assert_allclose(data.encode(), prepared(wide).encode())
