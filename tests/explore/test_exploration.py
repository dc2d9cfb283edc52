"""The panel's steps, without widgets."""

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.explore.exploration import ASKED_AT_ONCE, Exploration

ODD = 'O\'Neil "<b>" \\ $x$, y=1'


def assert_code_gives_the_same(exploration):
    names = {"study": exploration.start}
    exec(exploration.code, names)
    pd.testing.assert_series_equal(names["mine"].chosen.labels, exploration.study.chosen.labels)
    assert names["mine"].options == exploration.study.options


def answer(exploration, groups, count):
    for _ in range(count):
        case = exploration.next_case()
        exploration.label(case, groups[case])


def test_steps_become_the_calls_that_one_would_type(study):
    exploration = Exploration(study)
    assert (exploration.study, exploration.code) == (study, "mine = study")
    exploration.weigh({"separation": 1, "entropy": 0})
    exploration.weigh({"separation": 2, "entropy": 0.5})
    exploration.pick("kmeans-2")
    exploration.pick("kmeans-4")
    exploration.merge(["1", "3"])
    exploration.name("2", "Loyal")
    exploration.split("1", 2)
    assert exploration.code.splitlines() == [
        "mine = study.choose(weights={'separation': 2, 'entropy': 0.5})",
        "mine = mine.choose('kmeans-4')",
        "mine = mine.merge(1, 3)",
        "mine = mine.choose(names={2: 'Loyal'})",
        "mine = mine.split(1, k=2)",
    ]
    assert_code_gives_the_same(exploration)


@pytest.mark.parametrize("seed", range(4))
def test_after_any_steps_the_code_gives_the_same_study(seed, study, shop):
    rng, exploration = np.random.default_rng(seed), Exploration(study)

    def clusters(count):
        return rng.choice(exploration.study.view.featured.cluster_names, count, replace=False).tolist()

    steps = [
        lambda: exploration.pick(str(rng.choice(list(study)))),
        lambda: exploration.weigh({"gamma": int(rng.integers(3)), "parsimony": int(rng.integers(2))}),
        lambda: answer(exploration, shop[1].replace("Old", ODD), 3),
        lambda: exploration.skip(exploration.next_case()),
        lambda: exploration.merge(clusters(2)),
        lambda: exploration.split(*clusters(1), 2),
        lambda: exploration.name(*clusters(1), f"{ODD} {rng.integers(3)}"),
        exploration.undo,
    ]
    for place in rng.integers(len(steps), size=12):
        before = exploration.study
        try:
            steps[place]()
        except cr.InputError:
            assert exploration.study is before
        assert_code_gives_the_same(exploration)


def test_clusters_follow_the_labels_from_the_second_group_and_asking_goes_on(study, shop):
    exploration, groups = Exploration(study), shop[1]
    assert (first := exploration.next_case()) == study.to_label(ASKED_AT_ONCE).index[0]
    exploration.label(first, groups[first])
    assert exploration.study is study
    exploration.skip(skipped := exploration.next_case())
    answer(exploration, groups.str.upper().where(groups == groups[first], groups), 19)
    assert len(exploration.answers) == 20 and skipped not in exploration.answers
    assert exploration.study.chosen.labels.tolist() == groups.tolist()
    exploration.pick("kmeans-4")
    exploration.follow_answers()
    assert exploration.study.chosen.labels.tolist() == groups.tolist()


def test_a_question_mark_names_no_group(study):
    exploration = Exploration(study)
    exploration.label(case := exploration.next_case(), "?")
    assert not exploration.groups and exploration.next_case() != case


def test_the_explored_studys_known_rows_count(study, shop):
    exploration = Exploration(study.choose(known=shop[1].iloc[:4]))
    answer(exploration, shop[1], 1)
    assert exploration.groups.total() == len(exploration.study.known) == 5
    assert_code_gives_the_same(exploration)


def test_undo_takes_back_an_answer_and_a_reset(study, shop):
    exploration = Exploration(study)
    answer(exploration, shop[1], 6)
    last, labelled = list(exploration.answers)[-1], exploration.study
    exploration.reset()
    assert (exploration.study, exploration.answers) == (study, {})
    exploration.undo()
    assert exploration.study is labelled
    exploration.undo()
    assert exploration.next_case() == last


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(240, 0, -1),
        pd.date_range("2020-01-01", periods=240),
        pd.MultiIndex.from_product([range(120), ["a", "b"]]),
    ],
    ids=["numbers", "days", "pairs"],
)
def test_the_code_names_cases_on_any_index(index, shop):
    frame, groups = (each.set_axis(index) for each in shop)
    exploration = Exploration(cr.analyze(frame, methods="kmeans", k="2-4"))
    answer(exploration, groups, 8)
    assert exploration.follows_answers
    assert_code_gives_the_same(exploration)


def test_every_case_of_a_small_table_can_be_answered(shop):
    frame, groups = (each.iloc[:24] for each in shop)
    exploration = Exploration(cr.analyze(frame, methods="kmeans", k=2))
    exploration.skip(exploration.next_case())
    answer(exploration, groups, 23)
    assert exploration.next_case() is None
