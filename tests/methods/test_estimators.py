"""The user's estimators and labels, alone and against the default search."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.cluster import DBSCAN, AgglomerativeClustering, Birch, FeatureAgglomeration, KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler

import clusterreport as cr
from clusterreport.methods.estimator_specs import from_spec, to_spec
from clusterreport.methods.sampling import sampled
from clusterreport.methods.search import search
from clusterreport.options import Options
from clusterreport.preparation.dataset import load

GROUPS = np.arange(120) % 3
TABLE = pd.DataFrame(8 * np.eye(5)[GROUPS] + np.random.default_rng(0).normal(size=(120, 5))).add_prefix("x")


def trials(**options):
    parsed = Options.parse(options)
    found = search(sampled(load(TABLE, parsed), parsed)[0], parsed)
    return [trial for trial in found.trials if trial.is_offered]


def test_all_is_the_default_search_and_labels_and_estimators_join_it():
    plain = cr.analyze(TABLE)
    pd.testing.assert_frame_equal(cr.analyze(TABLE, methods="all").scores, plain.scores)
    poor = np.arange(120) % 2
    study = cr.analyze(TABLE, methods=["all", KMeans(15)], labels={"mine": poor})
    assert adjusted_rand_score(GROUPS, study.chosen.labels) == 1
    assert "mine" in study and "KMeans-15" in study
    assert set(plain.scores["method"]) <= set(study.scores["method"])
    assert {each.view.key for each in study.pool.candidates.values()} > {"prepared", "selected"}


def test_estimators_run_in_every_view_that_they_can():
    found = trials(methods=["all", Birch(n_clusters=4), make_pipeline(PCA(5), KMeans(4))])
    views = {
        key: {each.view_name for each in found if each.method.key == key} for key in ("Birch", "Pipeline")
    }
    assert views["Birch"] == {each.view_name for each in found} > {"prepared", "selected"}
    assert views["Pipeline"] == {"prepared"}  # the others have three columns


@pytest.mark.parametrize(
    ("estimator", "ks"),
    [
        (KMeans(n_clusters=None), [3, 4]),
        (KMeans(), [3, 4, 8]),
        (KMeans(5), [5]),
        (GaussianMixture(), [3, 4]),
        (AgglomerativeClustering(None, distance_threshold=10), [3]),
        (Pipeline([("skipped", "passthrough"), ("axes", PCA(2)), ("last", GaussianMixture())]), [3, 4]),
    ],
)
def test_an_unset_number_of_clusters_is_tried_over_k(estimator, ks):
    before = repr(estimator)
    assert [trial.k for trial in trials(methods=[estimator], k="3-4")] == ks
    assert repr(estimator) == before


def test_with_all_only_what_was_named_may_have_another_k():
    study = cr.analyze(TABLE, methods=["all", DBSCAN(1.8)], k=2)
    assert "DBSCAN-3" in study.pool.candidates[study.chosen.name].found_by
    assert cr.analyze(TABLE, methods="all", k=2).chosen.k == 2


@pytest.mark.slow
def test_a_pipeline_is_refitted_at_its_k_and_reproduced_from_its_bundle(tmp_path):
    pipeline = make_pipeline(MinMaxScaler((0, 2)), FeatureAgglomeration(4), PCA(2), KMeans(n_init=3))
    study = cr.analyze(TABLE, methods=[pipeline], k="2-4")
    assert study.chosen.name == "Pipeline-3"
    assert study.chosen.stability()["jaccard"].min() == 1
    bundle = cr.report(study, out=tmp_path / "bundle", formats="html", include_data=True)
    assert pd.read_csv(bundle / "labels.csv")["cluster"].tolist() == study.chosen.labels.tolist()
    (stored,) = yaml.safe_load((bundle / "config.yaml").read_text())["estimators"]
    assert repr(from_spec(stored)) == repr(pipeline)
    subprocess.run([sys.executable, "-m", "clusterreport", "reproduce", bundle], check=True)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"name": "Pipeline", "steps": [{"name": "os.system"}, {"name": "KMeans"}]}, "no scikit-learn trans"),
        ({"name": "Pipeline", "steps": [{"name": "PCA"}]}, "no scikit-learn clusterer"),
        ({"name": "Pipeline", "steps": "PCA"}, "needs steps"),
        (
            {
                "name": "Pipeline",
                "steps": [{"name": "FunctionTransformer", "params": {"func": "print"}}, {"name": "KMeans"}],
            },
            "'func' parameter",
        ),
    ],
)
def test_a_config_names_no_other_code(spec, message):
    with pytest.raises(cr.InputError, match=message):
        trials(estimators=[spec])


def test_a_config_loads_no_cache():
    assert from_spec({"name": "OPTICS", "params": {"memory": "cache"}}).memory is None


def test_what_a_config_cannot_hold_is_refused():
    class Own(PCA):
        pass

    for step, message in [(Own(), "own transformers, not Own"), (FunctionTransformer(np.exp), "the func of")]:
        with pytest.raises(cr.InputError, match=message):
            to_spec(make_pipeline(step, KMeans()))
