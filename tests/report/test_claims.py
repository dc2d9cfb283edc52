"""What page one says is true."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import clusterreport as cr
from clusterreport import sections
from clusterreport.catalog.indexes import PROFILE
from clusterreport.exhibits.blocks import Chart
from clusterreport.exhibits.section import walk
from clusterreport.sections.page_one.answer import headline
from clusterreport.sections.reasons.why import trade_off


def said(study, exhibit):
    return " ".join(str(block.text) for block in sections.the_verdict(study)[exhibit].blocks)


def judged(frame, **options):
    return cr.analyze(frame, **{"labels": "mine", "methods": []} | options)


@pytest.mark.parametrize("seed", range(4))
def test_no_trait_sets_a_value_beside_the_same_value(seed):
    rng, mine = np.random.default_rng(seed), np.arange(240) % 6
    shifts = rng.uniform(-0.5, 0.5, (6, 5))[mine]
    frame = pd.DataFrame(np.clip(np.round(3 + shifts + rng.normal(0, 0.6, (240, 5))), 1, 5)).add_prefix("q")
    cards = sections.the_verdict(judged(frame.assign(mine=mine + 1)))["clusters"].blocks[0]
    notes = [str(row[1].note).replace("\u00a0", " ") for row in cards.rows]
    compared = re.findall(r"(\S+) \((?:others )?(\S+)\)", " ".join(notes))
    assert compared and all(own != others for own, others in compared)
    tails = [
        (code, *found)
        for code, note in enumerate(notes)
        for found in re.findall(r"(q\d) (under|over|at most|at least) (\S+) in (\d+)%", note)
    ]
    assert tails
    for code, column, relation, cut, share in tails:
        compare = {
            "under": np.less,
            "over": np.greater,
            "at most": np.less_equal,
            "at least": np.greater_equal,
        }
        assert 100 * compare[relation](frame[column][mine == code], float(cut)).mean() == pytest.approx(
            int(share), abs=0.51
        )


def test_no_quality_is_both_better_and_worse():
    rng = np.random.default_rng(0)
    for _ in range(300):
        keys = list(rng.permutation(list(PROFILE))[: rng.integers(2, 9)])
        cut = rng.integers(len(keys))
        better, _, worse = trade_off(keys[:cut], keys[cut:]).partition("worse on ")
        qualities = [set(re.split(", but | and |better on ", side)) - {""} for side in (better, worse)]
        assert not qualities[0] & qualities[1]
    assert (
        trade_off(["diameter", "parsimony"], ["within_distance", "density"])
        == "better on simplicity, but worse on clean borders"
    )


@pytest.mark.parametrize(("k", "method"), [(3, "kmeans"), (1, "kmeans"), (1, "single")])
def test_a_lone_candidate_is_never_the_best(blobs, k, method):
    study = cr.analyze(blobs(k=k), methods=method, k=3)
    assert len(study.scores) == 1
    assert not re.search(
        r"best|most useful|highest|None of", f"{headline(study.view)} {said(study, 'reasons')}"
    )


def test_a_candidate_that_scores_higher_is_named_with_its_fault(blobs):
    frame = blobs(rows=200, k=2)
    frame.iloc[:3] += 40
    frame["fine"] = np.where(frame.index < 3, 3, frame.index % 2 + 1)
    frame["rough"], frame["poor"] = frame.index // 100 + 1, frame.index // 50 + 1
    study = judged(frame, labels="fine,rough,poor")
    assert study.scores["overall"].idxmax() == "fine" != study.verdict.recommended
    assert "scores best" not in headline(study.view)
    assert re.search("“fine” .* scores higher.* a cluster has only 3 rows", said(study, "reasons"))


def test_an_outcome_gets_its_rate_and_a_measured_truth_its_median(blobs):
    frame = blobs(rows=300).assign(mine=np.arange(300) % 3 + 1)
    frame["bought"] = (frame.index // 3 < frame.mine.map({1: 10, 2: 29, 3: 12})).astype(int)
    frame["income"] = 1000.0 * frame.mine + np.random.default_rng(0).normal(0, 50, 300)
    verdict = sections.the_verdict(judged(frame, truth="bought,income"))
    shown = verdict["clusters"].table
    assert shown["bought"].tolist() == pytest.approx([0.10, 0.29, 0.12])
    assert shown["Median income"].tolist() == pytest.approx(
        frame.groupby("mine").income.median().tolist(), rel=0.01
    )
    facts = {fact.label: fact.value for fact in verdict["cautions"].blocks[1].items}
    assert facts["bought"] == "10% to 29%" and "Match with bought" not in facts


def test_names_stand_in_place_of_numbers_in_every_table_and_figure(blobs):
    names = {1: "_Loyal $5 to $9", 2: "<b>Lapsed", 3: "=New"}
    frame = blobs().assign(kind=["a", "b", "c"] * 30)
    study = cr.analyze(frame, truth="kind", methods="ward", k=3, names=names)
    clusters, pictures = sections.the_clusters(study), sections.the_pictures(study)
    for exhibit in (
        sections.the_verdict(study)["clusters"],
        clusters["rules"],
        sections.the_agreement(study)["known_classes"],
    ):
        assert list(exhibit.table.index[:3]) == list(names.values())
    assert list(clusters["typical_values"].table.columns[:3]) == list(names.values())
    exhibits = clusters["distributions"], clusters["pairs"], pictures["canonical"], pictures["silhouettes"]
    for chart in walk(itertools.chain.from_iterable(exhibit.blocks for exhibit in exhibits)):
        if isinstance(chart, Chart):
            texts = {text.get_text() for text in chart.figure.findobj(Text)}
            assert set(names.values()) <= texts, chart.alt
