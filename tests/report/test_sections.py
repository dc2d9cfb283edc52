import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score, precision_recall_fscore_support

from clusterreport.disclosure.control import DEFAULT
from clusterreport.plotting.palette import colour, marker
from clusterreport.profiling import projections
from clusterreport.profiling.comparisons import aspects_with_ari, confusion_matrix
from clusterreport.sections.page_one.answer import headline
from clusterreport.sections.wording.candidates import objection


def texts(row):
    return [" ".join(cell.get_text(" ").split()) for cell in row]


def test_the_report_opens_with_the_verdict_and_has_every_section(penguins_page):
    assert [h.get_text() for h in penguins_page.main.find_all("h2")] == [
        *("Verdict", "The clusters", "Why this clustering", "Quality profiles", "How many clusters"),
        *("Pictures", "Agreement", "Data and method", "Appendix"),
    ]
    assert headline(penguins_page.study.view) in penguins_page.first_page
    assert len(penguins_page.html.encode()) < 3_000_000


def test_sizes_and_medians_are_those_of_the_labels(penguins_page, penguins_csv):
    study = penguins_page.study
    groups = pd.read_csv(penguins_csv).groupby(study.labels_of(study.verdict.recommended))
    for row, size in zip(penguins_page.table_after("Verdict")[1:], groups.size(), strict=True):
        assert texts(row)[2].endswith(f" {size} rows")
    masses = next(
        texts(row) for row in penguins_page.table_after("Typical values") if row[0].text == "body mass (g)"
    )
    shown = [float(cell.split()[0].replace(",", "")) for cell in masses[1:-2]]
    assert shown == pytest.approx(groups.body_mass_g.median().tolist(), abs=25)


def test_agreement_and_class_scores_match_scikit_learn(penguins_page):
    study = penguins_page.study
    first, second = (study.pool.candidates[name].labels for name in study.verdict.finalists[:2])
    assert study.view.agreement(*study.verdict.finalists[:2]) == pytest.approx(
        adjusted_rand_score(first, second)
    )
    truth = study.data.truths["species"].codes[study.pool.sample]
    clusters = np.where(np.arange(len(truth)) % 5, truth, (truth + 1) % 3)  # with no count that is withheld
    predicted = pd.Series(truth).groupby(clusters).transform(lambda classes: classes.mode()[0])
    precision, recall, *_ = precision_recall_fscore_support(truth, predicted, zero_division=0)
    crossing = confusion_matrix(clusters, replace(study.data.truths["species"], codes=truth), DEFAULT)
    assert (crossing.precision, crossing.recall) == (pytest.approx(precision), pytest.approx(recall))


def test_aspects_are_rank_correlations_with_good_values_high(penguins_study):
    scores = penguins_study.scores.drop("species")
    aspects = aspects_with_ari(scores)
    assert aspects["gamma"] == pytest.approx(scores.gamma.corr(scores.ari, method="spearman"))
    assert aspects["davies_bouldin"] == pytest.approx(
        -scores.davies_bouldin.corr(scores.ari, method="spearman")
    )


def test_every_figure_has_alt_text_and_a_hint(penguins_page):
    charts = penguins_page.main.find_all("svg")
    assert len(charts) > 15
    for chart in charts:
        assert len(chart["aria-label"]) > 20
        assert "hint" in chart.find_previous("h3").find_next_sibling("p")["class"]


def marked_best(page):
    header, *rows = page.table_after("Other indexes of the candidates")
    return {
        name
        for row in rows
        for name, cell in zip(texts(header), row, strict=True)
        if "best" in cell.get("class", [])
    }


def test_no_best_is_marked_across_k_by_an_index_that_cannot_compare_them(
    penguins_page, page_of, penguins_csv
):
    tied_to_k = {"SSE†", "Purity", "Pair prec.", "Pair recall"}
    assert {"Silh.†", "ARI"} <= marked_best(penguins_page)
    assert not tied_to_k & marked_best(penguins_page)
    assert tied_to_k <= marked_best(page_of(penguins_csv, k=4).only("the_appendix"))
    assert "Favours round clusters" in penguins_page.words
    assert "RWI and VIN are reconstructions" in penguins_page.words


def test_a_long_narrow_table_is_set_in_two_halves(page_of, blobs):
    page = page_of(blobs(k=1), k="2-18").only("the_appendix")
    _, *rows = map(texts, page.table_after("Other indexes of the candidates"))
    middle = len(rows[0]) // 2
    listed = [(row[start], row[start + 2]) for start in (0, middle) for row in rows if row[start]]
    assert listed == [(name, f"{value:.2f}") for name, value in page.study.scores.silhouette.items()]


def test_choices_skipped_methods_and_undefined_values_have_reasons(penguins_page):
    study = penguins_page.study
    reasons = [column.reason for column in study.data.columns] + [note.text for note in study.data.decisions]
    reasons += [*study.pool.skipped.values(), *study.undefined.values()]
    assert study.pool.skipped and study.undefined
    assert [reason for reason in reasons if reason.lower() not in penguins_page.words.lower()] == []


def test_without_structure_only_slices_are_offered(page_of):
    page = page_of(np.random.default_rng(0).uniform(size=(200, 3))).only("the_verdict")
    answer = page.main.find(class_="headline").get_text(" ")
    assert answer.startswith("The data shows no natural groups.")
    assert "slices" in answer
    assert not re.search(r"\d clusters", page.first_page)


def test_with_nothing_eligible_the_report_says_why(page_of):
    page = page_of(np.random.default_rng(0).normal(size=(200, 3)), methods="single")
    assert page.study.verdict.recommended is None
    assert "None of the clusterings tried can be recommended" in page.first_page
    assert objection(page.study.view, page.study.view.featured.name) in page.first_page
    assert "recommended" not in page.main.find("figcaption").text


def test_own_labels_are_compared_on_page_one(page_of, geyser_csv):
    names = list(pd.read_csv(geyser_csv).columns[2:])
    page = page_of(geyser_csv, labels=names, methods=[]).only("the_verdict")
    assert "Of your clusterings, “pdf3” (3 clusters) scores best." in page.first_page
    assert page.study.data.preparation.note in page.reasons
    assert {row[0].text.split(",")[0] for row in page.table_after("Your clusterings")[1:]} == set(names)


def test_poor_labels_of_ones_own_are_not_endorsed(page_of, blobs):
    page = page_of(blobs().assign(mine=np.arange(90) // 30), labels="mine", methods=[])
    assert not re.search("best described|[Rr]ecommended", page.first_page)
    assert re.search(r"How good it is\. None of \d+ kinds .* ranking score is −?0\.0", page.reasons)
    assert "little to do with the real groups" in page.first_page
    by_indexes = page.study.choose(aim="balanced")._repr_html_()
    assert re.search(r"It scores −.* worse on ", by_indexes)
    assert "score lower than a typical clustering" in by_indexes


def test_a_split_by_one_column_gets_a_warning(page_of, blobs):
    frame = blobs(k=1).assign(region=["north", "south"] * 45, mine=[1, 2] * 45)
    assert "only restate the column region" in page_of(frame, labels="mine", methods=[]).first_page


def test_sampling_and_mds_are_stated_and_ids_are_not_shown(page_of, blobs):
    frame = blobs(rows=300).assign(id=[f"secret{row}" for row in range(300)])
    page = page_of(frame, metric="manhattan", sample=25)
    assert "a random sample of 25 of the 300 rows" in page.first_page
    assert "an approximation of the distances" in page.first_page and "MDS" in page.words
    assert sum(int(texts(row)[2].split()[1]) for row in page.table_after("Verdict")[1:]) == 300
    assert "secret" not in page.html


def test_a_target_adds_the_prediction(page_of, blobs):
    frame = blobs(rows=300)
    frame["y"] = (frame.x0 - frame.x0.groupby(frame.index % 3).transform("mean")) * (frame.index % 3 - 1)
    page = page_of(frame, target="y").only("the_prediction")
    assert "Clusters help to predict y" in page.first_page
    shown = texts(page.table_after("On the rows set aside")[1])[1]
    assert float(shown) == pytest.approx(page.study.prediction.holdout.value, rel=0.01)


def test_accuracy_is_set_against_always_guessing(page_of, blobs):
    page = page_of(blobs(rows=200).assign(y=["no"] * 170 + ["yes"] * 30), target="y").only("the_prediction")
    assert "the most common value is right for 85%" in page.words


def test_a_failing_part_leaves_a_notice_and_the_rest(page_of, blobs, monkeypatch):
    def crash(*_):
        raise ZeroDivisionError("a private value")

    monkeypatch.setattr(projections, "tsne", crash)
    page = page_of(blobs())
    with pytest.raises(ZeroDivisionError):
        page.only("the_pictures")
    monkeypatch.delenv("CLUSTERREPORT_STRICT")
    (notice,) = page.main.find_all(class_="failed")
    assert "the exhibit “tsne”" in notice.text and "ZeroDivisionError" in notice.text
    assert notice.find_previous("h3").text == "Canonical discriminant plots"
    assert notice.find_next("h3").text == "Dendrograms"
    assert "a private value" not in page.html


def test_rings_are_named_by_their_places_and_shown_on_page_one(page_of):
    points, ring = make_circles((120, 80), noise=0.03, factor=0.3, random_state=0)
    frame = pd.DataFrame(points, columns=["x", "y"]).assign(ring=ring + 1)
    page = page_of(frame, labels="ring", methods=[]).only("the_verdict")
    names = [row[1].strong.text for row in page.table_after("Verdict")[1:]]
    assert names == ["Surrounds cluster 2", "Core, inside cluster 1"]
    assert page.main.svg["aria-label"].startswith("Map, coloured")


def test_a_stable_finer_finalist_and_a_closer_match_are_pointed_out(page_of):
    kind = np.repeat([0, 1, 2], [40, 40, 60])
    points = np.array([[0, 0], [0, 9], [60, 4]])[kind] + np.random.default_rng(0).normal(size=(140, 2))
    frame = pd.DataFrame(points, columns=["far", "near"]).assign(kind=kind)
    page = page_of(frame, truth="kind", scale="none", k="2-3", weights={"separation": 1})
    assert "Finer: splits cluster 1 into 2 The parts come back" in page.reasons
    assert "They differ most in near." in page.reasons
    assert "(3 clusters) matches kind better (agreement 1.00)" in page.reasons


def test_the_limits_of_the_range_of_k_are_stated(page_of, blobs):
    assert "3 is the most clusters that were tried" in page_of(blobs(), k="2-3").first_page
    assert "gives the same 3 clusters" in page_of(blobs(), k=3).first_page
    page = page_of(blobs().assign(mine=np.arange(90) // 30), k=3, labels="mine")
    assert "into the 3 clusters asked for" in page.first_page
    assert "Classic guides" not in page.only("how_many_clusters").words


def test_noise_and_rows_without_a_class_are_counted(page_of, blobs):
    frame = blobs().assign(mine=[-1] * 9 + [1, 2, 3] * 27, kind=["a", "b", "c"] * 28 + [None] * 6)
    page = page_of(frame, labels="mine", truth="kind", methods=[])
    assert texts(page.table_after("Verdict")[-1])[2] == "10% 9 rows"
    assert "random sample" not in page.words
    assert "6 rows with no class. Noise is left out too (9 rows)" in page.words


def test_the_tests_for_groups_show_z_and_name_the_null_once(penguins_page):
    rows = [texts(row) for row in penguins_page.table_after("Are there groups at all?")[1:]]
    expected = [test.z for test in penguins_page.study.evidence.structure.tests]
    assert [float(row[2].replace("−", "-")) for row in rows] == pytest.approx(expected, abs=0.05)
    assert not any("simulated" in row[1] for row in rows)


ODD_INPUTS = {
    "ten rows": lambda blobs: (blobs(rows=10, k=2), {}),
    "one column": lambda blobs: (blobs(columns=1), {}),
    "wide": lambda blobs: (blobs(rows=40, columns=2000), {}),
    "fifty clusters": lambda blobs: (blobs(rows=400, k=50), {"k": "49-50", "methods": "ward"}),
    "matrix": lambda blobs: (cdist(blobs(), blobs()), {"metric": "precomputed"}),
    "categories": lambda blobs: (blobs().gt(0).replace({True: "yes", False: "no"}), {"metric": "hamming"}),
    "one cluster": lambda blobs: (blobs().assign(mine="all"), {"labels": "mine", "methods": []}),
    "noise": lambda blobs: (
        blobs().assign(mine=[-1] * 9 + [1, 2, 3] * 27),
        {"labels": "mine", "methods": []},
    ),
}


@pytest.mark.parametrize("kind", ODD_INPUTS)
def test_odd_input_gives_a_short_report_with_no_stray_value(page_of, blobs, kind):
    data, options = ODD_INPUTS[kind](blobs)
    page = page_of(data, **options)
    assert not re.search(r"\b(nan|inf|1 rows|1 clusters)\b", page.words, re.IGNORECASE)
    assert len(page.main.find_all("tr")) < 250
    assert "t-SNE" in page.words


def test_users_text_stays_text(hostile_page, hostile_texts):
    assert hostile_page.main.h1.text == hostile_texts["title"]
    for text in hostile_texts["columns"] + hostile_texts["levels"]:
        assert text in hostile_page.text
    in_figures = {text.get_text() for text in hostile_page.main.select("svg text")}
    assert {*hostile_texts["clusters"], "<i>$7$"} <= in_figures
    assert not hostile_page.main.find_all(["script", "img", "b", "none"])


def test_fifty_clusters_each_have_their_own_look():
    assert len({(colour(style), marker(style)) for style in range(-1, 200)}) == 201
    assert len({colour(style) for style in range(-1, 30)}) == 31
