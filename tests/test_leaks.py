"""Values and categories that fewer than five rows hold are planted in random tables, then sought."""

import json
import re
from base64 import b64decode
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist

import clusterreport as cr
from clusterreport import sections
from clusterreport.bundle.results import findings, write_results
from clusterreport.bundle.tables import read_csv
from clusterreport.catalog.methods import METHODS
from clusterreport.catalog.metrics import METRICS
from clusterreport.catalog.writers import WRITERS
from clusterreport.disclosure.control import DEFAULT
from clusterreport.methods.model import Model
from clusterreport.methods.sampling import sampled
from clusterreport.options import Options
from clusterreport.plotting.canvas import to_svg
from clusterreport.preparation.dataset import load
from clusterreport.reading.table import read_table
from clusterreport.sections.brief import the_brief
from clusterreport.sections.page_one.answer import headline
from clusterreport.sections.workbook import the_sheets
from clusterreport.writers.deck.slides import write_deck

MARK = "PLANTED"
MEASURED = ["age", "pay", "spend"]


def planted_table(seed, n=61):
    """Two groups, and one to three rows far from both. Every measurement is unique."""
    rng = np.random.default_rng(seed)
    group, few = np.arange(n) % 2, 1 + seed % 3
    frame = pd.DataFrame(
        {
            "age": rng.normal(35 + 25 * group, 3),
            "pay": rng.normal(3000 + 2000 * group, 200),
            "spend": rng.lognormal(3, 1, n),
            "town": rng.choice(["Bath", "York", "Hull"], n),
            "flag": "no",
            "species": np.where(group, "cat", "dog"),
            "note": [f"{MARK} remark {row}" for row in range(n)],
        }
    )
    frame.loc[: few - 1, MEASURED] = rng.uniform(1.23e6, 1.27e6, (few, 3)) * [3, 5, 7]
    frame.loc[: few - 1, ["town", "species"]] = f"{MARK}a"
    frame.loc[7, ["town", "flag"]] = f"{MARK}b"
    frame.loc[8:9, "town"] = [f"{MARK}c", f"{MARK.lower()}C."]
    frame.loc[11:12, "age"] = np.nan
    return frame


def as_input(frame, metric, folder):
    """The table in the form that a metric takes, with the options for it."""
    options = {"metric": metric}
    if METRICS[metric].is_given:
        points = frame[MEASURED].fillna(40).to_numpy()
        matrix = pd.DataFrame(np.abs(points[:, None] - points).sum(axis=2)).add_prefix("row ")
        return matrix.assign(species=frame.species), options | {"truth": "species"}
    if METRICS[metric].of_sets:
        frame = frame.assign(**{name: (frame[name] > frame[name].median()).astype(int) for name in MEASURED})
    if METRICS[metric].needs_regions:
        frame, options["region_distances"] = frame.drop(columns="town"), folder / "regions.csv"
        names = [*MEASURED, "flag"]
        pd.DataFrame(1 - np.eye(4), columns=names).to_csv(options["region_distances"], index=False)
    return frame, options


def numbers_in(stored):
    if isinstance(stored, dict | list):
        return [
            x for each in (stored.values() if isinstance(stored, dict) else stored) for x in numbers_in(each)
        ]
    return [stored] if isinstance(stored, float) else []


def assert_text_is_clean(text, frame, where):
    """No planted word, and no number that a far row's value could have been rounded to."""
    assert not re.findall(f"(?i).{{0,40}}{MARK}.{{0,20}}", text), where
    far = frame[MEASURED].to_numpy()[frame[MEASURED].to_numpy() > 1e6]
    for found in re.finditer(r"(?<![\w.])(\d[\d,]*(?:\.\d+)?(?:e\+?\d\d?)?)(\s?M)?(?!\w)", text):
        value = float(found[1].replace(",", "")) * (1e6 if found[2] else 1)
        assert not np.isclose(value, far, rtol=0.004).any(), (
            where,
            text[found.start() - 60 : found.end() + 20],
        )


def assert_model_is_clean(stored, study, table):
    """Neither a cell nor a row's feature is stored, unless five rows share it."""
    prepared = study.model.preparation.features(read_table(table, study.options).frame)
    prepared = prepared[table.notna().all(axis=1)]  # other rows hold the stored stand-in
    if not study.model.preparation.is_matrix:
        prepared = prepared[:, study.model.preparation.is_numeric]
    columns = [*table.select_dtypes("float").to_numpy().T, *prepared.T]
    counted = [np.unique(each[each % 1 > 0], return_counts=True) for each in columns]
    secrets = [value for values, counts in counted for value in values[counts < 5]]
    for number in numbers_in(stored):
        assert not np.isclose(number, secrets, rtol=1e-11, atol=0).any(), number


def check_results(study, table, frame, folder):
    """The files hold nothing planted, yet the stored model assigns exactly as the study does."""
    write_results(study.view, folder)
    assert_text_is_clean(headline(study.view), frame, "headline")
    for name in ("model.json", "labels.csv"):
        assert_text_is_clean((folder / name).read_text().replace(",", " ,"), frame, name)
    stored = json.loads((folder / "model.json").read_text())
    assert_model_is_clean(stored, study, table)
    training = read_table(table, study.options).frame
    numbers = training.select_dtypes("float").columns
    new = pd.concat([training, training.assign(**(training[numbers] * 1.3))], ignore_index=True)
    clusters = read_csv(folder / "labels.csv")["cluster"]
    model = Model.from_dict(stored)
    assigned = (model.restored(training, clusters) if stored["needs_data"] else model).assign(new)
    pd.testing.assert_frame_equal(assigned, study.model.assign(new))
    return stored


def each_choice(study, frame):
    """The study with each candidate chosen in turn, after a check of the findings that they all share."""
    shared = findings(study.view, headline(study.view)).model_dump_json(exclude={"data"})
    assert_text_is_clean(shared.replace(",", " ,"), frame, "findings")
    names = [name for name, candidate in study.pool.candidates.items() if candidate.kind != "truth"]
    return [study.choose(name) for name in names]


@pytest.mark.parametrize(("seed", "metric"), list(enumerate(METRICS)))
def test_results_hold_nothing_planted_for_any_method_and_metric(seed, metric, tmp_path):
    frame = planted_table(seed)
    table, options = as_input(frame, metric, tmp_path)
    methods = [key for key, method in METHODS.items() if not method.is_supervised]
    study = cr.analyze(table, methods=methods, k=3, **options)
    assert len({fit.method for fit in study.pool.fits}) > len(methods) / 2
    for chosen in each_choice(study, frame):
        check_results(chosen, table, frame, tmp_path)


@pytest.mark.parametrize(("seed", "scale"), [(3, "standard"), (1, "none")])
def test_a_rule_with_a_tiny_cluster_asks_for_the_data(seed, scale, tmp_path):
    frame = planted_table(seed).drop(columns="town")
    study = cr.analyze(frame, methods=list(METHODS), k=3, scale=scale, target="spend")
    for chosen in each_choice(study, frame):
        stored = check_results(chosen, frame, frame, tmp_path)
        assert stored["needs_data"] or chosen.chosen.sizes.min() >= 5


def test_a_wild_value_and_rare_categories_leave_centroids_free_of_the_data(tmp_path):
    frame = planted_table(0, n=301)
    study = cr.analyze(frame, methods="kmeans", k=2)
    assert not check_results(study, frame, frame, tmp_path)["needs_data"]
    assert study.assign(frame[:2]).far.tolist() == [True, False]


def test_value_labels_of_rare_codes_are_rebuilt_from_the_file(tmp_path):
    import pyreadstat

    frame = planted_table(0)[MEASURED].assign(kind=[3.0, *[1.0, 2.0] * 30])
    labels = {"kind": {1: "one", 2: "two", 3: f"{MARK}a", 4: f"{MARK}b"}}
    pyreadstat.write_sav(frame, str(path := tmp_path / "rows.sav"), variable_value_labels=labels)
    for metric in ("euclidean", "gower"):
        study = cr.analyze(path, methods="kmeans", k=2, metric=metric).choose("kmeans-2")
        write_results(study.view, tmp_path)
        assert MARK not in (text := (tmp_path / "model.json").read_text())
        training = read_table(path, study.options).frame, read_csv(tmp_path / "labels.csv")["cluster"]
        new = frame.assign(kind=frame.kind.map(labels["kind"]))
        model = Model.from_dict(json.loads(text)).restored(*training)
        assert model.assign(new).equals(study.assign(frame))


def shown_text(html):
    """The words of a page, in its charts and their descriptions too."""
    html += "".join(b64decode(chart).decode() for chart in re.findall(r"svg\+xml;base64,([\w+/=]+)", html))
    page = BeautifulSoup(html, "html.parser")
    for hidden in page(["style", "script"]):
        hidden.decompose()
    labels = [tag.get(name, "") for tag in page(True) for name in ("aria-label", "title", "alt")]
    return " | ".join([page.get_text(" | "), *labels])


@pytest.mark.parametrize(
    ("seed", "options"),
    [
        (0, {"choose": "kmeans-3", "scale": "standard"}),
        (1, {"metric": "gower", "methods": "average", "choose": "average-3"}),
        (2, {"labels": "species", "choose": "species", "truth": "town,pay"}),
        (3, {"target": "town", "scale": "none"}),
        (4, {"target": "pay", "metric": "manhattan"}),
    ],
)
def test_pages_show_nothing_planted(seed, options, tmp_path):
    frame = planted_table(seed)
    study = cr.analyze(frame, **{"methods": "kmeans", "k": 3} | options)
    for name in set(sections.__all__) - {"stylesheet"}:
        shown, _ = getattr(sections, name)(study)._repr_mimebundle_()
        assert_text_is_clean(shown_text(shown.get("text/html", "")), frame, name)
    for page in the_brief(study.view):
        assert_text_is_clean(shown_text(page._repr_html_()), frame, "brief")
    write_deck(study.view, tmp_path / "deck.pptx")
    assert_text_is_clean(text_of_deck(tmp_path / "deck.pptx"), frame, "deck")
    for name, sheet in the_sheets(study.view).items():
        assert_text_is_clean(cells_of(table.reset_index() for table in sheet.tables), frame, name)


def text_of_deck(path):
    """The words of the slides, and all that their charts and the charts' workbooks hold."""
    with ZipFile(path) as deck:
        parts = {name: deck.read(name) for name in deck.namelist()}
    books = [
        pd.read_excel(BytesIO(parts[name]), header=None, engine="openpyxl")
        for name in parts
        if name.endswith(".xlsx")
    ]
    xml = b"".join(parts[name] for name in parts if re.match("ppt/(slides|charts)/|docProps", name)).decode()
    texts = re.findall(r'>([^<]+)<|(?:descr|<c:max val|<c:min val)="([^"]*)"', xml)
    assert books
    return " | ".join([*map("".join, texts), cells_of(books)])


def cells_of(tables):
    return " | ".join(str(cell) for table in tables for cell in [*table, *table.to_numpy().ravel()])


def test_no_file_of_a_whole_bundle_holds_anything_planted(tmp_path):
    frame = planted_table(0)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    options = {"methods": "kmeans", "k": 3, "scale": "standard", "choose": "kmeans-3"}
    bundle = cr.report(tmp_path / "rows.csv", out=tmp_path / "out", formats=list(WRITERS), **options)
    assert {"report.pdf", "report.html", "report.xlsx", "brief.pdf"} < {
        path.name for path in bundle.iterdir()
    }
    for path in bundle.iterdir():
        if path.suffix == ".pdf":
            text = "".join(page.extract_text() for page in PdfReader(path).pages)
        elif path.suffix == ".pptx":
            text = text_of_deck(path)
        elif path.suffix == ".xlsx":
            text = cells_of(pd.read_excel(path, None, header=None, engine="openpyxl").values())
        elif path.suffix == ".ipynb":
            outputs = [
                each for cell in json.loads(path.read_text())["cells"] for each in cell.get("outputs", [])
            ]
            text = "".join("".join(part) for each in outputs for part in each.get("data", {}).values())
        else:
            text = path.read_text()
        if path.suffix in (".html", ".ipynb"):
            text = shown_text(text)
        assert_text_is_clean(text.replace(",", " ,") if path.suffix == ".csv" else text, frame, path.name)


def test_a_tiny_cluster_outside_the_sample_keeps_its_rows(tmp_path):
    frame = planted_table(1, n=400).drop(columns="town")
    options = {"methods": "bisecting", "k": 3, "scale": "none", "sample": 200}
    tried = (Options.parse(options | {"seed": seed}) for seed in range(50))
    # The sample must hold one of the two far rows, and not the other.
    seed = next(o.seed for o in tried if (sampled(load(frame, o), o)[0].sample < 2).sum() == 1)
    study = cr.analyze(frame, seed=seed, choose="bisecting-3", **options)
    assert study.chosen.sizes.min() < 5 and check_results(study, frame, frame, tmp_path)["needs_data"]
    assert list(study.assign(frame[:2]).cluster) == list(study.chosen.labels[:2])


def pay_table(n=90):
    """Three groups in which every salary and age is unique."""
    rng, group = np.random.default_rng(0), np.arange(n) % 3
    means = np.array([[35e3, 30, 3], [60e3, 45, 12], [90e3, 38, 20]])[group]
    return pd.DataFrame(rng.normal(means, [6e3, 4, 2]), columns=["salary", "age", "tenure"]), group


def test_a_rows_confidence_does_not_give_away_the_one_number_that_is_clustered(tmp_path):
    frame = pay_table()[0][["salary"]]
    write_results(cr.analyze(frame, methods="kmeans", k=3, choose="kmeans-3").view, tmp_path)
    told = frame["salary"].groupby(
        [read_csv(tmp_path / "labels.csv")[each] for each in ("cluster", "confidence")]
    )
    assert told.ngroups <= 18 and (told.transform("max") - told.transform("min")).median() > 3000


def svg_series(html):
    """The coordinates of each path, and of each run of markers, in a page's pictures."""
    html += "".join(b64decode(chart).decode() for chart in re.findall(r"svg\+xml;base64,([\w+/=]+)", html))
    assert not re.search(r"<image|data:image/(?!svg)", html), "a bitmap could hold any marks"
    for path in re.findall(r' d="([^"]*)"', html):
        yield np.array(re.findall(r"(-?[\d.]+) (-?[\d.]+)", path), dtype=float)
    for run in re.findall(r"(?:<use [^>]*>\s*)+", html):
        yield np.array(re.findall(r' x="(-?[\d.]+)" y="(-?[\d.]+)"', run), dtype=float)


def pdf_series(path):
    """The coordinates of each path, and of the starts of the paths in each run of one colour."""
    series = []
    for page in PdfReader(path).pages:
        assert not page.images, "a bitmap could hold any marks"
        starts = []
        for operands, operator in page.get_contents().operations:
            if operator == b"rg":
                series.append(starts := [])
            elif operator == b"m":
                starts.append(operands)
                series.append([operands])
            elif operator in (b"l", b"c"):
                series[-1].append(operands[-2:])
    return [np.array(each, dtype=float) for each in series]


def spacings(values, run=10):
    """Each run of neighbouring values, scaled from 0 to 1. No scale or shift of an axis changes these."""
    ordered = np.unique(values)
    if len(ordered) < run:
        return np.empty((0, run))
    runs = np.lib.stride_tricks.sliding_window_view(ordered, run)
    return (runs - runs[:, :1]) / (runs[:, -1:] - runs[:, :1])


def readable(series, secrets):
    """The names of the secrets whose spacing is that of some marks, along either axis."""
    axes = [axis for points in series if len(points) for axis in (*points.T, *-points.T)]
    drawn = np.vstack([spacings([]), *map(spacings, axes)])
    return {
        name for name, values in secrets if cdist(spacings(values), drawn, "chebyshev").min(initial=1) < 0.004
    }


def readable_in_bundle(folder, frame, group, **options):
    """By file, what can be read off its pictures: a column, or a row's place in a projection."""
    study = cr.analyze(frame, methods="kmeans,single", k=3, choose="kmeans-3", **options)
    canonical = study.view.canonical["kmeans-3"].scores[np.argsort(study.pool.sample)]
    on_map = study.view.projections.tsne(study.pool.view).points[np.argsort(study.pool.sample), 0]
    secrets = frame.assign(
        map=on_map, canonical=canonical[:, 0], silhouette=study.ranking.rows("kmeans-3")["silhouette"]
    )
    secrets = [(name, values[group == each]) for name, values in secrets.items() for each in range(3)]
    bundle = cr.report(study, out=folder, formats="html,pdf,brief")
    cells = json.loads((bundle / "report.ipynb").read_text())["cells"]
    outputs = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    assert not any(kind.startswith("image/") for output in outputs for kind in output)
    series = {
        "notebook": svg_series("".join("".join(output.get("text/html", "")) for output in outputs)),
        "html": svg_series((bundle / "report.html").read_text()),
        "pdf": pdf_series(bundle / "report.pdf"),
        "brief": pdf_series(bundle / "brief.pdf"),
    }
    return {name: readable(each, secrets) for name, each in series.items()}


def test_no_rows_value_can_be_read_off_any_picture(tmp_path):
    assert not any(readable_in_bundle(tmp_path / "out", *pay_table()).values())


def test_the_same_search_finds_the_rows_where_they_are_drawn(tmp_path):
    found = readable_in_bundle(tmp_path / "out", *pay_table(), min_count=1)
    assert found["html"] == found["notebook"] == {"salary", "age", "tenure", "canonical", "map", "silhouette"}
    assert {"salary", "age", "canonical"} <= found["pdf"]


@pytest.mark.parametrize("columns", [["salary"], ["salary", "tenure"]])
def test_maps_of_one_or_two_columns_have_no_mark_for_a_row(columns):
    frame, group = pay_table()
    study = cr.analyze(frame[columns], methods="kmeans", k=3, choose="kmeans-3")
    view, order = study.view, np.argsort(study.pool.sample)
    places = [*frame[columns].to_numpy().T, *view.projections.tsne(study.pool.view).points[order].T]
    secrets = [("rows", values[group == each]) for values in places for each in range(3)]
    pages = [sections.the_verdict(study), sections.the_clusters(study), sections.the_pictures(study)]
    assert not readable(svg_series("".join(page._repr_html_() for page in pages)), secrets)


@pytest.mark.parametrize("min_count", [5, 1])
def test_a_map_by_a_column_has_no_rows_place_value_or_category(min_count):
    frame, group = pay_table()
    frame["team"] = [MARK, *np.array(["a", "b", "c"])[group[1:]]]
    study = cr.analyze(frame, labels=group, methods=[], describe="team", min_count=min_count)
    places = study.view.projections.tsne(study.pool.view, 10).points[np.argsort(study.pool.sample), 0]
    secrets = [("rows", places), *(("rows", places[group == each]) for each in range(3))]
    by_salary, by_team = (study.chosen.plot.tsne(10, column) for column in ("salary", "team"))
    dots, svg = by_salary.axes[0].collections[0], to_svg(by_team, "")
    found = [
        readable([np.array(dots.get_offsets())], secrets),
        readable(svg_series(svg), secrets),
        MARK in svg,
    ]
    assert [*map(bool, found), np.isin(dots.get_array(), frame["salary"]).any()] == [min_count == 1] * 4


@pytest.mark.parametrize("draw", ["distributions", "pairs"])
def test_no_end_of_a_shape_or_an_axis_is_a_rows_value_and_a_wild_one_moves_nothing(draw):
    def figure(wild):
        frame.loc[0, "salary"] = wild
        mine = cr.analyze(frame, labels=group, methods=[]).chosen
        return getattr(mine.plot, draw)(["salary", "age"])

    frame, group = pay_table()
    axes = figure(4e5).axes[0]
    drawn = np.concatenate([path.vertices[:, 0] for shape in axes.collections for path in shape.get_paths()])
    assert not np.isclose(np.append(drawn, axes.get_xlim())[:, None], frame.salary, rtol=1e-9).any()
    assert to_svg(figure(4e5), "") == to_svg(figure(9e5), "")


@pytest.mark.parametrize("method", ["single", "average", "ward"])
def test_a_tree_gives_neither_the_gaps_between_rows_nor_the_place_of_a_wild_one(method):
    def heights(wild):
        values = np.append(pay_table(24)[0].salary, wild)[:, None]
        return DEFAULT.tree(tree := linkage(values, method))[:, 2], tree[:, 2]

    shown, exact = heights(4e5)
    assert not np.isclose(shown[:, None], exact, rtol=1e-6).any()
    assert len(set(shown)) < 0.6 * len(shown)
    assert shown.tolist() == heights(9e5)[0].tolist()
