from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport.catalog.aims import AIMS
from clusterreport.options import Options
from clusterreport.preparation.dataset import load
from clusterreport.selection.choice import choose
from clusterreport.selection.evidence import Evidence
from clusterreport.selection.ranking import Ranking

OPTIONS = Options.parse({"methods": "kmeans,single,ward", "k": "2-4", "scale": "none"})


@pytest.fixture(scope="module")
def gathered():
    rng = np.random.default_rng(0)
    points = np.r_[rng.normal(size=(60, 2)), rng.normal(7, size=(60, 2)), [[30, -30]]]
    return Evidence.fit(load(points, OPTIONS), OPTIONS)


def test_a_choice_does_not_depend_on_earlier_ones(gathered):
    pool, used, fresh = gathered.pool, replace(gathered), replace(gathered)
    choose(used, AIMS["separated"])
    used.stability(pool.candidates)
    first, second = (
        Ranking(evidence, choose(evidence, AIMS["compact"]), pool, pd.RangeIndex(121))
        for evidence in (used, fresh)
    )
    pd.testing.assert_frame_equal(first.scores, second.scores)
    assert (first.choice.finalists, first.undefined) == (second.choice.finalists, second.undefined)


def test_scores_eligibility_and_the_default_aim_need_no_calibration(gathered):
    evidence = replace(gathered)
    assert set(evidence.eligible) < set(evidence.scores.index)
    assert choose(evidence, AIMS["natural"]).basis == "expected_ari"
    assert "calibration" not in vars(evidence)


def test_every_higher_score_has_its_reason(gathered):
    choice = choose(replace(gathered), AIMS["hennig2013"])
    higher = choice.overall[choice.overall > choice.overall[choice.recommended]]
    assert list(choice.passed_over) == list(higher.sort_values(ascending=False).index) != []
    assert {fault.kind for fault in choice.passed_over.values()} <= {"small", "dominant"}


def test_a_hundred_far_apart_groups_are_found():
    rng, groups = np.random.default_rng(3), np.arange(100).repeat(22)
    study = cr.analyze(rng.normal(0, 8, (100, 6))[groups] + rng.normal(0, 0.3, (len(groups), 6)))
    assert study.verdict.structure == "clear"
    assert adjusted_rand_score(groups, study.chosen.labels) > 0.95
