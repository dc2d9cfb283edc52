import json

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from clusterreport.errors import InputError
from clusterreport.preparation.preparation import Preparation

AGREE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
AGREE_7 = [*AGREE[:2], "Somewhat disagree", "Neutral", "Somewhat agree", *AGREE[3:]]


def answered(answers, n=60, seed=0):
    places = np.random.default_rng(seed).permutation(np.arange(n) % len(answers))
    return np.array(answers, dtype=object)[places], places


def roles(data):
    return {column.name: column.role for column in data.columns}


def stored(preparation):
    return Preparation.from_dict(json.loads(json.dumps(preparation.public().to_dict())))


@pytest.mark.parametrize(
    "scale",
    [
        ";".join(AGREE),
        ";".join(AGREE_7),
        "Disagree strongly;Tend to disagree;Tend to agree;Agree strongly",
        "Very dissatisfied;Somewhat dissatisfied;Neutral;Somewhat satisfied;Very satisfied",
        "Not at all satisfied;Not very satisfied;Fairly satisfied;Very satisfied;Completely satisfied",
        "Never;Rarely;Sometimes;Often;Always",
        "Never;Less than once a month;Monthly;Weekly;Several times a week;Daily",
        "Not at all important;Slightly important;Moderately important;Very important;Extremely important",
        "Very unlikely;Unlikely;Neutral;Likely;Extremely likely",
        "Definitely not;Probably not;Might or might not;Probably yes;Definitely yes",
        "Poor;Fair;Good;Very good;Excellent",
        "Not at all;A little;Somewhat;Quite a bit;A great deal",
        "1 - Strongly disagree;2 - Disagree;3 - Neutral;4 - Agree;5 - Strongly agree",
        "Poor (1);Fair (2);Good (3);Excellent (4)",
        "1 = Not for me;2;3;4;5 = Just my thing",
        "1 Very poor;2;3;4;5;6;7 Very good",
        "Strongly disagree;2;3;4;Strongly agree",
        "Very poor;2;Average;4;Very good",
    ],
)
def test_common_scales_are_read_in_order_without_dont_know(load, saved, scale):
    levels = scale.split(";")
    cells, places = answered([*levels, "Don’t know / Not applicable"], 80)
    frame = pd.DataFrame({"x": np.linspace(0, 1, 80), "q": cells})
    data = load(saved(frame.to_csv(index=False)))
    assert roles(data)["q"] == "ordinal"
    assert data.scales["q"].levels == tuple(levels)
    assert data.scales["q"].top == (len(levels) - 1, len(levels))
    np.testing.assert_array_equal(data.values["q"], np.where(places < len(levels), places + 1, np.nan))
    np.testing.assert_array_equal(data.off_scale["q"].notna(), places == len(levels))
    np.testing.assert_array_equal(stored(data.preparation).features(frame), data.encode())


@pytest.mark.parametrize(
    "answers",
    [
        "1 - North;2 - South;3 - East",
        "Yes;No;Don't know",
        "Fair;Good;Very Good;Premium;Ideal",
        "Group 1;Group 2;Group 3",
        "Agree;Satisfied;Often",
        "18-29;25-44;45+",
    ],
)
def test_other_answers_stay_categories(load, answers):
    assert roles(load(pd.DataFrame({"q": answered(answers.split(";"))[0]}))) == {"q": "categorical"}


def test_words_numbers_categoricals_and_spss_give_the_same_features(load, rng, tmp_path):
    numbers = pd.DataFrame(rng.integers(1, 6, (80, 4)), columns=list("abcd"), dtype=float)
    numbers["b"] = numbers["b"].replace(3, 5)  # nobody is neutral here
    numbers.loc[:5, "c"] = np.nan
    labels = dict(enumerate(AGREE, 1))
    words = numbers.apply(lambda cells: cells.map(labels)).fillna("Not sure")
    own = dict(enumerate("vwxyz", 1))
    ordered = numbers.apply(lambda cells: pd.Categorical(cells.map(own), list("vwxyz"), ordered=True))
    sources = [words, ordered]
    for level, names in (("nominal", labels), ("ordinal", own), ("scale", labels), ("unknown", labels)):
        sources.append(tmp_path / f"{level}.sav")
        pyreadstat.write_sav(
            numbers.fillna(8),
            sources[-1],
            column_labels=[f"Question {name}" for name in numbers],
            variable_value_labels=dict.fromkeys(numbers, names | {8: "Don't know"}),
            variable_measure=dict.fromkeys(numbers, level),
        )
    expected = load(numbers).encode()
    for source in sources:
        data = load(source)
        np.testing.assert_allclose(data.encode(), expected)
        np.testing.assert_allclose(stored(data.preparation).features(numbers), expected)
    assert data.label("a") == "Question a"
    np.testing.assert_allclose(data.preparation.features(words), expected)
    np.testing.assert_allclose(data.preparation.features(numbers.fillna(8)), expected)


def test_a_five_point_battery_beside_a_seven_point_one_keeps_its_points(load):
    scales = [AGREE, AGREE, AGREE_7, AGREE_7]
    data = load(pd.DataFrame({f"q{n}": answered(each, 70, n)[0] for n, each in enumerate(scales)}))
    assert [len(scale.points) for scale in data.scales.values()] == [5, 5, 7, 7]


def test_codes_follow_their_labels_and_the_level_of_measurement(load, tmp_path):
    codes = answered([1, 2, 3, 4, 5], 100)[0].astype(float)
    frame = pd.DataFrame({"back": codes, "mixed": codes, "job": codes * 11, "ends": codes})
    frame["pay"] = np.r_[np.linspace(100, 900, 97), [5, 5, 5]]
    labels = {
        "back": dict(enumerate(AGREE[::-1], 1)),
        "mixed": dict(zip([1, 2, 5, 3, 4], AGREE, strict=True)),
        "ends": {1: "Cold", 5: "Hot"},
        "pay": {5: "Refused"},
    }
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, variable_measure={"job": "nominal"})
    data = load(path)
    assert list(roles(data).values()) == ["ordinal", "ordinal", "numeric", "ordinal", "numeric"]
    assert data.scales["back"].top == (1, 2)
    assert list(data.values["mixed"]) == [{1: 1, 2: 2, 5: 3, 3: 4, 4: 5}[code] for code in codes]
    assert data.values["pay"].isna().sum() == 3
    np.testing.assert_array_equal(stored(data.preparation).features(frame), data.encode())


def test_dont_know_among_numbers_is_missing(load, saved):
    frame = pd.DataFrame({"nps": answered([*range(11), "Don't know"])[0]})
    frame["age"] = [*range(20, 77), *["Prefer not to say"] * 3]
    frame["age"] = frame["age"].sample(frac=1, random_state=0).to_numpy()
    data = load(saved(frame.to_csv(index=False)))
    assert roles(data) == {"nps": "ordinal", "age": "numeric"}
    assert data.values.isna().sum().to_dict() == {"nps": 5, "age": 3}
    np.testing.assert_array_equal(data.preparation.features(frame), data.encode())


def test_ordinal_takes_an_order_or_finds_that_of_bands(load):
    sizes, bands = ["S", "M", "L", "XL"], ["Under 18", "18-29", "30-64", "65+"]
    frame = pd.DataFrame({"size": answered(sizes)[0], "age": answered(bands)[0], "q": answered(range(4))[1]})
    data = load(frame, ordinal={"size": ["XS", *sizes], "age": [], "q": None})
    assert data.scales["size"].levels == ("XS", *sizes)
    assert data.scales["age"].levels == tuple(bands)
    assert (data.scales["age"].top, data.scales["q"].top) == ((), (2, 3))
    with pytest.raises(InputError, match="order of its answers is not evident"):
        load(frame, ordinal="size")
    with pytest.raises(InputError, match="lacks 'XL'"):
        load(frame, ordinal={"size": sizes[:3]})
    with pytest.raises(InputError, match="both --ordinal and --numeric"):
        load(frame, ordinal="q", numeric="q")


def test_new_rows_may_hold_answers_that_training_lacked(load):
    data = load(pd.DataFrame({"q": answered(AGREE[1:])[0]}), scale="none")
    new = ["AGREE.", "Strongly disagree", "Neutral", "Somewhat agree", "No opinion", "4"]
    np.testing.assert_array_equal(
        data.preparation.read(pd.DataFrame({"q": new}))["q"], [3, 0, 2, 2.5, np.nan, 4]
    )
    with pytest.raises(InputError, match="answers on its scale, but new row 2 has 'Blue'"):
        data.preparation.features(pd.DataFrame({"q": ["Agree", "Blue"]}))


def test_a_rare_level_of_your_own_is_not_stored(load, read):
    grades = ["Clerk", "Lead", "Head", "Archbishop"]
    frame = pd.DataFrame({"grade": pd.Categorical([*grades[:3] * 20, grades[3]], grades, ordered=True)})
    data = load(frame)
    assert data.scales["grade"].levels[-1] == "(rare 1)"
    assert "archbishop" not in json.dumps(data.preparation.public().to_dict()).lower()
    restored = stored(data.preparation).restored(read(frame).frame, data.rows)
    np.testing.assert_array_equal(restored.features(frame), data.encode())


@pytest.mark.parametrize(
    "bands",
    [
        ["3 weeks", "2 months", "5 years"],
        ["Under 18", "18 to 29", "30 to 64", "65 and over"],
        ["Less than 6 months", "6-11 months", "1-2 years", "Over 2 years"],
        ["Less than $25,000", "$25,000-$49,999", "$50k-$99k", "$100,000 or more"],
    ],
)
def test_bands_are_in_order_of_their_amounts(load, bands):
    frame = pd.DataFrame({"q": answered(bands)[0]})
    declared = frame.astype(pd.CategoricalDtype(bands, ordered=True))
    for data in (load(frame, ordinal="q"), load(declared)):
        assert data.scales["q"].levels == tuple(bands)
        assert data.scales["q"].points == tuple(range(1, len(bands) + 1))
        with pytest.raises(InputError, match="answers on its scale, but new row 1 has '25'"):
            data.preparation.features(pd.DataFrame({"q": [25]}))


def test_a_code_beside_dont_know_is_missing_too(load):
    data = load(pd.DataFrame({"q": answered([*"12345", "99", "Don't know"], 70)[0]}))
    assert (data.values["q"].max(), len(data.rows)) == (5, 50)
