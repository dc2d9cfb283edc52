"""The tests of change against SciPy and simulation, and the floor under differences."""

import numpy as np
import pytest
from scipy import stats

from clusterreport.disclosure.control import DEFAULT, EXACT
from clusterreport.values.labeling import Labeling
from clusterreport.waves.comparison import Grouped, compare, count_moves
from clusterreport.waves.lineage import Family
from clusterreport.waves.significance import Share, of_means, of_shares, of_sizes
from clusterreport.waves.summary import ABSENT, Label, Means, Sizes, Wave

LABELS = [Label(name=str(code + 1), number=str(code + 1), style=code) for code in range(4)]
SAME = [Family([code], [code], "same") for code in range(4)]
NUMBER, YES = Means(column="x", label="x"), Means(column="y", label="y", levels=["yes"], is_outcome=True)


def means(column, values, codes, disclosure=EXACT, weights=None):
    return column.among(
        Labeling(values, ("no", "yes")) if column.levels else values, codes, 4, weights, disclosure
    )


def compared(then, now, *, weights=(None, None), moves=None, columns=((), ()), disclosure=DEFAULT):
    earlier = Wave.of("q1.csv", LABELS, Sizes.of(then, 4, weights[0]))
    earlier.means = list(columns[0])
    present = Grouped(Sizes.of(now, 4, weights[1]), list(columns[1]), moves)
    return compare(earlier.public(disclosure), LABELS, present, SAME, disclosure)


@pytest.mark.parametrize("counts", [[[30, 70], [45, 55]], [[0, 1000], [9, 491]], [[5, 5], [50, 50]]])
def test_separate_samples_get_scipys_g_test(counts):
    expected = stats.chi2_contingency(counts, lambda_="log-likelihood").pvalue
    assert of_shares(*(Share(row[0], sum(row)) for row in counts)) == pytest.approx(expected)
    then, now = (np.array([row] * 3, float) for row in counts)
    assert of_sizes(then, now, np.zeros((2, 2))) == pytest.approx([expected] * 2)


@pytest.mark.parametrize(("down", "up"), [(30, 12), (60, 45), (9, 1)])
def test_the_same_cases_get_mcnemars_test(down, up):
    shared = np.array([[500, down], [up, 1500]])
    then, now = (np.array([shared.sum(axis=axis)] * 3, float) for axis in (1, 0))
    expected = stats.chi2.sf((abs(down - up) - 1) ** 2 / (down + up), 1)
    assert of_sizes(then, now, shared)[0] == pytest.approx(expected, rel=0.01)


def test_means_get_the_larger_p_of_welch_and_student_and_shares_the_chi_squared_test():
    rng = np.random.default_rng(0)
    samples = rng.normal(1e6, 1, 80), rng.normal(1e6 + 0.4, 2, 200)
    found = of_means(*(means(NUMBER, each, np.zeros(len(each), int)) for each in samples), ([0], [0]))
    expected = max(stats.ttest_ind(*samples, equal_var=each).pvalue for each in (True, False))
    assert found.item() == pytest.approx(expected, rel=1e-4)
    answers = np.repeat([0, 1], [60, 20]), np.repeat([0, 1], [120, 80])
    found = of_means(*(means(YES, each, np.zeros(len(each), int)) for each in answers), ([0], [0]))
    assert found.item() == pytest.approx(
        stats.chi2_contingency([[60, 20], [120, 80]], correction=False).pvalue
    )


@pytest.mark.parametrize(("recurring", "spread"), [(0, 0), (0, 1), (0.9, 0), (0.9, 0.7)])
def test_false_findings_stay_under_5_percent_with_weights_and_recurring_cases(recurring, spread):
    rng, n, trials, alarms = np.random.default_rng(1), 800, 300, np.zeros(3)
    for _ in range(trials):
        then, now = rng.choice(4, (2, n), p=[0.45, 0.3, 0.15, 0.1])
        recurs, weights = rng.random(n) < recurring, rng.lognormal(0, spread, (2, n))
        values, answers = rng.lognormal(0, 0.7, (2, n)), (rng.random((2, n)) < 0.3).astype(int)
        stays = recurs & (rng.random(n) < 0.8)
        for before, after in ((then, now), weights, values, answers):
            after[stays] = before[stays]
        columns = [
            [
                means(each, cells[at], codes, DEFAULT, weights[at])
                for each, cells in ((NUMBER, values), (YES, answers))
            ]
            for at, codes in enumerate((then, now))
        ]
        moves = count_moves(np.where(recurs, then, ABSENT), 4, now, 4)
        found = compared(then, now, weights=weights, moves=moves, columns=columns)
        alarms += [
            any(each.p is not None for each in part) for part in (found.sizes, found.outcomes, found.profiles)
        ]
    assert (alarms / trials < 0.07).all()
    assert alarms[0] / trials > 0.01 or recurring and spread  # only both together make the test timid


def test_a_fall_from_27_to_23_percent_of_7000_has_moved_and_a_trivial_one_is_slight():
    def codes(*shares, n):
        return np.repeat(range(4), np.multiply(shares, n).round().astype(int))

    found = compared(codes(0.27, 0.63, 0.05, 0.05, n=7000), codes(0.23, 0.67, 0.05, 0.05, n=7000))
    assert [each.finding for each in found.sizes] == ["moved", "moved", "chance", "chance"]
    found = compared(codes(0.27, 0.63, 0.05, 0.05, n=10**6), codes(0.265, 0.635, 0.05, 0.05, n=10**6))
    assert found.sizes[0].finding == "slight"


def test_a_change_that_only_the_same_cases_can_show():
    then = np.repeat(range(4), 500)
    now = np.where(np.arange(2000) < 60, 1, then)
    assert compared(then, now).sizes[0].finding == "chance"
    found = compared(then, now, moves=count_moves(then, 4, now, 4))
    assert found.sizes[0].finding == "moved" and found.moves.cases[0] == [440, 60, 0, 0, 0]


def test_one_more_row_cannot_be_read_from_the_difference_of_two_stored_waves():
    rng, guessed = np.random.default_rng(2), []
    for _ in range(200):
        values, codes = rng.normal(50_000, 9000, 201), np.zeros(201, int)
        then, now = (means(NUMBER, values[:n], codes[:n], DEFAULT) for n in (200, 201))
        guessed.append((values[-1], 201 * now.values[0][0] - 200 * then.public(DEFAULT).values[0][0]))
    true, guess = np.transpose(guessed)
    assert np.std(guess - true) > 9000  # worse than guessing the mean


def test_a_few_cases_that_moved_are_not_counted():
    then = np.repeat(range(4), 50)
    tables = []
    for movers in (1, 2):
        now = np.where(np.arange(200) < movers, 1, then)
        tables.append(compared(then, now, moves=count_moves(then, 4, now, 4)).moves)
    assert tables[0] == tables[1] and tables[0].cases[0] == [50, 0, 0, 0, 0] and tables[0].step == 5
    assert compared(then, now, moves=count_moves(then, 4, now, 4), disclosure=EXACT).moves.cases[0][:2] == [
        48,
        2,
    ]


def test_a_tiny_cluster_has_no_stored_mean_or_weight():
    codes, values = np.repeat([0, 1], [100, 3]), np.arange(103.0)
    assert means(NUMBER, values, codes, DEFAULT).values[1] == [None]
    assert means(NUMBER, values, codes).public(DEFAULT).values[1] == [None]
    assert Sizes.of(codes, 4, 1 + values).public(DEFAULT).weights[1] == 3


def test_a_constant_column_has_not_moved_by_rounding_and_a_rare_category_loses_its_name():
    found = of_means(*(means(NUMBER, np.full(n, 0.1), np.zeros(n, int)) for n in (333, 777)), ([0], [0]))
    assert not found.item() < 0.05
    assert means(YES, np.repeat([0, 1], [100, 3]), np.zeros(103, int)).public(DEFAULT) is None
