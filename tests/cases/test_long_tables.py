"""Long tables as curves, and tables whose columns are the cases."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.preparation.dataset import load

QUICK = {"methods": "kmeans", "k": "2-5"}


def test_long_and_wide_give_the_same_features(visits, cases):
    long = visits().assign(label=lambda table: table.patient_id % 3).sample(frac=1, random_state=0)
    wide = long.pivot(index="patient_id", columns="week", values="score")
    assert list(cases(long)) == [*(f"score at week {week}" for week in wide), "label"]
    ours, theirs = load(long, Options()), load(wide.add_prefix("week_"), Options())
    np.testing.assert_allclose(ours.encode(), theirs.encode())
    assert list(ours.truths) == ["label"]


def test_uneven_times_are_interpolated_as_numpy_does(visits, cases):
    long = visits(uneven=True)
    found = cases(long)
    grid = [float(name.split()[-1]) for name in found]
    assert len(grid) >= 6
    for patient, lines in long.groupby("patient_id"):
        means = lines.groupby("week").score.mean()
        np.testing.assert_allclose(found.loc[patient], np.interp(grid, means.index, means, np.nan, np.nan))


@pytest.mark.parametrize("uneven", [False, True])
def test_trajectories_are_found_and_new_ones_assigned(uneven, visits, cases):
    study = cr.analyze(visits(uneven=uneven), **QUICK)
    labels = study.chosen.labels.dropna()
    half_covered = cases(visits(uneven=uneven)).notna().mean(axis=1) >= 0.5
    assert set(half_covered.index[half_covered]) <= set(labels.index)
    assert adjusted_rand_score(labels.index % 3, labels) > 0.95
    new = study.assign(visits(1, uneven=uneven)).cluster
    assert new.index.name == "patient_id" and (new[labels.index] == labels).mean() > 0.95


@pytest.mark.parametrize(
    ("write", "names"),
    [
        (lambda t: "w" + t.week.astype("str"), ["week 0", "week 2"]),
        (lambda t: "week-" + t.week.astype("str"), ["week 0", "week 2"]),
        (lambda t: "T" + (t.week - 4).astype("str"), ["week -4", "week -2"]),
        (lambda t: [f"{week - 1} week{'s' * (week != 2)}" for week in t.week], ["week -1", "week 1"]),
        (lambda t: [f"2021-{week // 2 + 3:02}-01" for week in t.week], ["month 0", "month 1"]),
        (lambda t: pd.to_datetime(t.week + 18_000, unit="D"), ["day 0", "day 2"]),
        (lambda t: pd.to_datetime(t.week + 15 * t.patient_id, unit="D"), ["day 0", "day 2"]),
    ],
)
def test_times_as_words_dates_or_from_each_cases_own_start(write, names, visits, cases):
    long = visits()
    found = cases(long.assign(week=write(long)))
    assert list(found)[:2] == [f"score at {name}" for name in names]
    np.testing.assert_array_equal(found, cases(long))


def test_times_in_several_units_are_not_ordered_by_their_numbers(visits, read):
    long = visits()
    words = ["3 days", "2 weeks", "1 month", "4 months", "6 months", "9 months"]
    long["week"] = np.array(words)[long.week // 2]
    assert read(long).roll_up is None
    with pytest.raises(InputError, match="one unit"):
        read(long, per="patient_id", time="week")


def test_new_lines_from_other_times_get_one_message(visits, read):
    long = visits().assign(week=lambda t: pd.to_datetime(t.week + 18_000, unit="D"))
    roll_up, later = (
        read(long).roll_up,
        read(long.assign(week=long.week + pd.Timedelta(days=365)), per="none"),
    )
    with pytest.raises(InputError, match="'week' of the new lines lie outside"):
        roll_up.of_new_lines(later.table, roll_up.columns, None, None)


def test_a_lower_min_count_changes_no_curve(visits, cases):
    long = visits()
    long = pd.concat([long, long[long.week == 0][:2].assign(week=1)], ignore_index=True)
    pd.testing.assert_frame_equal(cases(long, min_count=1), cases(long))


def test_several_values_other_names_and_totals_on_request(visits, cases):
    long = visits().assign(pulse=lambda table: table.score[::-1].to_numpy())
    assert cases(long).shape == (90, 12)
    renamed = long.set_axis(["Tier", "Zeit", "Wert", "Puls"], axis="columns")
    np.testing.assert_array_equal(cases(renamed, per="Tier"), cases(long))
    np.testing.assert_allclose(
        cases(long, roll_up="totals")["Mean score"], long.groupby("patient_id").score.mean()
    )
    assert not cases(long, target="pulse").filter(like="pulse at").shape[1]


@pytest.fixture
def genes():
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.repeat(rng.lognormal(3, 1, (40, 3)), 6, axis=1))
    table = pd.DataFrame(counts, columns=[f"{kind}_{n}" for kind in "ABC" for n in range(6)])
    return pd.concat(
        [pd.Series([f"G{chr(65 + n % 26)}{n // 26}x" for n in range(40)], name="gene"), table], axis=1
    )


def test_transposed_columns_are_the_cases(genes, cases, said):
    noted = genes.assign(note="a protein")
    np.testing.assert_array_equal(cases(noted, transpose=True), genes.iloc[:, 1:].T)
    assert list(cases(noted, transpose=True)) == list(genes.gene) and "'note'" in said(noted, transpose=True)
    study = cr.analyze(genes, transpose=True, **QUICK)
    labels = study.chosen.labels
    assert adjusted_rand_score(labels.index.str[0], labels) == 1
    new = genes[["gene", "B_1", "C_2"]].iloc[::-1]
    assert study.assign(new).cluster.to_dict() == labels[["B_1", "C_2"]].to_dict()


def test_new_columns_are_named_by_the_same_id(genes):
    noted = pd.concat([pd.Series("a protein", genes.index, name="note"), genes], axis=1)
    study = cr.analyze(noted, transpose=True, id="gene", **QUICK)
    assert study.assign(noted).cluster.tolist() == study.chosen.labels.tolist()


def test_an_unknown_id_is_refused_for_a_transposed_table(genes, read):
    with pytest.raises(InputError, match="'probe'"):
        read(genes, transpose=True, id="probe")


def test_a_transposed_row_of_text_becomes_a_column_of_text(genes):
    kinds = pd.DataFrame([["label", *(name[0] for name in genes.columns[1:])]], columns=genes.columns)
    data = load(pd.concat([kinds, genes], ignore_index=True), Options(transpose=True))
    assert (
        list(data.truths) == ["label"]
        and data.n_rows == 18
        and len(data.values.select_dtypes("number").T) == 40
    )
    with pytest.raises(InputError, match="no columns that could be cases"):
        load(genes[["gene"]], Options(transpose=True))
