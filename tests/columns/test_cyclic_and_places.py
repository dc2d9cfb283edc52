"""Columns that wrap around, and places on the sphere."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import circmean
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import haversine_distances

import clusterreport as cr
from clusterreport import sections
from clusterreport.options import Options
from clusterreport.preparation.dataset import load
from clusterreport.sections.wording.cluster_names import short_name

N = 300
COMPASS = np.array(["N", "NE", "E", "SE", "S", "SW", "W", "NW"])


def prepared(options=None, **columns):
    return load(pd.DataFrame(columns), Options.parse(options or {}))


def roles(data):
    return [column.role for column in data.columns]


def quick(frame, k=2, **options):
    return cr.analyze(frame, methods="kmeans", k=k, choose=f"kmeans-{k}", **options)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("spread", [30, 1000])
def test_one_cloud_around_north_or_all_around_has_no_groups(seed, spread):
    rng = np.random.default_rng(seed)
    wind = rng.normal(0, spread, N)
    gust = wind + rng.normal(0, 10, N)
    frame = pd.DataFrame({"temp": rng.normal(size=N), "wind_dir": wind % 360, "gust_dir": gust % 360}).round(
        1
    )
    study = quick(frame)
    assert roles(study.data) == ["numeric", "cyclic", "cyclic"]
    assert study.verdict.structure == "none"


def test_hours_around_midnight_are_one_cluster_with_a_circular_mean():
    rng = np.random.default_rng(0)
    group = rng.integers(2, size=N)
    frame = pd.DataFrame({"hour": rng.normal(23.5 + 12 * group, 1.4).round(2) % 24})
    study = quick(frame.assign(other=rng.normal(size=N) / 9), cyclic="hour=24", scale="none")
    assert study.verdict.structure == "clear" and adjusted_rand_score(group, study.chosen.labels) == 1
    expected = frame["hour"].groupby(study.chosen.labels).agg(lambda hours: circmean(hours, 24))
    np.testing.assert_allclose(study.view.clusters.breakdown.find("hour", "mean").values[:2], expected)
    night = int(expected.argmax())
    low, median, high = study.view.clusters.profiles.numbers("hour").quartiles[night]
    assert 22 < low < 23 < median < 24 and 0 < high < 1
    assert short_name(study.view, night).startswith("Hour around 23")
    assert "Circular mean" in sections.the_clusters(study)["full_profile"]._repr_html_()


def test_a_cyclic_column_that_only_describes_has_circular_means_too():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"size": rng.normal(size=N), "month": rng.choice([11, 12, 1, 2], N)})
    study = quick(frame, cyclic={"month": 12}, describe="month")
    assert study.data.clustered == {"size"}
    np.testing.assert_allclose(study.view.clusters.breakdown.find("month", "mean").values, 12.5, atol=0.3)


def test_words_and_codes_give_the_features_of_plain_degrees():
    points = np.random.default_rng(0).integers(8, size=N)
    is_calm = np.arange(N) < 6
    size = np.sin(np.arange(N))
    expected = prepared(wind_dir=np.where(is_calm, np.nan, 45 * points), size=size).encode()
    for cells in (np.where(is_calm, "Calm", COMPASS[points]), np.where(is_calm, -999, 45 * points)):
        np.testing.assert_allclose(prepared(wind_dir=cells, size=size).encode(), expected)


def test_a_count_that_runs_past_the_period_stores_no_rows_value():
    hours = np.random.default_rng(0).uniform(6.1, 29.9, N)
    [encoder] = prepared({"cyclic": "hour=24"}, hour=hours).preparation.encoders
    assert encoder.low == 6


def test_a_direction_needs_both_its_name_and_its_values():
    degrees = np.random.default_rng(0).uniform(0, 360, N)
    others = {"aspect": degrees / 100, "direction": degrees * 2, "heading": degrees / 2 + 90}
    for name, values in {"amount": degrees, **others}.items():
        assert roles(prepared(**{name: values})) == ["numeric"]
    assert roles(prepared(region=np.resize(COMPASS, N))) == ["categorical"]
    assert roles(prepared({"numeric": "bearing"}, bearing=degrees)) == ["numeric"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cyclic": "hour"}, "no number for 'hour'"),
        ({"cyclic": "hour=0"}, "cannot have the period 0"),
        ({"cyclic": "hour=12"}, "run from 0 to 23"),
        ({"cyclic": "huor=24"}, "huor"),
        ({"cyclic": "town=24"}, "must hold numbers"),
        ({"cyclic": "hour=24", "numeric": "hour"}, "both --cyclic and --numeric"),
    ],
)
def test_a_wrong_period_is_refused(options, message):
    with pytest.raises(cr.InputError, match=message):
        prepared(options, hour=np.arange(N) % 24, town=np.resize(["York", "Hull"], N))


@pytest.mark.parametrize(("centre", "reach"), [((60, 179), 4), ((88, 0), 1.5), ((0, 0), 89)])
def test_distances_between_places_are_those_on_the_sphere(centre, reach):
    north, east = (centre + np.random.default_rng(0).uniform(-1, 1, (N, 2)) * [reach, 2 * reach]).T
    data = prepared({"scale": "none"}, lat=north, lon=(east + 180) % 360 - 180)
    arcs = squareform(haversine_distances(np.radians(np.column_stack([north, east]))), checks=False)
    np.testing.assert_allclose(np.radians(pdist(data.encode())), 2 * np.sin(arcs / 2), rtol=0.004)


def islands():
    group = np.arange(N) % 3
    north, east = (
        np.random.default_rng(0).normal(np.array([[-17, 180], [-21, 200], [-22, 166]])[group], 0.8).T
    )
    return pd.DataFrame({"latitude": north, "longitude": (east + 180) % 360 - 180}).round(4), group


def test_a_place_on_the_date_line_is_one_cluster_and_far_places_are_not_wild():
    frame, group = islands()
    study = cr.analyze(frame)
    assert study.verdict.structure == "clear" and adjusted_rand_score(group, study.chosen.labels) == 1
    means = study.view.clusters.breakdown.find("longitude", "mean").values[:3]
    np.testing.assert_allclose(np.sort(means % 360), [166, 180, 200], atol=0.3)
    frame.loc[0] = 51.5, -0.1
    data = prepared(**frame)
    assert [each.effect for each in data.changes] == ["Read as a place"]
    assert np.linalg.norm(data.encode()[0] - data.encode()[1]) > 5


@pytest.mark.parametrize("seed", range(2))
def test_one_wide_cloud_of_places_has_no_groups(seed):
    north, east = np.random.default_rng(seed).normal([10, 180], [15, 30], (N, 2)).T
    assert quick(pd.DataFrame({"lat": north, "lng": (east + 180) % 360 - 180})).verdict.structure == "none"


def test_the_map_has_land_and_densities_but_no_row():
    frame, _ = islands()
    axes = sections.the_clusters(quick(frame, k=3))["by_type"].figure.axes[0]
    marked = np.vstack([line.get_xydata() for line in axes.lines])
    assert len(marked) == 3 and not np.isin(marked[:, 1].round(4), frame["latitude"]).any()
    assert np.ptp(axes.get_xlim()) < 90 and axes.xaxis.get_major_formatter()(190) == "170°W"
    assert len(axes.collections[-1].get_paths()) > 1  # New Caledonia and Fiji


def test_a_place_needs_both_its_names_and_its_values():
    first, second = np.random.default_rng(0).uniform(0, 80, (2, N))
    for columns in (
        {"width": first, "length": second},
        {"lat": 5 * first, "long": second},
        {"delta_lat": first, "delta_long": second},
        {"pickup_lat": first, "dropoff_lon": second},
    ):
        assert roles(prepared(**columns)) == ["numeric"] * 2


def test_a_new_row_off_the_globe_is_refused():
    with pytest.raises(cr.InputError, match="New row 1 has 170 in 'latitude'"):
        prepared(**islands()[0]).preparation.read(pd.DataFrame({"latitude": [170], "longitude": [-17]}))
