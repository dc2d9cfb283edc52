"""One method at one k gives its labels before the reference ensemble is fitted."""

import pickle

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.catalog.methods import METHODS
from clusterreport.methods.sampling import sampled
from clusterreport.methods.search import search
from clusterreport.options import Options
from clusterreport.preparation.dataset import load

_rng = np.random.default_rng(0)
GROUPS = pd.DataFrame(
    4 * np.eye(3).repeat(30, axis=0) + _rng.normal(size=(90, 3)), columns=list("abc")
).round()
CLOUD = pd.DataFrame(_rng.normal(size=(90, 3)), columns=list("abc"))


@pytest.mark.parametrize(
    ("table", "options"), [(GROUPS, {"sample": 60}), (CLOUD, {}), (CLOUD, {"aim": "segments"})]
)
def test_the_labels_come_first_and_are_those_of_the_rated_study(table, options):
    study = cr.analyze(table, methods="kmeans", k=3, **options)
    labels, copy = study.chosen.labels, pickle.loads(pickle.dumps(study))
    assert "evidence" not in vars(study.analysis)
    assert study.verdict.recommended == study.chosen.name and study[study.chosen.name] is study.chosen
    pd.testing.assert_series_equal(labels, study.view.chosen.labels)
    pd.testing.assert_series_equal(labels, copy.chosen.labels)
    assert study.chosen.sizes.sum() == len(study.chosen.assign(table))


def test_no_method_fits_otherwise_without_the_ensemble():
    options = Options(methods=[key for key, each in METHODS.items() if not each.is_supervised], k=[3])
    data = load(GROUPS.assign(kind=["x", "y"] * 45), options)
    alone, together = (
        search(sampled(data, options)[0], options, with_ensemble=each) for each in (False, True)
    )
    offered = [trial for trial in together.trials if trial.is_offered]
    assert len(alone.trials) > 15
    for one, other in zip(alone.trials, offered, strict=True):
        assert np.array_equal(one.fit.labels, other.fit.labels), one.method.key


def test_a_candidate_that_is_not_eligible_is_not_chosen():
    assert cr.analyze(CLOUD, methods="single", k=2).chosen is None
