"""Short labels, units, names that read as phrases, and lines that are said once."""

import re
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import clusterreport as cr
from clusterreport import sections
from clusterreport.errors import InputError
from clusterreport.exhibits.formats import Format
from clusterreport.options import Options
from clusterreport.preparation.dataset import load
from clusterreport.profiling.repeated_levels import repeated_levels
from clusterreport.sections.brief import the_brief
from clusterreport.sections.clusters.rules_of_thumb import conditions
from clusterreport.sections.page_one.outcomes import outcomes
from clusterreport.sections.wording.cluster_names import short_name
from clusterreport.sections.wording.statistics import headline_of, times, value_of
from clusterreport.sections.workbook import the_sheets
from clusterreport.values.column_labels import column_labels

ROOT = Path(__file__).parents[2]
_TABLE = runpy.run_path(str(Path(__file__).with_name("telecom.py")))
telecom, EXTRAS = _TABLE["telecom"], _TABLE["EXTRAS"]
QUICK = {"methods": "kmeans", "aim": "segments", "jobs": 1}


def labels_of(*names, rename=None):
    return [
        str(each) for each in column_labels({name: name for name in names}, {}, {}, rename or {}).values()
    ]


def text_of(*exhibits):
    html = "".join(each._repr_html_() for each in exhibits)
    return " ".join(BeautifulSoup(html, "html.parser").get_text(" ").split())


@pytest.fixture(scope="module")
def churn():
    return cr.analyze(telecom(), k="4,12", choose="kmeans-4", rename="tenure=Time with us (months)", **QUICK)


@pytest.fixture(scope="module")
def survey():
    return cr.analyze(ROOT / "examples/data/survey.csv", k="4,12", choose="kmeans-4", **QUICK)


def test_the_labels_of_the_manual():
    pairs = re.findall(r"^\| `(.+)` \| (.+) \|$", (ROOT / "docs/labels.md").read_text(), re.MULTILINE)
    names, labels = zip(*pairs, strict=True)
    assert len(names) > 5 and labels_of(*names) == list(labels)


@pytest.mark.parametrize(
    "names",
    [
        ["x1", "pH", "NaCl", "HbA1c", "HLA-DRB1", "2020", "_", "___a"],
        ["1.5 litre bottles", "Q1 sales", "Q2 sales", "Q3 profit"],
        ["Sales - North", "Sales - South", "年齢", "Größe"],
        ["Why?", "(Select all that apply)", "5 = best"],
    ],
)
def test_what_needs_no_shortening_stays(names):
    assert labels_of(*names) == names


@pytest.mark.parametrize(
    ("text", "label", "unit"),
    [
        (
            "3. Roughly how much do you usually spend on food per month (in £)?",
            "Spend on food per month",
            "£",
        ),
        ("How much did you spend? (EUR)", "Spend", "€"),
        ("Which of the following best describes your job?", "Job", ""),
        ("Which of these apps do you use?", "Apps you use", ""),
        ("How many cars do you own?", "Number of cars you own", ""),
        ("Would you be interested in a refill?", "Interested in a refill", ""),
        ("Total Sales", "Total sales", ""),
        ("Mean UnitPrice", "Mean unit price", ""),
        ("Year_Birth", "Year of birth", ""),
    ],
)
def test_the_frame_of_a_question_goes_and_its_unit_stays(text, label, unit):
    found = column_labels({text: text}, {}, {}, {})[text]
    assert (found.text, found.unit) == (label, unit) and not (unit and found.is_question)


def test_a_rating_says_which_answers_it_counts(survey):
    brief = text_of(*the_brief(survey.view))
    assert "Low price · very important+" in brief and "I struggle to find the time · agree" in brief


def test_a_blurred_mean_of_all_rows_has_the_decimals_of_its_line(churn):
    line = headline_of(churn.view, "tenure")
    line = replace(
        line, values=np.array([1.084, 0, 0.5, 0.2, 0.4421]), bounds=np.array(["", "≈", "", "", "≈"])
    )
    assert [str(value_of(churn.view, line, code)) for code in (0, 1, 4)] == ["1.08", "≈0", "≈0.44"]


def test_labels_that_would_be_equal_keep_what_parts_them():
    grids = [
        f"How {word} are these to you? [{item}]"
        for word in ("important", "familiar")
        for item in ("Tea", "Jam")
    ]
    assert labels_of(*grids) == ["Tea (important)", "Jam (important)", "Tea (familiar)", "Jam (familiar)"]
    assert labels_of("price_usd", "price_eur", "item_f", "item_g") == [
        "price usd",
        "price eur",
        "item f",
        "item g",
    ]


def test_labels_are_distinct_and_never_empty():
    rng = np.random.default_rng(0)
    parts = [
        "1. ",
        "Q2 ",
        "Do you ",
        "age",
        "Age",
        "_",
        "mm",
        "?",
        " [tea]",
        " (1 = low)",
        " - ",
        ": ",
        "a b c d",
        ".",
    ]
    for _ in range(300):
        names = {"".join(rng.choice(parts, rng.integers(1, 5))).strip() for _ in range(12)}
        labels = labels_of(*sorted(names))
        assert all(labels) and len(set(labels)) == len(names), names


def test_rename_takes_a_name_a_label_or_a_glob():
    names = ["q_one", "2. What is your job?", "3. Why, then?"]
    assert labels_of(*names, rename={"Q_one": "A", "job": "B", "3.*": "C"}) == ["A", "B", "C"]
    assert Options.parse({"rename": "a=Tea, hot,b=Jam"}).rename == {"a": "Tea, hot", "b": "Jam"}


@pytest.mark.parametrize(
    ("rename", "message"),
    [
        ("tenur=Time", "There is no column 'tenur'. Did you mean 'tenure'?"),
        ("tenure=Time,Partner=time", "both 'Partner' and 'tenure' would be called"),
        ("tenure=Monthly charges", "both 'tenure' and 'MonthlyCharges' would be called"),
        ("tenure", "no label for 'tenure'"),
        ("tenure=A,tenure=B", "names 'tenure' twice"),
        (["tenure"], "which column gets which label"),
    ],
)
def test_a_bad_rename_gets_one_message(rename, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(telecom(60), Options.parse({"rename": rename}))


def test_a_question_stands_in_full_only_in_the_appendix(survey):
    front = text_of(
        sections.the_verdict(survey), sections.the_clusters(survey), sections.data_and_method(survey)
    )
    back = text_of(sections.the_appendix(survey)["labels"])
    for question in pd.read_csv(ROOT / "examples/data/survey.csv").columns[1:]:
        assert question not in front and back.count(question) == 1
    assert "Facilities you use: Pool" in front and not re.search("scale of|the following", front)


def test_a_rename_reaches_figures_and_sheets_but_not_the_analysts_tables(churn):
    figure = sections.the_clusters(churn)["distributions"].figure
    assert {axes.get_title("left") for axes in figure.axes} == {
        "Time with us (months)",
        "Monthly charges ($)",
    }
    assert "Time with us (months)" in the_sheets(churn.view)["Profile"].table.index
    assert "tenure" in churn.cases and "tenure" in churn.chosen.profile().to_string()


def test_units_go_with_their_figures(churn):
    view, charges = churn.view, telecom().MonthlyCharges.str[1:].astype(float)
    assert str(value_of(view, headline_of(view, "MonthlyCharges"), -1)) == f"${charges.mean():.0f}"
    assert re.search(
        r"time with us (over|up to)\s\d+\smonths", str(conditions(view, view.clusters.rules[0])), re.I
    )
    written = [
        Format(unit=unit, bound=bound).write(-2.5) for unit, bound in [("€", "≈"), ("%", ""), ("kg", "")]
    ]
    assert written == ["≈−€2.50", "−2.5%", "−2.5\u00a0kg"]


def test_no_internet_is_said_once(churn):
    view, clusters = churn.view, sections.the_clusters(churn)
    assert view.clusters.profiles.repeats == {
        (name, "No internet service"): ("InternetService", "No") for name in EXTRAS
    }
    offline = [short_name(view, code) for code in range(4)].index("No internet service, low monthly charges")
    assert not any(headline_of(view, name, offline) for name in EXTRAS)
    assert "No internet service" not in text_of(
        *(clusters[name] for name in ("typical_values", "full_profile", "categories"))
    )
    assert "“Internet service: No” stands also for" in text_of(clusters["full_profile"])
    assert (the_sheets(view)["Profile"].table.Measure == "No internet service").sum() == len(EXTRAS)


def test_only_nearly_the_same_rows_of_the_same_kind_of_column_repeat():
    rows = np.arange(400)
    frame = pd.DataFrame({"a": rows < 100, "near": rows < 104, "far": rows < 110, "outcome": rows < 100})
    repeats = repeated_levels(frame.astype(str).astype("category"), {"a", "near", "far"})
    assert repeats == {("near", level): ("a", level) for level in ("False", "True")}


@pytest.mark.parametrize("candidate", ["kmeans-4", "kmeans-12"])
def test_names_are_distinct_phrases_that_hold_for_most_rows(churn, survey, candidate):
    for study in (churn, survey):
        view, labels = study.view.numbered(candidate), study[candidate].labels
        names = [short_name(view, code) for code in range(view.featured.k)]
        assert len(set(names)) == len(names) and not re.search(r"[=_\[]|\d\. ", "".join(names))
        for code, traits in enumerate(view.clusters.naming_traits):
            for trait in (each for each in traits if each.than is None and not each.is_spread):
                own, rest = (
                    study.cases[trait.column][side] for side in (labels == code + 1, labels != code + 1)
                )
                if trait.kind == "level":
                    assert (own == trait.level).mean() > 0.5
                else:
                    assert (
                        own >= rest.median() if trait.kind == "high" else own <= rest.median()
                    ).mean() > 0.5


def test_no_ratio_rests_on_a_base_near_zero():
    ratios = [319.2, 0.003, 0, np.inf, np.nan, 12.34, 2.44, 0.07]
    assert [str(times(each)) for each in ratios] == [*[""] * 5, "12×", "2.4×", "0.07×"]


def test_a_kind_of_case_is_no_outcome(churn):
    assert [each.label for each in outcomes(churn.view)] == ["Churn"]
    frame = telecom(120)[["tenure", "MonthlyCharges"]]
    frame["Segment"], frame["species"] = (
        np.resize(["Consumer", "Corporate", "Home"], 120),
        np.resize(list("ab"), 120),
    )
    study = cr.analyze(frame, k=3, **QUICK)
    assert not outcomes(study.view) and list(study.data.truths) == ["species"]
    assert "Segment" in study.data.values and "Segment" not in study.data.clustered
    assert "Segment" in load(frame, Options.parse({"truth": "Segment"})).truths


def test_curves_and_places_are_named_as_such():
    rng, groups = np.random.default_rng(0), np.arange(90) % 2
    curves = pd.DataFrame(np.outer(2 * groups - 1, np.arange(12) - 5.5) + rng.normal(size=(90, 12)))
    places = pd.DataFrame(np.array([[-17, 178], [48, -3]])[groups] + rng.normal(0, 0.1, (90, 2)))
    names = []
    for frame in (curves.add_prefix("week_"), places.set_axis(["lat", "lon"], axis=1)):
        view = cr.analyze(frame, k=2, methods="kmeans", jobs=1).view
        names.append([short_name(view, view.clusters.codes[row]).lower() for row in (0, 1)])
    assert "falling" in names[0][0] and "rising" in names[0][1]
    assert re.fullmatch(r"near 17°s 178°e near 48°n (3|2.9\d|3.0\d)°w", " ".join(names[1]))
