"""Pictures show no groups that are not there, and tell many clusters apart."""

import re
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from scipy.sparse.csgraph import connected_components
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import silhouette_score
from sklearn.neighbors import kneighbors_graph

import clusterreport as cr
from clusterreport import sections
from clusterreport.plotting.palette import colour, look
from clusterreport.profiling.canonical import canonical_analysis, folds_of, held_out


def with_labels(rows, labels, **options):
    return cr.analyze(rows, labels={"mine": labels}, choose="mine", jobs=1, **options)


def islands(study):
    points = study.view.projections.tsne(study.view.featured.view).points
    return connected_components(kneighbors_graph(points, 8), directed=False)[0]


@pytest.mark.parametrize("shift", [0, 3])
def test_in_a_wide_table_only_real_groups_are_drawn_apart(shift):
    rows = np.random.default_rng(0).normal(size=(60, 300))
    rows[:, :60] += shift * np.eye(3)[np.arange(60) % 3].repeat(20, axis=1)
    study = cr.analyze(rows, methods="tied", k=3, choose="tied-3", jobs=1)
    view, labels = study.view, study.view.featured.labels
    assert silhouette_score(canonical_analysis(view.projections.points, labels).scores, labels) > 0.45
    apart = silhouette_score(view.canonical["tied-3"].scores, labels)
    assert apart > 0.5 if shift else apart < 0.2
    assert ("Pairs of columns" in sections.the_clusters(study)._repr_html_()) == bool(shift)


def test_a_held_out_row_lies_on_the_discriminant_of_the_other_folds():
    codes = np.arange(80) % 2
    rows = np.random.default_rng(0).normal(size=(80, 6)) + codes[:, None]
    folds = folds_of(rows, seed=0)
    scores = held_out(canonical_analysis(rows, codes), codes, folds).scores[:, 0]
    for out, _ in folds:
        expected = LinearDiscriminantAnalysis().fit(rows[~out], codes[~out]).decision_function(rows[out])
        assert abs(np.corrcoef(scores[out], expected)[0, 1]) == pytest.approx(1)


@pytest.mark.parametrize("metric", ["euclidean", "gower"])
def test_steps_make_no_islands_and_groups_do(metric):
    rng, group = np.random.default_rng(0), np.arange(240) % 2
    rows = pd.DataFrame(rng.normal(size=(240, 3)) + 9 * group[:, None]).add_prefix("size")
    rows = rows.assign(kind=rng.choice(["a", "b"], 240), grade=rng.integers(1, 4, 240))
    assert islands(with_labels(rows, group, metric=metric, numeric="grade")) == 2


def test_the_map_is_of_the_view_that_was_clustered():
    rng, group = np.random.default_rng(0), np.arange(120) % 2
    rows = np.column_stack([rng.normal(size=(120, 2)) + 6 * group[:, None], rng.normal(size=(120, 40))])
    study = cr.analyze(rows, k=2, jobs=1)
    by_view = {each.view.key: name for name, each in study.pool.candidates.items()}
    assert [islands(study.choose(by_view[key])) for key in ("selected", "prepared")] == [2, 1]


def test_a_map_takes_a_perplexity_and_a_column(penguins_study):
    plot = penguins_study.chosen.plot
    assert [key.get_text() for key in plot.tsne(colour="sex").legends[0].texts] == ["female", "male"]
    near, far = (plot.tsne(each, "body_mass_g").axes[0].collections[0] for each in (5, 30))
    assert np.ptp(near.get_offsets()) > np.ptp(far.get_offsets()) and 2700 < near.get_array().min() < 3500
    for given, message in [({"perplexity": 500}, "from 1 to 113"), ({"colour": "sexx"}, "'sex'")]:
        with pytest.raises(cr.InputError, match=message):
            plot.tsne(**given)


def test_thirty_clusters_each_have_a_number_or_a_key(blobs):
    study = with_labels(blobs(300, 4, 30), np.arange(300) % 30 + 1)
    numbers = [str(number) for number in range(1, 31)]
    for figure in (study.chosen.plot.canonical(), study.chosen.plot.tsne()):
        texts = figure.axes[0].texts
        assert [text.get_text() for text in texts] == numbers
        assert len({text.get_position() for text in texts}) == 30
    assert [
        tick.get_text().strip() for tick in study.chosen.plot.silhouette().axes[0].get_xticklabels()
    ] == numbers
    assert len({to_hex(key.get_color()) for key in study.chosen.plot.pairs().legends[0].legend_handles}) == 30


def test_a_cluster_keeps_its_look_on_a_map_of_places_after_a_merge():
    rng, group = np.random.default_rng(0), np.arange(90) % 3
    rows = pd.DataFrame(rng.normal(size=(90, 2)) + 12 * group[:, None], columns=["latitude", "longitude"])
    merged = with_labels(rows, group + 1).merge(1, 2)
    assert look(merged.view.featured, 1).colour == colour(2)
    html = sections.the_verdict(merged)._repr_html_() + sections.the_clusters(merged)._repr_html_()
    drawn = "".join(b64decode(chart).decode() for chart in re.findall(r"svg\+xml;base64,([\w+/=]+)", html))
    assert "°N" in drawn and colour(2) in drawn and colour(1) not in drawn
