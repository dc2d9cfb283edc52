"""The deck and the headlines: every number against pandas, the layout, and templates."""

import operator
import re
from io import BytesIO
from itertools import combinations
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pptx import Presentation
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Inches

import clusterreport as cr
from clusterreport.bundle.results import write_results
from clusterreport.errors import InputError
from clusterreport.exhibits.tables import table as table_of
from clusterreport.plotting.palette import look
from clusterreport.sections.brief import the_brief
from clusterreport.sections.client.overview import compared, title_of
from clusterreport.sections.deck import the_deck
from clusterreport.sections.findings import cluster_finding, finding
from clusterreport.sections.wording.cluster_names import short_name
from clusterreport.writers.deck.slides import write_deck
from clusterreport.writers.deck.tables import fitted
from clusterreport.writers.deck.template import Box, open_template

NAMES = ["Amber", "Beryl", "Coral"]
AGREEMENT = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
FIGURE = re.compile(r"(−?\d[\d,]*(?:\.(\d+))?)(%?)")
QUICK = {"methods": "kmeans", "k": 3, "aim": "segments"}


def customers(n=600):
    rng = np.random.default_rng(0)
    group = rng.choice(3, n, p=[0.45, 0.33, 0.22])
    return pd.DataFrame(
        {
            "customer_id": [f"C{row:04}" for row in range(n)],
            "tenure": rng.normal(np.array([30, 52, 12])[group], 6).round(),
            "depth": rng.normal(np.array([20, 9, 11])[group], 2.5),
            "keen": np.array(AGREEMENT)[np.clip(rng.normal(1 + group, 1).round(), 0, 4).astype(int)],
            "spend": rng.gamma(4, np.array([100, 400, 120])[group]),
            "plan": np.where(rng.random(n) < np.array([0.2, 0.5, 0.8])[group], "Plus", "Basic"),
            "churn": np.where(rng.random(n) < np.array([0.15, 0.25, 0.6])[group], "yes", "no"),
            "w": rng.uniform(0.5, 2, n),
        }
    )


def analysed(table, **options):
    return cr.analyze(table, **{"use": "tenure,depth,keen", "row_weight": "w"} | QUICK | options)


@pytest.fixture(scope="module")
def study():
    return analysed(customers(), target="churn", min_count=1, names=dict(enumerate(NAMES, 1)))


def deck_of(study, folder, template=None):
    view = study.choose().view
    view.options = view.options.model_copy(update={"deck_template": template})
    write_deck(view, folder / "deck.pptx")
    return Presentation(folder / "deck.pptx")


def named(slide, name):
    return [shape for shape in slide.shapes if shape.name == name]


def cells(slide, name="Table"):
    return [[cell.text for cell in row.cells] for row in named(slide, name)[0].table.rows]


def workbook_of(chart):
    return openpyxl.load_workbook(BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active


class Tally:
    """Compares what the deck shows with what is expected, and counts the figures."""

    checked = 0

    def text(self, text, *expected):
        found = FIGURE.findall(text)
        assert len(found) == len(expected), text
        for (figure, decimals, percent), value in zip(found, expected, strict=True):
            shown = float(figure.replace(",", "").replace("−", "-"))
            is_near_all = f">{figure}%" in text and shown < 100 * value < 100
            error = abs(shown - value * (100 if percent else 1))
            assert is_near_all or error <= 0.5 * 10 ** -len(decimals) + 1e-9, (text, value)
        self.checked += len(found)

    def chart(self, shape, expected, within):
        [series] = shape.chart.plots[0].series
        assert list(series.values) == pytest.approx(expected, abs=within)
        assert [row[1] for row in workbook_of(shape.chart).values][1:] == list(series.values)


class Oracle(Tally):
    """Figures from labels.csv and the table."""

    def __init__(self, labels):
        self.rows = rows = customers().merge(labels[["customer_id", "cluster"]])
        self.lines = {
            "Tenure": rows.tenure,
            "Depth": rows.depth,
            "Spend": rows.spend,
            "Keen ·\u00a0agree": rows.keen.isin(AGREEMENT[3:]),
            "Plan: Plus": rows.plan == "Plus",
            "Churn": rows.churn == "yes",
        }

    def inside(self, name):
        return self.rows.cluster == name if name else self.rows.cluster.notna()

    def mean(self, line, name=None):
        return np.average(self.lines[line][self.inside(name)], weights=self.rows.w[self.inside(name)])

    def share(self, name, line=None):
        amounts = self.rows.w * (self.lines[line] if line else 1)
        return amounts[self.inside(name)].sum() / amounts.sum()

    def effect(self, line, name):
        spread = np.sqrt(np.average((self.lines[line] - self.mean(line)) ** 2, weights=self.rows.w))
        return (self.mean(line, name) - self.mean(line)) / spread

    def meeting(self, rule):
        values = self.rows.assign(keen=self.rows.keen.map(AGREEMENT.index) + 1)
        tests = {">": operator.gt, "≤": operator.le, "=": operator.eq}
        return np.all([tests[c.relation](values[c.column], c.value) for c in rule.conditions], axis=0)


def check_headline(oracle, slide, line, name, within):
    oracle.text(slide.shapes.title.text, oracle.share(name), oracle.share(name, line))
    assert name in slide.shapes.title.text
    oracle.text(cells(slide, "Chart headings")[0][2], oracle.mean(line))
    sizes, portions, figures = named(slide, "Chart")
    oracle.chart(sizes, [oracle.share(each) for each in NAMES], 0.005)
    oracle.chart(portions, [oracle.share(each, line) for each in NAMES], 0.005)
    oracle.chart(figures, [oracle.mean(line, each) for each in NAMES], within)


def check_glance(oracle, slide):
    oracle.text(slide.shapes.title.text, 3, max(map(oracle.share, NAMES)))
    _, _, figures, sizes, churn, spend, _ = cells(slide)
    oracle.text(churn[0], oracle.mean("Churn"))
    for at, name in enumerate(NAMES, 1):
        for text in figures[at].split("\n"):
            line = next(each for each in oracle.lines if text.startswith(each))
            oracle.text(text, oracle.mean(line, name), oracle.mean(line))
        oracle.text(spend[at], oracle.share(name, "Spend"))
        oracle.text(sizes[at], oracle.share(name), oracle.inside(name).sum())
        oracle.text(churn[at], oracle.mean("Churn", name), oracle.mean("Churn", name) / oracle.mean("Churn"))


def check_comparison(oracle, slide):
    rows = cells(slide)[1:]
    means = [oracle.mean(rows[0][0], name) for name in NAMES]
    oracle.text(slide.shapes.title.text, min(means), max(means))
    for line, *figures in rows:
        oracle.text(" ".join(figures), *(oracle.mean(line, name) for name in [*NAMES, None]))


def check_portrait(oracle, slide, name, overlap):
    churn, spend = ([oracle.mean(line, name), oracle.mean(line)] for line in ("Churn", "Spend"))
    titles = {"Amber": [oracle.share(name), oracle.share(name, "Churn")], "Beryl": spend, "Coral": churn}
    oracle.text(slide.shapes.title.text, *titles[name])
    facts = oracle.share(name), oracle.inside(name).sum(), churn[0], churn[0] / churn[1], churn[1]
    oracle.text(named(slide, "Key figures")[0].text, *facts, oracle.share(name, "Spend"), *spend, overlap)
    rows = cells(slide)[1:]
    for line, own, overall in (row for row in rows if row[0] in oracle.lines):
        oracle.text(f"{own} {overall}", oracle.mean(line, name), oracle.mean(line))
    effects = [oracle.effect(row[0], name) if row[0] in oracle.lines else None for row in rows]
    oracle.chart(named(slide, "Chart")[0], effects, 0.05)


def check_rules(oracle, slide, rules):
    finds = []
    for (_, text, *accuracy), name, rule in zip(cells(slide)[1:], NAMES, rules, strict=True):
        oracle.text(text, *(each.value for each in rule.conditions if each.column != "keen"))
        meets, weights = oracle.meeting(rule), oracle.rows.w
        hits = weights[meets & oracle.inside(name)].sum()
        finds.append(hits / weights[oracle.inside(name)].sum())
        oracle.text(" ".join(accuracy), finds[-1], hits / weights[meets].sum())
    oracle.text(slide.shapes.title.text, min(finds), max(finds))


def test_every_number_is_what_pandas_makes_of_the_labels(study, tmp_path):
    write_results(study.view, tmp_path)
    oracle, slides = Oracle(pd.read_csv(tmp_path / "labels.csv")), list(deck_of(study, tmp_path).slides)
    cover, outcome, value, glance, comparison, *portraits, rules, method = slides
    oracle.text(cover.placeholders[1].text, len(oracle.rows))
    check_headline(oracle, outcome, "Churn", "Coral", 0.005)
    oracle.text(named(outcome, "Lead")[0].text, 3)
    check_headline(oracle, value, "Spend", "Beryl", 0.5)
    check_glance(oracle, glance)
    check_comparison(oracle, comparison)
    for slide, name, overlap in zip(portraits, NAMES, study.view.stability.jaccard, strict=True):
        check_portrait(oracle, slide, name, overlap)
    check_rules(oracle, rules, study.view.clusters.rules)
    effective = oracle.rows.w.sum() ** 2 / (oracle.rows.w**2).sum()
    parts = dict(cells(method))
    oracle.text(parts["Data"], len(oracle.rows), effective)
    oracle.text(parts["Method"], 3, *[len(study.view.contenders)] * ("candidates" in parts["Method"]))
    match = study.verdict.match
    oracle.text(parts["Confidence"], match.low, match.high, 1)
    for note in (shape.text for slide in slides for shape in named(slide, "Note")):
        oracle.text(note, *[effective] * ("effective" in note), *[0.05] * ("significantly" in note))
    runs = [run for slide in slides for run in slide.element.xpath(".//a:r/a:t/text()")]
    assert oracle.checked == len(FIGURE.findall(" ".join(runs))) > 120


def test_so_are_those_of_many_segments_without_an_outcome(tmp_path):
    names = [*NAMES, "Denim", "Ebony"]
    table = customers().drop(columns=["churn", "spend"])
    study = analysed(table, k=5, choose="kmeans-5", min_count=1, names=dict(enumerate(names, 1)))
    write_results(study.view, tmp_path)
    oracle = Oracle(pd.read_csv(tmp_path / "labels.csv"))
    _, first, glance, _, *portraits, _, _ = deck_of(study, tmp_path).slides
    oracle.text(first.shapes.title.text, 5)
    sizes, *figures = named(first, "Chart")
    oracle.chart(sizes, [oracle.share(name) for name in names], 0.005)
    for chart, heading in zip(figures, cells(first, "Chart headings")[0][1:], strict=True):
        line, note = heading.split("\n")
        oracle.text(note, oracle.mean(line))
        oracle.chart(chart, [oracle.mean(line, name) for name in names], 0.05)
    for name, row, slide in zip(names, cells(glance)[1:], portraits, strict=True):
        oracle.text(" ".join(row), oracle.share(name), oracle.inside(name).sum())
        line = cells(slide)[1][0]
        oracle.text(slide.shapes.title.text, oracle.mean(line, name), oracle.mean(line))


def test_so_are_those_of_topics_which_are_named_by_common_words_and_listed_once(
    write_texts, text_model, tmp_path
):
    topics = np.repeat([0, 1, 2], [120, 80, 60])
    texts = pd.Series(write_texts(topics))
    options = {"text_model": text_model, "methods": "kmeans", "k": 3, "min_count": 1}
    study = cr.analyze(texts.to_frame("note"), **options)
    write_results(study.view, tmp_path)
    labels, oracle = pd.read_csv(tmp_path / "labels.csv").cluster, Tally()
    _, first, *portraits, words, _ = deck_of(study, tmp_path).slides

    def shares(word, number):
        has = texts.str.contains(rf"\b{word}\b")
        return has[labels == number].mean(), has[labels != number].mean()

    oracle.text(first.shapes.title.text, 3, (labels == 1).mean())
    oracle.chart(named(first, "Chart")[0], labels.value_counts(True).sort_index().tolist(), 0.005)
    for number, slide, (_, listed) in zip([1, 2, 3], portraits, cells(words)[1:], strict=True):
        title = slide.shapes.title.text
        oracle.text(title, number, *shares(re.search("“(.+)”", title)[1], number))
        expected = np.array([shares(row[0], number) for row in cells(slide)[1:]])
        for chart, side in zip(named(slide, "Chart"), expected.T, strict=True):
            oracle.chart(chart, side.tolist(), 0.0051)
        for each in listed.split(" · "):
            oracle.text(each, *shares(each.partition("\u00a0")[0], number))
    assert len(the_brief(study.view)) == 4
    found = study.view.clusters.keywords["note"][0]
    found.insert(1, found[0]._replace(text="zebra", share=0.03))
    assert "zebra" not in short_name(study.view, 0)


def test_the_brief_has_the_decks_headlines(study, tmp_path):
    titles = [slide.shapes.title.text for slide in deck_of(study, tmp_path).slides]
    pages = [page._repr_html_() for page in the_brief(study.view)]
    assert all(title in page for title, page in zip([titles[1], *titles[5:8]], pages, strict=True))


def test_an_outcome_that_differs_by_chance_gives_way_to_the_takings_and_those_to_traits():
    table = customers()
    table["churn"] = np.random.default_rng(1).permutation(table.churn)
    assert finding(analysed(table, target="churn").view).text.endswith("of the spend")
    view = analysed(table.assign(spend=table.spend.to_numpy()[::-1]), target="churn").view
    assert re.fullmatch(r"The customers .* 3 segments, which differ most in \w+ and \w+", finding(view).text)
    assert {cluster_finding(view, code).kind for code in range(3)} == {"traits"}


def test_a_loss_comes_before_other_traits():
    table = customers().drop(columns=["churn", "spend"])
    view = analysed(table.assign(profit=table.tenure - 17), use="tenure,depth,keen,profit").view
    assert re.match(r"Segment 3 averages −[\d.]+ in profit", cluster_finding(view, 2).text)


def titles_of(deck):
    return [slide.shapes.title.text for slide in deck.slides]


def test_takings_that_come_in_parts_are_added_up_unless_one_is_withheld_or_is_their_total(tmp_path):
    table = customers().assign(w=1).drop(columns="churn")
    parts = {f"Spend on {each} (€)": table.spend * n for n, each in enumerate(["tea", "jam", "oil"], 1)}
    table = table.drop(columns="spend").assign(**parts)
    table[list(parts)] *= np.random.default_rng(0).uniform(0.5, 1.5, (600, 3))
    study = analysed(table, use="tenure,depth,Spend*")
    total = table[list(parts)].sum(axis=1).groupby(study.chosen.labels.to_numpy())
    deck, top = deck_of(study, tmp_path), total.sum().idxmax()
    assert titles_of(deck)[1].endswith(f"{total.sum()[top] / total.sum().sum():.0%} of the total spend")
    assert f"Segment {top} averages €{total.mean()[top]:,.0f} in total spend" in " ".join(titles_of(deck))
    assert "Total spend is the sum of spend on tea, spend on jam and" in dict(cells(deck.slides[-1]))["Data"]
    rare = table.assign(**{"Spend on tea (€)": 50.0 * (table.index < 2)})
    for other in (rare, table.assign(Spend=table.depth)):
        assert not analysed(other, use="tenure,depth,Spend*").view.clusters.breakdown.summed


def test_profit_is_a_finding_beside_the_sales(tmp_path):
    table = customers().assign(w=1).drop(columns="churn")
    study = analysed(table := table.assign(profit=table.depth**2 / 10))
    profit = table.profit.groupby(study.chosen.labels.to_numpy()).sum() / table.profit.sum()
    titles = titles_of(deck_of(study, tmp_path))
    assert titles[1].endswith("of the spend") and titles[2].endswith(f"{profit.max():.0%} of the profit")


def test_headlines_read_as_sentences():
    table = customers().drop(columns=["spend", "plan"])
    view = analysed(table.rename(columns={"churn": "y"})).view
    assert finding(view).text.endswith("of those with the outcome “yes”")
    view = analysed(table, target="churn").view
    assert re.fullmatch(r"In segment 3, \d+% churn, against \d+% overall", cluster_finding(view, 2).text)
    table = table.drop(columns="churn").rename(columns={"depth": "NumVisits"})
    view = analysed(table, use="tenure,NumVisits").view
    assert re.match(r"Segment 1 averages [\d.]+ visits, against", cluster_finding(view, 0).text)


def test_a_headline_says_what_its_segment_is_and_if_it_does_not_come_back():
    view = analysed(customers(), target="churn", k=12, choose="kmeans-12").view
    code = finding(view).code
    for overlap in (0.9, 0.5):
        view.stability.jaccard[code] = overlap
        lead = the_deck(view)[1][0].lead
        assert f"Segment {code + 1}: " in lead
        assert (f"Treat segment {code + 1} with care" in lead) == (overlap < 0.75)


def test_a_column_that_does_not_differ_is_not_compared():
    study = analysed(
        customers().assign(flat=np.arange(600) % 2), use="tenure,depth,flat", column_weights="flat=0.01"
    )
    assert "flat" in study.data.clustered
    assert {each.column for each in compared(study.view, 12)} == {"tenure", "depth"}


def test_without_groups_the_method_says_so_once(tmp_path):
    table = customers().assign(**dict(zip("ab", np.random.default_rng(0).normal(size=(2, 600)), strict=True)))
    parts = dict(cells(deck_of(analysed(table, use="a,b"), tmp_path).slides[-1]))
    assert "no natural groups" in parts["Real groups?"] and "Confidence" not in parts


def test_the_cover_has_no_file_name(tmp_path):
    table = customers().drop(columns="customer_id")
    for rows, title in [
        (table, "Spring trial: 3 segments"),
        (table.assign(member_since=2020), "Member segments"),
    ]:
        rows.to_csv(tmp_path / "spring_trial.csv.gz", index=False)
        cover = title_of(analysed(tmp_path / "spring_trial.csv.gz").view)
        assert cover.text == title and "csv" not in cover.subtitle


def test_a_table_that_goes_on_keeps_the_size_of_its_type():
    rows = [["short"]] * 10 + [["word " * 40]] * 10
    box = Box(0, 0, 400, 400)
    first = fitted(table_of(["Name"], rows), box, None, 16, is_split=True)
    rest = fitted(table_of(["Name"], rows[len(first.table.rows) :]), box, None, first.size, is_split=True)
    assert len(first.table.rows) < len(rows) and first.size == rest.size


def test_a_small_count_is_a_bound_in_the_charts_data_too(tmp_path):
    table = customers().assign(w=1)
    table["churn"] = table.churn.where(table.tenure < 40, "no")
    table.loc[table.tenure.nlargest(2).index, "churn"] = "yes"
    study = analysed(table, target="churn")
    exact = (table.churn == "yes").groupby(study.chosen.labels.to_numpy()).agg(["sum", "size"]).iloc[1]
    _, portions, rates = named(deck_of(study, tmp_path).slides[1], "Chart")
    assert 0 < exact["sum"] < 5
    assert workbook_of(rates.chart)["B3"].value >= 4 / exact["size"]
    assert workbook_of(portions.chart)["B3"].value >= 4 / (table.churn == "yes").sum()
    for shape in (portions, rates):
        assert shape.chart.plots[0].series[0].points[1].data_label.text_frame.text.startswith("<")


def test_names_stay_text_and_each_segment_keeps_its_place_colour_and_marker(study, tmp_path):
    names = ["=SUM(A1)", "<r>x</r> & {0} %s", "http://example.org"]
    table = customers().rename(columns={"spend": "=spend\x07"})
    edited = analysed(table, k=4, choose="kmeans-4").merge(1, 2)
    edited = edited.choose(names=dict(zip(edited.chosen.sizes.index, names, strict=True)))
    deck, looks = deck_of(edited, tmp_path), [look(edited.view.featured, code) for code in range(3)]
    charts = [shape.chart for slide in deck.slides for shape in named(slide, "Chart")]
    stored = [cell for chart in charts for row in workbook_of(chart) for cell in row]
    assert {cell.data_type for cell in stored} == {"s", "n"} and not any(cell.hyperlink for cell in stored)
    shown = list(edited.view.featured.cluster_names)
    assert [row[0] for row in workbook_of(charts[0]).values][1:] == shown and set(shown) == set(names)
    colours = [
        f"#{point.format.fill.fore_color.rgb}".lower() for point in charts[0].plots[0].series[0].points
    ]
    assert [each.place for each in looks] != [0, 1, 2]
    assert colours == [each.colour for each in looks]
    assert [row[0][0] for row in cells(deck.slides[1])[1:]] == [each.glyph for each in looks]


def assert_all_fits(deck):
    for slide in deck.slides:
        assert slide.shapes.title.text and all(each.text for each in slide.placeholders)
        boxes = [(s.left, s.top, s.left + s.width, s.top + s.height) for s in slide.shapes]
        assert all(
            min(box) >= 0 and box[2] <= deck.slide_width and box[3] <= deck.slide_height for box in boxes
        )
        for a, b in combinations(boxes, 2):
            assert min(min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])) < 100


def company_template(path, width, is_potx):
    """With German layouts in another order, a section, and a slide to which the master links."""
    deck = Presentation()
    deck.slide_width = Inches(width)
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = slide.notes_slide.notes_text_frame.text = "Vertraulich"
    deck.slide_master.placeholders[3].click_action.target_slide = slide
    sections = '<s:sectionLst xmlns:s="http://schemas.microsoft.com/office/powerpoint/2010/main"/>'
    deck.element.append(parse_xml(f'<p:extLst {nsdecls("p")}><p:ext uri="x">{sections}</p:ext></p:extLst>'))
    for number, layout in enumerate(deck.slide_layouts):
        layout.name = f"Vorlage {number}"
    [order] = deck.slide_master.element.xpath("p:sldLayoutIdLst")
    order[:] = order[::-1]
    deck.save(saved := BytesIO())
    return declared(saved, path, "template.main" if is_potx else "presentation.main")


def declared(source, path, kind):
    with ZipFile(source) as original, ZipFile(path, "w") as copy:
        for name in original.namelist():
            copy.writestr(name, original.read(name).replace(b"presentation.main", kind.encode()))
    return path


@pytest.mark.parametrize(("width", "name"), [(10, "firm.pptx"), (13.33, "firm.potx")])
def test_a_template_gives_its_layouts_and_none_of_its_slides(study, tmp_path, width, name):
    deck = deck_of(study, tmp_path, company_template(tmp_path / name, width, name.endswith("potx")))
    layouts = [slide.slide_layout.name for slide in deck.slides]
    assert layouts == ["Vorlage 0"] + ["Vorlage 1"] * 9 and deck.slide_width == Inches(width)
    assert_all_fits(deck)
    with ZipFile(tmp_path / "deck.pptx") as written:
        assert len(set(written.namelist())) == len(written.namelist())
        assert not any(
            re.search(b"Vertraulich|sectionLst|hlinkClick", written.read(n)) for n in written.namelist()
        )


@pytest.mark.parametrize("k", [2, 12])
def test_long_names_fit_and_no_segment_is_lost(tmp_path, k):
    names = {
        n: f"{letter} households in the outer suburbs that mind their money"
        for n, letter in enumerate("ABCDEFGHIJKL"[:k], 1)
    }
    deck = deck_of(analysed(customers(), target="churn", k=k, choose=f"kmeans-{k}", names=names), tmp_path)
    assert_all_fits(deck)
    title = deck.slides[1].shapes.title.text
    listed = [row[0] for s in deck.slides if s.shapes.title.text.startswith(title) for row in cells(s)[1:]]
    assert [each[2] for each in listed] == [name[0] for name in names.values()]


def test_a_template_that_cannot_be_used_is_refused_with_the_reason(tmp_path):
    deck = Presentation()
    for layout in list(deck.slide_layouts)[1:]:
        deck.slide_layouts.remove(layout)
    deck.save(tmp_path / "cover.pptx")
    (tmp_path / "cut.pptx").write_bytes((tmp_path / "cover.pptx").read_bytes()[:5000])
    openpyxl.Workbook().save(tmp_path / "book.xlsx")
    reasons = {"cover.pptx": "none of its layouts", "gone.pptx": "cannot be read"}
    for name in ("cover.pptx", "cut.pptx", "book.xlsx", "gone.pptx"):
        with pytest.raises(InputError, match=f"'{name}' cannot be .*{reasons.get(name, 'not a whole')}"):
            open_template(tmp_path / name)
