from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport.selection.choosing_again import stability_of_choice
from clusterreport.tendency import result


def blobs(centres, rows=40, seed=0):
    noise = np.random.default_rng(seed).normal(size=(rows * len(centres), len(centres[0])))
    return np.repeat(centres, rows, axis=0) + noise


@pytest.fixture(scope="module")
def far_apart():
    return cr.analyze(blobs([[0, 0], [12, 0], [0, 12]]), methods="kmeans,gmm", k=range(2, 5))


@pytest.mark.parametrize("aim", ["natural", "compact", "gaussian", "segments", "hennig2013"])
def test_a_choice_that_is_beyond_doubt_costs_no_stability(far_apart, aim):
    study = far_apart.choose(aim=aim)
    assert study.chosen.k == 3
    assert study.view.stability.ari > 0.95 and study.view.stability.jaccard.min() > 0.95


def test_a_close_choice_lowers_the_stability_to_that_of_whole_analyses():
    table = blobs([[0, 0], [4, 0], [0, 14], [4, 14]])
    options = {"methods": "kmeans", "k": [2, 4], "scale": "none"}
    study, reruns = cr.analyze(table, **options), []
    for draw in range(8):
        rows = np.random.default_rng(draw).permutation(len(table))[:128]
        again = cr.analyze(table[rows], **options).chosen.labels
        reruns.append(adjusted_rand_score(study.chosen.labels.iloc[rows], again))
    stated, alone = study.view.stability, study.scores.at[study.chosen.name, "stability"]
    assert stated.ari < alone - 0.1
    assert stated.ari == pytest.approx(np.mean(reruns), abs=0.12)
    other = study.choose(study.verdict.finalists[1])
    assert other.view.stability.ari == other.scores.at[other.chosen.name, "stability"]


def test_a_verdict_at_its_limit_counts_the_slices_that_other_rows_would_get():
    study = cr.analyze(blobs([[10 * i, 0] for i in range(6)], 20), methods="kmeans", k=[2, 6], scale="none")

    def stability_at(z):
        tests = [result.TestResult("Tighter than chance", z, "weak", "")]
        structure = replace(study.evidence.structure, level="weak", tests=tests)
        return stability_of_choice(replace(study.evidence, structure=structure), study.choice).ari

    assert study.chosen.k == 6 and stability_at(10) > 0.95 and stability_at(3.4) < 0.75
