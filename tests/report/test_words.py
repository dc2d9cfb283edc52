import math

import pytest

from clusterreport.exhibits.formats import as_share, fixed, number, percent
from clusterreport.exhibits.html import render
from clusterreport.exhibits.table_layout import split_columns
from clusterreport.exhibits.tables import table
from clusterreport.phrases import listing
from clusterreport.sections.wording.sentences import grade


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (100, "100"), (5050.4, "5,050"), (47.25001, "47.3"), (-0.031249, "−0.0312"), (2e-9, "2e−09")]
    + [(math.nan, "–"), (math.inf, "∞")],
)
def test_number(value, text):
    assert number(value) == text


def test_rounding_never_makes_a_negative_zero_or_a_false_whole():
    assert (fixed(-0.001), fixed(math.nan)) == ("0.00", "–")
    assert [percent(share) for share in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]


def test_listing():
    assert [listing("abcde"[:n], 2) for n in (1, 2, 3, 5)] == [
        "a",
        "a and b",
        "a, b and c",
        "a, b and 3 more",
    ]


def test_split_tables_fit_and_keep_every_column_once():
    widths = [10, *range(4, 25)]
    parts = split_columns(widths, fixed=1, page=80)
    assert all(part[0] == 0 and sum(widths[column] for column in part) <= 80 for part in parts)
    assert [column for part in parts for column in part[1:]] == list(range(1, len(widths)))


def test_a_grade_agrees_with_the_figure_beside_it():
    assert [grade(value, {0.6: "Doubtful"}, "Low") for value in (0.594, 0.597)] == ["Low", "Doubtful"]


def test_a_bounded_percentage_lines_up_with_the_others():
    assert (
        render(table(["Rule", "Finds"], [["a", as_share(0.999)], ["b", as_share(0.001)]])).count(
            'class="number"'
        )
        == 3
    )
