"""Page one is for someone who is not a statistician."""

import re

import numpy as np
import pandas as pd
import pytest

from clusterreport.catalog.methods import METHODS
from clusterreport.decisions import flags
from clusterreport.sections.wording.overall_score import score_note

TERMS = (
    r"ARI|BIC|ICL|MDS|Rand|Jaccard|Gaussian|mixtures?|eligible|candidates?|finalists?|refit\w*|calibrat\w+"
    r"|index|indexes|silhouette|standard deviations?|components?|significantly|ranking score|\(selected\)"
)
NAMES = "|".join(re.escape(method.name) for method in METHODS.values())
JARGON = re.compile(rf"(?<!\w)({TERMS}|{NAMES})(?!\w)", re.IGNORECASE)


@pytest.fixture(scope="module")
def pages(penguins_page, page_of, blobs):
    study, page = penguins_page.study, type(penguins_page)
    other_view = next(name for name in study if study.pool.candidates[name].view.key == "components")
    cloud = np.random.default_rng(0).normal(size=(120, 3))
    return {
        "default": penguins_page,
        **{aim: page(study.choose(aim=aim)) for aim in ("segments", "gaussian", "hennig2013")},
        "chosen": page(study.choose(other_view)),
        "edited": page(study.merge(1, 2)),
        "known": page(study.choose(known=pd.Series(["a", "a", "b", "b"], [0, 1, 200, 201]))),
        "weighted": page_of(blobs().assign(w=[1, 2] * 45), row_weight="w"),
        "slices": page_of(cloud),
        "nothing": page_of(cloud, methods="single"),
        "brought": page_of(blobs().assign(mine=np.arange(90) // 30), labels="mine", methods="ward"),
    }


def test_no_jargon_is_on_page_one(pages):
    found = {name: JARGON.findall(page.first_page) for name, page in pages.items()}
    assert found == {name: [] for name in pages}
    assert len(set(JARGON.findall(pages["default"].reasons))) >= 3


def test_the_methods_that_use_weights_are_named_further_down(pages):
    assert "Methods that use the weights: k-means." in pages["weighted"].only("data_and_method").words


def test_its_parts_come_in_order_and_every_change_has_its_flag(penguins_page):
    text = penguins_page.first_page
    parts = ["clear groups", "What sets it apart", "How sure this is", "What was decided", "What to do next"]
    assert sorted(parts, key=text.index) == parts
    changes = penguins_page.study.data.changes
    assert changes and all(each.effect in text and flags([each]) in text for each in changes)


def test_the_range_is_stated_only_for_clusters_that_the_search_found(pages):
    def told(match):
        return f"at {match.low:g} to {match.high:g}. Such a range holds 8 times in 10."

    verdict, edited = pages["default"].study.verdict, pages["edited"].study
    assert f"the real groups {told(verdict.match)}" in pages["default"].first_page
    assert edited.verdict.match == verdict.match
    assert not re.search("8 times in 10|Confidence|20 rows", pages["edited"].first_page)
    assert f"if there are any, {told(pages['slices'].study.verdict.match)}" in pages["slices"].first_page
    assert "8 times in 10" not in pages["known"].first_page + pages["nothing"].first_page
    assert pages["nothing"].study.verdict.match is None
    assert "real groups" not in pages["default"].reasons + score_note(pages["default"].study.view)


def test_it_says_whose_ranking_it_is(pages):
    own = "a trained model of clusterreport’s own. Hennig’s published weights can rank them instead. --aim h"
    for name, is_own in {"default": True, "segments": True, "hennig2013": False, "slices": False}.items():
        assert (own in pages[name].first_page) == is_own


def test_the_analysts_choice_is_told_beside_the_recommendation(pages):
    study = pages["chosen"].study
    match = study.view.agreement(study.chosen.name, study.verdict.recommended)
    assert "The analyst chose these clusters." in pages["chosen"].first_page
    assert f"recommendation has 3 clusters, and matches these at {match:.2f}" in pages["chosen"].first_page


def test_the_next_steps_suit_the_result(pages):
    assert "--names" in pages["default"].first_page and "--names" not in pages["nothing"].first_page
    assert "Groups may show in fewer or other columns" in pages["slices"].first_page
    assert "clusterreport ask" not in pages["known"].first_page
