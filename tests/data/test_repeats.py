"""Tables whose rows repeat an entity, or each other."""

import numpy as np
import pandas as pd
import pytest


def countries(count, rng):
    people = np.append([1.2e9, 1.3e9], rng.lognormal(15.5, 1.3, count - 2))
    names = [f"Land {number}" for number in range(count)]
    return pd.DataFrame({"country": names, "people": people, "life": rng.normal(70, 7, count)})


def panel(once, waves, rng):
    years = [
        once.assign(people=once.people * 1.01**t, life=once.life + rng.normal(0, 2, len(once)), year=2000 + t)
        for t in range(waves)
    ]
    return pd.concat(years, ignore_index=True)


@pytest.mark.parametrize(
    ("count", "waves", "change", "options"),
    [
        (120, 8, lambda f: f.drop(columns="year"), {}),
        (120, 8, lambda f: f.drop(columns="year").rename(columns={"country": "wo"}), {}),
        (120, 8, lambda f: f.sample(frac=0.7, random_state=0), {}),
        (120, 8, lambda f: f, {"id": "country"}),
        (120, 8, lambda f: f, {"use": "people,life"}),
        (120, 2, lambda f: f.assign(country=pd.factorize(f.country)[0]), {}),
        (120, 8, lambda f: f.assign(firm_id=pd.factorize(f.pop("country"))[0]), {}),
        (40, 50, lambda f: f, {}),
        (40, 50, lambda f: f.assign(year=f.year.astype(str) + "-01-01"), {}),
    ],
)
def test_a_panel_is_prepared_like_one_row_for_each_entity(count, waves, change, options, rng, load):
    once = countries(count, rng)
    data = load(change(panel(once, waves, rng)), per="none", **options)
    assert data.entities.max() + 1 == count and data.preparation.feature_names == ["people", "life"]
    logged = [[each.log_unit is not None for each in d.preparation.encoders] for d in (data, load(once))]
    assert logged[0] == logged[1] == [True, False]
    assert f"{count} different values" in data.changes[0].text


def test_neither_a_plain_category_nor_a_few_groups_are_entities(rng, load):
    groups = np.repeat(np.arange(10), 60)
    frame = pd.DataFrame(rng.normal(size=(600, 2)) + 20 * groups[:, None], columns=["a", "b"])
    frame = frame.assign(
        kind=[f"k{g}" for g in groups], country=[f"c{c}" for c in rng.integers(40, size=600)]
    )
    data = load(frame.assign(store_id=rng.integers(100, size=600), year=rng.integers(2000, 2015, 600)))
    assert data.entities is None and {"kind", "year"} <= set(data.preparation.feature_columns)


def test_copied_rows_are_prepared_like_the_distinct_ones(rng, load):
    once = countries(120, rng).drop(columns="country")
    data = load(pd.concat([once] * 10, ignore_index=True))
    assert data.entities.max() + 1 == 120 and data.preparation.encoders[0].log_unit
    np.testing.assert_allclose(data.encode()[:120], load(once).encode())
    assert "1,080 of the 1,200 rows" in data.changes[0].text


@pytest.mark.parametrize(("levels", "columns"), [(2, 6), (2, 14), (5, 4), (30, 1), (20, 2)])
def test_rows_that_agree_by_chance_are_not_copies(levels, columns, rng, load):
    data = load(rng.integers(levels, size=(500, columns)))
    assert data.entities is None and data.changes == []


def test_the_preparation_does_not_depend_on_the_order_of_rows_or_columns(rng, load):
    frame = panel(countries(60, rng), 5, rng)
    frame = frame.assign(tail=rng.lognormal(size=300), kind=rng.choice(list("abc"), 300, p=[0.6, 0.39, 0.01]))
    frame = frame.assign(feet=frame.life * 3.28, rating=rng.choice([1, 2, 3, 4, 99], 300))
    frame.loc[7, "tail"] = 1e9
    encoders = [
        {encoder.name: encoder for encoder in load(table, per="none").preparation.encoders}
        for table in (frame, frame.sample(frac=1, random_state=1).iloc[:, ::-1])
    ]
    assert encoders[0] == encoders[1]
