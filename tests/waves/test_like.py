"""A second wave follows the first: its clusters, their names and colours, and the bundle that repeats it."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import clusterreport as cr
from clusterreport import sections
from clusterreport.bundle.config import override, read_config
from clusterreport.bundle.tables import read_csv
from clusterreport.plotting.palette import colour
from clusterreport.runner.assign import assign_and_report
from clusterreport.runner.reproduce import reproduce
from clusterreport.sections.brief import the_brief
from clusterreport.sections.deck import the_deck
from clusterreport.waves.redrawing import redraw

CENTRES = {"West": (0, 0), "East": (14, 0), "North": (0, 14), "Far": (30, 30)}
CENTRES |= {"Left": (-4, 14), "Right": (4, 14), "Middle": (7, 0)}
FIRST = {"West": 150, "East": 100, "North": 60}
QUICK = {"methods": "kmeans", "k": "2-5", "truth": "churn"}
RELEASED = Path(__file__).parents[1] / "runner"


def quarter(seed, first_id=0, churn=0.2, **sizes):
    """Rows around the centres, and the name that each deserves."""
    rng, names = np.random.default_rng(seed), np.repeat(list(sizes), list(sizes.values()))
    points = np.array([CENTRES[name] for name in names]) + rng.normal(size=(len(names), 2))
    rows = pd.DataFrame(points, columns=["x", "y"])
    rows.insert(0, "customer_id", [f"C{first_id + at:05}" for at in range(len(rows))])
    rows["churn"] = np.where(rng.random(len(rows)) < np.where(names == "West", churn, 0.2), "yes", "no")
    return rows, list(names)


def text(section):
    return " ".join(BeautifulSoup(section._repr_html_(), "html.parser").get_text(" ").split())


def fates(study):
    return study.changes["fate"].tolist()


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    import nbformat

    cells = ["data = None\noptions = {}", "import clusterreport as cr\nstudy = cr.analyze(data, **options)"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.cells[0].metadata["tags"] = ["parameters"]
    nbformat.write(notebook, path := tmp_path_factory.mktemp("template") / "quick.ipynb")
    return {"notebook": path, "formats": []}


@pytest.fixture(scope="module")
def first(tmp_path_factory, template):
    folder = tmp_path_factory.mktemp("first")
    quarter(0, **FIRST)[0].to_csv(folder / "q1.csv", index=False)
    return cr.report(folder / "q1.csv", folder / "q1", names="1=West,2=East,3=North", **QUICK, **template)


def test_names_order_and_styles_go_with_the_clusters_and_sizes_are_tested(first):
    rows, deserved = quarter(1, first_id=1000, churn=0.7, West=60, East=100, North=150)
    study = cr.analyze(rows, like=first, **QUICK)
    assert list(study.chosen.labels) == deserved and list(study.chosen.sizes.index) == list(FIRST)
    assert study.chosen.name == study.verdict.recommended and study.view.featured.styles == (0, 1, 2)
    assert list(study.assign(rows)["cluster"]) == deserved
    assert study.changes["finding"].tolist() == ["down", "no clear change", "up"]
    moved = [
        each.cluster.name for each in study.view.comparison.outcomes if each.cluster and each.p is not None
    ]
    assert moved == ["West"] and study.earlier_labels is None
    assert "“North” rose from 19% to 48%" in text(sections.the_verdict(study))
    assert "“North” rose from 19% to 48%" in text(the_brief(study.view)[0])
    [slide] = (each for each in the_deck(study.view)[1] if each.title.startswith("Since the earlier wave"))
    for bars, bundle in zip(
        slide.bars, [pd.read_csv(first / "labels.csv").cluster, pd.Series(deserved)], strict=True
    ):
        assert [each.value for each in bars.values] == pytest.approx(bundle.value_counts(True)[list(FIRST)])
    assert list(pickle.loads(pickle.dumps(study)).choose("kmeans-4").chosen.sizes.index[:2]) == [
        "West",
        "East",
    ]


@pytest.mark.parametrize(
    ("sizes", "expected", "names", "sentence"),
    [
        ({**FIRST, "Far": 200}, "same same same new", "West East North 4", "Cluster 4 is new"),
        ({"West": 150, "North": 60}, "same same gone", "West North", "“East” is gone"),
        ({"West": 150, "North": 60, "Far": 90}, "same same new gone", "West North 4", "“East” is gone"),
        (
            {"West": 150, "East": 100, "Left": 40, "Right": 40},
            "same same split",
            "West East 4 5",
            "“North” split into",
        ),
        ({"Middle": 250, "North": 60}, "same merged", "North 4", "“West” and “East” merged into cluster 4"),
    ],
)
def test_new_gone_split_and_merged(sizes, expected, names, sentence, first):
    study = cr.analyze(quarter(2, **sizes)[0], like=first, **QUICK)
    assert fates(study) == expected.split() and list(study.chosen.sizes.index) == names.split()
    assert sentence in text(sections.the_changes(study)) and sentence in text(sections.the_verdict(study))
    styles = dict(zip(names.split(), study.view.featured.styles, strict=True))
    assert all(style == list(FIRST).index(name) for name, style in styles.items() if name in FIRST)
    assert not {colour(style) for name, style in styles.items() if name not in FIRST} & set(
        map(colour, range(3))
    )


@pytest.mark.slow
def test_an_edited_reading_is_found_again_and_lasts_into_a_third_wave(tmp_path, template):
    edited = cr.analyze(quarter(0, **FIRST)[0], **QUICK).merge(2, 3).split(1, k=2)
    before = cr.report(edited.choose(names={2: "Rest"}), tmp_path / "q1", **template)
    for wave in (2, 3):
        rows = quarter(wave, **FIRST)[0]
        study = cr.analyze(rows, **override(read_config(before / "config.yaml"), {"like": before}))
        assert fates(study) == ["same"] * 3 and list(study.chosen.sizes.index) == ["1", "Rest", "4"]
        assert (
            study.chosen.labels == edited.assign(rows)["cluster"].astype(str).replace("2", "Rest")
        ).mean() > 0.95
        assert study.chosen.name == "wave" and study.chosen.stability()["jaccard"]["Rest"] > 0.9
        before = cr.report(study, tmp_path / f"q{wave}", **template)
    assert "By itself, the search" in text(sections.the_verdict(study))


def test_the_report_says_when_the_earlier_clusters_are_not_borne_out(first):
    rows = quarter(1, **FIRST)[0]
    rows[["x", "y"]] = np.random.default_rng(0).uniform(-10, 25, (len(rows), 2))
    study = cr.analyze(rows, like=first, **QUICK)
    assert study.chosen.name == study.verdict.recommended
    assert "do not bear out" in text(sections.the_verdict(study))


def test_edits_and_names_build_on_what_was_inherited(first):
    rows = quarter(2, West=150, North=60, Far=90)[0]
    study = cr.analyze(rows, like=first, **QUICK)
    assert list(study.merge("West", 3).chosen.sizes.index) == ["West + North", "4"]
    assert list(study.choose(names={"West": "Loyal", 4: "North"}).chosen.sizes.index) == [
        "Loyal",
        "3",
        "North",
    ]
    split = cr.analyze(rows, like=first, edit="split=North,k=2", k="2-3", methods="kmeans", ignore="churn")
    assert split.view.unnamed.cluster_names == ("1", "3", "4", "5")
    shrunk = cr.analyze(quarter(2, West=150, East=100)[0], like=first, **QUICK).split(1, k=2)
    assert shrunk.view.unnamed.cluster_names[-1] == "4" and shrunk.view.featured.styles[-1] == 3


@pytest.mark.slow
def test_the_bundle_stands_alone_after_replacing_the_earlier_one(first, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = Path(shutil.copytree(first, tmp_path / "segments"))
    rows = quarter(3, first_id=40, West=80, East=130, North=100)[0]
    rows.to_csv("q2.csv", index=False)
    cr.report("q2.csv", folder, like=folder, formats="html,xlsx", **QUICK)
    labels, old = read_csv(folder / "labels.csv"), read_csv(first / "labels.csv").set_index("customer_id")
    assert list(labels["earlier"]) == list(old["cluster"].reindex(rows["customer_id"], fill_value=""))
    page = " ".join(
        BeautifulSoup((folder / "report.html").read_text("utf-8"), "html.parser").get_text().split()
    )
    assert "270 cases are in both waves" in page and "40 joined and 40 left" in page
    assert {"Size changes", "Moves"} <= set(openpyxl.load_workbook(folder / "report.xlsx").sheetnames)
    for file in folder.iterdir():
        assert not any(
            word.encode() in file.read_bytes() for word in (str(tmp_path), str(first.parent), "C00001")
        )
    assert reproduce(folder, {}, None, print)[0] == []
    again = cr.analyze(quarter(4, **FIRST)[0], **read_config(folder / "config.yaml"))
    assert again.view.comparison.source == "q2.csv"


@pytest.mark.slow
def test_each_sheet_of_one_workbook_is_a_wave_of_its_own(tmp_path, template):
    workbook, folder = tmp_path / "quarters.xlsx", tmp_path / "segments"
    waves = [
        quarter(0, **FIRST),
        quarter(1, West=60, East=100, North=150),
        quarter(2, West=100, East=150, North=60),
    ]
    with pd.ExcelWriter(workbook) as writer:
        for number, (rows, _) in enumerate(waves, 1):
            rows.to_excel(writer, sheet_name=f"Q{number}", index=False)
    cr.report(workbook, folder, sheet="Q1", names="1=West,2=East,3=North", **QUICK, **template)
    cr.report(workbook, folder, sheet="Q2", like=folder, **QUICK, **template)
    assert list(read_csv(folder / "labels.csv")["cluster"]) == waves[1][1]
    third = cr.analyze(workbook, **read_config(folder / "config.yaml") | {"sheet": "Q3"})
    assert list(third.chosen.labels) == waves[2][1]


@pytest.mark.slow
def test_a_study_is_reported_after_the_earlier_bundle_has_gone_and_a_command_can_run_twice(
    first, tmp_path, template
):
    earlier, (rows, deserved) = (
        shutil.copytree(first, tmp_path / "q1"),
        quarter(1, West=60, East=100, North=150),
    )
    rows.to_csv(tmp_path / "q2.csv", index=False)
    study = cr.analyze(tmp_path / "q2.csv", like=earlier, **QUICK)
    shutil.rmtree(earlier)
    bundle = cr.report(study, tmp_path / "q2", **template)
    cr.report(tmp_path / "q2.csv", bundle, like=bundle, **QUICK, **template)
    assert list(read_csv(bundle / "labels.csv")["cluster"]) == deserved
    assert json.loads((bundle / "earlier.json").read_bytes())["wave"]["source"] == "q1.csv"


@pytest.mark.parametrize("has_data", [True, False])
@pytest.mark.parametrize(("folder", "file"), [("format1", "shops.csv"), ("format2", "shoppers.csv")])
def test_released_bundles_are_followed(folder, file, has_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bundle = shutil.copytree(
        RELEASED / folder, "old", ignore=None if has_data else shutil.ignore_patterns("data")
    )
    rows, old = (
        pd.read_csv(RELEASED / folder / "data" / file),
        read_csv(Path(bundle, "labels.csv"))["cluster"],
    )
    kept = ((old != old.mode()[0]) | (old.index % 2 == 0)).to_numpy()  # the largest is now the smallest
    study = cr.analyze(rows[kept], like=bundle, methods="kmeans")
    assert (study.chosen.labels.astype(str) == old[kept]).mean() > 0.95
    assert "older format" in text(sections.the_changes(study)) and study.earlier_labels.astype(
        str
    ).tolist() == list(old[kept])


@pytest.mark.parametrize(
    ("like", "message"), [("absent", "is not a report bundle"), (None, "built on 'y', which this data lacks")]
)
def test_a_wrong_bundle_is_refused_before_the_search(like, message, first, monkeypatch):
    monkeypatch.setattr("clusterreport.analysis.Evidence", None)
    with pytest.raises(cr.InputError, match=f"--like cannot follow .*{message}"):
        cr.analyze(quarter(1, **FIRST)[0].rename(columns={"y": "z"}), like=like or first)


def test_the_drift_report_shares_the_section(first, tmp_path, monkeypatch):
    rows = quarter(5, churn=0.8, West=90, East=160, North=60)[0]
    rows.assign(x=rows["x"] + (rows["y"] > 7) * 1.5).to_parquet(new := tmp_path / "new.parquet")
    monkeypatch.setattr("clusterreport.assigning.pipeline._MOST_ROWS_PER_PART", 70)
    options = {"data": None, "portable": False, "with_report": False, "reading": {}}
    found = assign_and_report(first, new, tmp_path / "a.csv", **options).drift.clusters
    assert [(each.cluster.name, each.column) for each in found.profiles] == [("North", "x")]
    assert found.outcomes[0].finding == "moved"
    assert found.outcomes[0].now == pytest.approx((rows["churn"][:90] == "yes").mean())
    assert found.moves.cases[0] == [90, 60, 0, 0]


def test_weights_count_in_both_waves(tmp_path, template):
    rows, names = quarter(0, **FIRST)
    rows["w"] = np.random.default_rng(0).uniform(0.5, 1.5, len(rows))
    bundle = cr.report(rows, tmp_path / "q1", row_weight="w", **QUICK, **template)
    rows["w"] *= np.where(np.array(names) == "North", 400, 100)
    shares = rows.groupby(np.array(names))["w"].sum() / rows["w"].sum()
    changes = cr.analyze(rows, like=bundle, row_weight="w", **QUICK).changes
    assert (
        changes["now"].tolist() == pytest.approx(shares[list(FIRST)].tolist())
        and changes["finding"].iloc[2] == "up"
    )
    unweighted = cr.analyze(rows.drop(columns="w"), like=bundle, **QUICK)
    assert "Only one of the waves has weights" in text(sections.the_changes(unweighted))


@pytest.mark.slow
def test_known_rows_name_their_groups_and_the_rest_is_inherited(first, tmp_path, template):
    rows, deserved = quarter(1, West=60, East=100, North=150)
    known = pd.Series(["Mine"] * 3 + ["East"] * 3, [200, 201, 202, 100, 101, 102])
    study = cr.analyze(rows, like=first, **QUICK).choose(known=known)
    assert list(study.chosen.sizes.index) == ["West", "East", "Mine"] and fates(study) == ["same"] * 3
    assert list(study.chosen.labels) == list(study.assign(rows)["cluster"])
    assert list(study.chosen.labels) == [name.replace("North", "Mine") for name in deserved]
    assert study.view.featured.styles == (0, 1, 2) and study.known["right"].all()
    assert "are named after, and compared with, those of q1.csv" in text(sections.the_verdict(study))
    edited = study.merge("West", "East")
    labels = read_csv(cr.report(edited, tmp_path / "q2", **template) / "labels.csv")["cluster"]
    assert list(labels) == list(edited.chosen.labels) and set(labels) == {"West + East", "Mine"}


def test_a_split_within_the_old_radius_is_found_unless_the_cluster_was_the_analysts(tmp_path, template):
    def wave(seed, apart):
        rng = np.random.default_rng(seed)
        rows = rng.normal(size=(450, 5)) * [1, 1, 6, 6, 6]
        rows[:, 0] += np.repeat([0, 80, 160], 150)
        rows[:150, 1] += np.tile([-apart, apart], 75)
        return pd.DataFrame(rows, columns=list("abcde"))

    bundle = cr.report(wave(0, 0), tmp_path / "q1", methods="kmeans", k=3, scale="none", **template)
    rows = wave(1, 3.5)
    parts = np.where(rows["a"] < 40, rows["b"] > 0, 1 + rows["a"] // 80 + (rows["a"] % 80 > 40))
    later = cr.analyze(rows, like=bundle, labels=parts)
    earlier, best = later.analysis.earlier, later.view.featured
    assert fates(later) == ["same", "same", "split"]
    assert redraw(earlier, best, "clear").codes.max() == 3
    earlier.wave.steered = [0, 1, 2]
    assert redraw(earlier, best, "clear").codes.max() == 2


def test_without_any_rule_recurring_ids_match_the_clusters(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bundle = Path(shutil.copytree(RELEASED / "format2", "old", ignore=shutil.ignore_patterns("data")))
    model = json.loads((bundle / "model.json").read_bytes())
    (bundle / "model.json").write_text(json.dumps({key: model[key] for key in model if key != "portable"}))
    rows, old = pd.read_csv(RELEASED / "format2/data/shoppers.csv"), read_csv(bundle / "labels.csv")
    rows.loc[::2, "id"] += "b"
    study = cr.analyze(rows, like=bundle, methods="kmeans", k=3)
    assert (study.chosen.labels == old["cluster"]).mean() > 0.9
    assert "matched by IDs" in text(sections.the_changes(study))
    with pytest.raises(cr.InputError, match="needs its labels.csv and the earlier data"):
        cr.analyze(rows.drop(columns="id"), like=bundle)
