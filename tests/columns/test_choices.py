"""Several choices in one cell, and bands of an amount."""

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.options import Options
from clusterreport.preparation.dataset import load

N = 240
MODES = ["Bus", "Train", "Car", "On foot"]


def prepared(cells, path=None, **options):
    frame = pd.DataFrame({"q": cells, "size": np.random.default_rng(9).normal(size=len(cells))})
    if path:
        frame.to_csv(path, index=False)
    return load(path or frame, Options.parse(options))


def ticks(options, seed=0):
    table = pd.DataFrame(np.random.default_rng(seed).random((2 * N, len(options))) < 0.45, columns=options)
    return table[table.any(axis=1)].head(N).reset_index(drop=True)


def written(table, write):
    return [write(list(table.columns[row])) for row in table.to_numpy()]


def assert_ticks(data, table):
    found = data.values.drop(columns="size") == "Yes"
    pd.testing.assert_frame_equal(found, table.add_prefix("q: "), check_like=True)


@pytest.mark.parametrize(
    "write",
    [
        *(separator.join for separator in (";", "; ", ",", ", ", "|", "\n")),
        lambda each: f"[{', '.join(each)}]",
        lambda each: "{" + ",".join(each) + "}",
        lambda each: ";".join(each) + ";",
        str,
        list,
        np.array,
    ],
)
def test_each_option_is_a_yes_or_no_however_the_list_is_written(write):
    table = ticks(MODES)
    data = prepared(written(table, write))
    assert_ticks(data, table)
    assert data.columns[0].role == "choices"
    assert [each.flag for each in data.changes if each.columns == ["q"]] == ["--categorical"]


@pytest.mark.parametrize(
    ("separator", "options"),
    [
        (", ", ["Books, papers and maps", "Radio", "TV"]),
        (",", ["Yes, at home", "Yes, at work", "Elsewhere"]),
        (", ", ["Yes, at home", "Yes, at work", "Elsewhere"]),
        (",", ["Books", "Books, old", "Radio"]),
        (";", ["Books, old", "Radio, or TV", "Web"]),
        (";", ["Bus", "Train"]),
    ],
)
def test_an_option_may_hold_a_comma(separator, options):
    table = ticks(options)
    assert_ticks(prepared(written(table, separator.join)), table)


@pytest.mark.parametrize("most", [2, 3])
def test_lists_of_codes_are_no_decimals(tmp_path, most):
    table = ticks(["1", "2", "3"])
    table = table[table.sum(axis=1) <= most].reset_index(drop=True)
    data = prepared(written(table, ",".join), tmp_path / "q.csv")
    assert_ticks(data, table)
    new = pd.DataFrame({"q": [2.0, np.nan], "size": 0})
    np.testing.assert_array_equal(data.preparation.read(new)["q"], [[0, 1, 0], [np.nan] * 3])


@pytest.mark.parametrize(
    "cells", ["1 1,5 2 2,5 3 3,5 4 4,5 5", "1 1,3 1,7 2 2,3 2,7 3", "1,2 1,3 2,3 3,1 1 2 3"]
)
def test_decimal_commas_are_no_lists(cells):
    cells = np.resize(cells.split(), N)
    np.testing.assert_array_equal(prepared(cells).values["q"], np.char.replace(cells, ",", ".").astype(float))


@pytest.mark.parametrize(
    "parts",
    [
        [["Smith", "Jones", "James", "Patel"], ["John", "Mary", "Ann", "Li"]],
        [["1 Mill Lane", "2 High Street", ""], ["Leeds", "York", "Hull"], ["England"]],
        [["Yes"], ["often", "sometimes", "rarely", ""]],
        [["Home", "Garden"], ["Tools", "Lamps", "Chairs", ""]],
        [["0", "1", "2"]] * 4,
    ],
)
def test_names_addresses_and_hierarchies_are_no_choices(parts):
    rng = np.random.default_rng(0)
    cells = [", ".join(filter(None, map(rng.choice, parts))) for _ in range(N)]
    assert prepared(cells).columns[0].role != "choices"


@pytest.mark.parametrize("options", [{}, {"describe": "q"}, {"use": "size"}])
def test_shares_are_those_of_the_options_among_the_rows_that_answered(options):
    table = ticks(MODES)
    frame = pd.DataFrame({"q": written(table, ";".join), "size": np.arange(N) % 2 * 9 + np.sin(np.arange(N))})
    frame.loc[:19, "q"] = None
    study = cr.analyze(frame, methods="kmeans", k=2, **options)
    assert ("q: Bus" in study.data.clustered) == (not options)
    expected = table[20:].groupby(study.chosen.labels[20:]).mean()
    for option in MODES:
        shares = study.view.clusters.breakdown.find(f"q: {option}", "share", "Yes").values
        np.testing.assert_allclose(shares, [*expected[option], table[option][20:].mean()])


def test_choices_suit_a_metric_for_sets_and_can_stay_one_category():
    cells = written(table := ticks(MODES), ";".join)
    data = load(pd.DataFrame({"q": cells}), Options(metric="jaccard"))
    np.testing.assert_array_equal(data.encode(), table[sorted(MODES)])
    assert prepared(cells, categorical="q").columns[0].role == "categorical"


@pytest.mark.parametrize(
    "bands",
    [
        "Less than an hour;Between 1 and 2 hours;Between 2 and 3 hours;More than 3 hours",
        "None;Under 30 minutes;30-60 minutes;1 to 2 hours;Over 2 hours",
        "Less than 6 months;6-12 months;One to two years;3 - 5 years;More than 5 years",
        "Under 18;18-29;30–44;45+",
        "<$10k;$10-25k;$25,000 - $49,999;$50k or more",
        "(-5, 0];(0, 5];(5, 100]",
    ],
)
def test_bands_keep_their_order(bands):
    places = np.random.default_rng(0).integers(len(bands := bands.split(";")), size=N)
    data = prepared(np.array(bands)[places])
    np.testing.assert_array_equal(data.values["q"], places + 1)
    assert [each.flag for each in data.changes if each.columns == ["q"]] == ["--categorical"]


@pytest.mark.parametrize(
    "cells", ["1-0;2-1;0-3;1-1", "10-11;30-31;70-72", "A 1-2;B 1-2;C 3-4", "1-2;3-4;Other"]
)
def test_scores_and_codes_are_no_bands(cells):
    assert prepared(np.resize(cells.split(";"), N)).columns[0].role == "categorical"
