import numpy as np
import pandas as pd
import pytest
from scipy.stats import kruskal, mannwhitneyu

from clusterreport.disclosure.control import DEFAULT
from clusterreport.profiling.profiles import Profiles
from clusterreport.profiling.rules_of_thumb import Condition, find_rule
from clusterreport.profiling.traits import naming_traits, surrounds, traits_of


def profiles_of(frame, codes, features=None):
    return Profiles(frame, np.asarray(codes), max(codes) + 1, set(features or frame))


@pytest.fixture(scope="module")
def penguins(penguins_csv):
    frame = pd.read_csv(penguins_csv)
    codes = pd.factorize(frame.pop("species"), sort=True)[0]
    frame = frame.astype({c: "category" if c in ("island", "sex") else float for c in frame})
    return frame, codes, profiles_of(frame, codes)


def test_lean_and_strength_match_rank_tests(penguins):
    frame, codes, profiles = penguins
    groups = [frame.body_mass_g[codes == code].dropna() for code in range(3)]
    rest = pd.concat(groups[1:])
    delta = 2 * mannwhitneyu(groups[0], rest).statistic / (len(groups[0]) * len(rest)) - 1
    assert profiles.delta.at[0, "body_mass_g"] == pytest.approx(delta)
    assert profiles.strength["body_mass_g"] == pytest.approx(kruskal(*groups).statistic / (342 - 1))


def test_typical_values_and_purity_match_pandas(penguins):
    frame, codes, profiles = penguins
    medians = frame.bill_length_mm.groupby(codes).median()
    assert profiles.numbers("bill_length_mm").quartiles[:3, 1] == pytest.approx(medians.to_numpy(), abs=0.25)
    counts = pd.crosstab(codes, frame.island)
    assert profiles.categories("island").purity == pytest.approx(counts.max(axis=1).sum() / len(frame))
    assert profiles.categories("island").shares[:3] == pytest.approx(
        counts.div(counts.sum(axis=1), axis=0).to_numpy()
    )


def test_gentoo_penguins_are_known_by_their_long_flippers(penguins):
    traits = {trait.column: trait for trait in traits_of(penguins[2], 2)}
    assert (traits["flipper_length_mm"].kind, traits["flipper_length_mm"].value) == ("high", 216)
    assert traits["bill_depth_mm"].kind == "low"
    assert "sex" not in traits


def test_a_cluster_between_two_others_is_mid_range():
    codes = np.repeat([0, 1, 2], 30)
    profiles = profiles_of(pd.DataFrame({"x": np.arange(90.0)}), codes)
    assert [traits_of(profiles, code)[0].kind for code in range(3)] == ["low", "middle", "high"]


def test_a_tiny_cluster_shows_no_value_of_its_rows():
    frame = pd.DataFrame({"x": [*range(20), 777.0], "kind": pd.Categorical(["a"] * 20 + ["rare"])})
    profiles = profiles_of(frame, [0] * 20 + [1])
    assert np.isnan(profiles.numbers("x").quartiles[1]).all()
    assert np.isnan(profiles.categories("kind").shares[1]).all()
    assert [(traits_of(profiles, code), find_rule(profiles, code)) for code in (0, 1)] == [([], None)] * 2


@pytest.mark.parametrize("code", range(3))
def test_a_rule_has_the_accuracy_that_it_claims(penguins, code):
    frame, codes, profiles = penguins
    rule = find_rule(profiles, code)
    compare = {"≤": pd.Series.le, ">": pd.Series.gt, "=": pd.Series.eq, "≠": pd.Series.ne}
    matches = np.all(
        [compare[c.relation](frame[c.column], c.value) & frame[c.column].notna() for c in rule.conditions],
        axis=0,
    )
    assert rule.recall == pytest.approx(matches[codes == code].mean())
    assert rule.precision == pytest.approx((codes[matches] == code).mean())
    assert min(rule.recall, rule.precision) > 0.85


def test_a_planted_rule_is_found_with_round_thresholds():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(0, 100, size=(9000, 3)), columns=["x", "y", "z"])
    frame["kind"] = pd.Categorical(rng.choice(["a", "b", "c"], 9000))
    inside = (frame.x > 30) & (frame.x <= 70) & (frame.kind == "b")
    rule = find_rule(profiles_of(frame, inside.astype(int)), 1)
    assert set(rule.conditions) == {
        Condition("x", ">", 30),
        Condition("x", "≤", 70),
        Condition("kind", "=", "b"),
    }
    assert (rule.recall, rule.precision) == (1, 1)


def test_a_split_that_restates_one_column_is_recognised(penguins):
    frame, _, by_species = penguins
    assert by_species.restated_column() is None
    assert profiles_of(frame, frame.island.cat.codes).restated_column() == "island"
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=["a", "b", "c"])
    assert profiles_of(noise, np.digitize(noise.b, [-0.5, 0.7])).restated_column() == "b"


def test_a_trait_is_set_against_the_other_rows(penguins):
    frame, codes, profiles = penguins
    traits = {trait.column: trait for trait in traits_of(profiles, 2)}
    assert traits["body_mass_g"].others == frame.body_mass_g[codes != 2].median()
    island = next(trait for trait in traits_of(profiles, 1) if trait.column == "island")
    assert island.others == pytest.approx((frame.island[codes != 1] == island.level).mean())


def test_a_cluster_is_not_called_high_if_its_median_is_lower():
    x = np.r_[np.linspace(3, 4.9, 51), np.linspace(11, 12, 49), np.linspace(0, 10, 100)]
    profiles = profiles_of(pd.DataFrame({"x": x}), np.repeat([0, 1], 100))
    assert profiles.delta.at[0, "x"] > 0.3
    assert traits_of(profiles, 0) == []


def test_pooled_rare_levels_describe_no_cluster():
    makes = pd.Categorical(["(other)"] * 30 + ["a"] * 20 + ["b"] * 50)
    profiles = profiles_of(pd.DataFrame({"make": makes}), [0] * 50 + [1] * 50)
    assert traits_of(profiles, 0)[0].level == "a"
    assert all(condition.value != "(other)" for condition in find_rule(profiles, 0).conditions)


def test_bands_of_one_column_get_different_names():
    profiles = profiles_of(pd.DataFrame({"x": np.arange(120.0)}), np.repeat(range(4), 30))
    names = naming_traits([traits_of(profiles, code) for code in range(4)], [None] * 4)
    assert [f"{name[0].degree} {name[0].kind}".strip() for name in names] == [
        "very low",
        "low",
        "high",
        "very high",
    ]


def test_each_ring_surrounds_the_next_and_a_blob_beside_them_none():
    rng = np.random.default_rng(0)
    angles, codes = rng.uniform(0, 2 * np.pi, 400), np.repeat(range(4), 100)
    points = np.array([1, 3, 5, 1])[codes, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    points[codes == 3] += 20
    assert np.argwhere(surrounds(points, codes, 4, DEFAULT)).tolist() == [[1, 0], [2, 1]]


def test_no_condition_of_a_rule_is_idle():
    rng = np.random.default_rng(0)
    codes = np.arange(1500) % 50
    frame = pd.DataFrame(rng.uniform(-10, 10, (50, 4))[codes] + rng.normal(0, 0.5, (1500, 4))).add_prefix("v")
    profiles = profiles_of(frame, codes)
    for code in range(50):
        bounds = [(c.column, c.relation) for c in find_rule(profiles, code).conditions]
        assert len(set(bounds)) == len(bounds)
