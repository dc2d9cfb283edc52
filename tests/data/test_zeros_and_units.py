"""Words for 0, percentages and durations mean the same in training and in new rows, whatever the format."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from clusterreport import InputError
from clusterreport.options import Options
from clusterreport.preparation.preparation import Preparation
from clusterreport.reading.table import read_new_rows


def features(data, source):
    preparation = Preparation.from_dict(data.preparation.to_dict())
    return preparation.features(read_new_rows(source, Options(), None, preparation.text_columns).frame)


def with_word(blobs, word, values):
    return blobs.assign(v=[word if value == 0 else str(value) for value in values])


@pytest.mark.parametrize("word", [" -   ", " $-   ", "$ -", "-   €", "None", "nil"])
def test_a_word_for_zero_is_zero(word, blobs, load, saved):
    values = np.resize([0, 1, 2, 0, 3, 4], 60)
    frame = with_word(blobs, word, values)
    for source in (frame, saved(frame.to_csv(index=False))):
        data = load(source)
        assert list(data.values.v) == list(values)
        assert [each.columns for each in data.changes if each.effect == "Read as 0"] == [["v"]]
        np.testing.assert_allclose(features(data, source), data.encode())
        np.testing.assert_allclose(features(data, frame[:1]), data.encode()[:1])
    assert load(frame, missing=["-", word]).values.v.isna().sum() == 20


@pytest.mark.parametrize("word", ["-", "None"])
@pytest.mark.parametrize("cells", [["0", "1", "2"], ["171.5", "180", "166"]])
def test_it_is_a_gap_where_zeros_are_written_or_out_of_reach(word, cells, blobs, load):
    data = load(frame := blobs.assign(v=[word, *cells] * 15))
    assert data.values.v.isna().sum() == 15
    rows = [0, 2, 3]
    np.testing.assert_allclose(features(data, frame.iloc[rows]), data.encode()[rows])


def test_none_in_a_battery_of_ratings_is_no_count(rng, load):
    ratings = pd.DataFrame(rng.integers(1, 6, (100, 4))).astype(str).mask(rng.random((100, 4)) < 0.1, "None")
    data = load(ratings)
    assert data.values.min().eq(1).all() and {each.flag for each in data.changes} >= {"--zero"}


@pytest.mark.parametrize("word", ["-", "none"])
def test_many_cells_that_may_be_either_need_a_flag(word, blobs, load):
    values = np.resize([0, 12.5, 80, 300.25], 60)
    frame = with_word(blobs, word, values)
    with pytest.raises(InputError, match=f"--zero={word} .*--missing={word} "):
        load(frame)
    data = load(frame, zero=[word])
    assert list(data.values.v) == list(values)
    np.testing.assert_allclose(features(data, frame[:1]), data.encode()[:1])
    assert load(frame, missing={"v": [word]}).values.v.isna().sum() == 15
    assert list(load(frame, use="a,b").variables) == ["a", "b"]


@pytest.mark.parametrize(("low", "high", "shown"), [(5, 95, "0%"), (0.2, 1.6, "0.00%"), (80, 400, "0.000%")])
def test_percentages_give_the_same_features_in_any_form(low, high, shown, rng, blobs, load, saved, tmp_path):
    bare = blobs.assign(v=rng.uniform(low, high, 60).round(2))
    fractions = bare.assign(v=bare.v / 100)  # as pandas reads a sheet, and as bundles of format 2 hold one
    fractions.to_excel(path := tmp_path / "a.xlsx", index=False)
    book = openpyxl.load_workbook(path)
    for cell in book.active["C"]:
        cell.number_format = shown
    book.active["A1"].number_format = shown
    book.save(path)
    signed = [path, saved(bare.assign(v=bare.v.map("{}%".format)).to_csv(index=False))]
    pd.testing.assert_frame_equal(load(path).values, bare)
    for training in (*signed, bare, fractions):
        data = load(training)
        for new in signed if isinstance(training, pd.DataFrame) else [*signed, bare, fractions]:
            np.testing.assert_allclose(features(data, new), data.encode(), atol=1e-9)


def test_one_new_percentage_is_read_on_the_scale_of_training(rng, blobs, load):
    percent = rng.uniform(5, 95, 60).round()
    for training in (percent, percent / 100):
        data = load(blobs.assign(v=training))
        for row in (percent.argmin(), percent.argmax()):
            new = blobs.assign(v=f"{percent[row]}%").iloc[[row]]
            np.testing.assert_allclose(features(data, new), data.encode()[[row]])


def test_a_few_new_durations_are_read_in_the_unit_of_training(blobs, load):
    frame = blobs.assign(v=[f"{hours}:30:00" for hours in range(60)])
    data = load(frame)
    np.testing.assert_allclose(features(data, frame[9:12]), data.encode()[9:12])


def test_none_among_categories_that_start_with_a_number_is_one_of_them(blobs, load):
    data = load(blobs.assign(v=["8 virgin", "1 virgin", "8 pregnant", "none"] * 15))
    assert data.values.v.nunique() == 4 and not any(each.effect == "Read as 0" for each in data.decisions)
