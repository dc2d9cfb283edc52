"""Any candidate as a Clustering, and choosing and naming one."""

import inspect
import io
import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from sklearn.metrics import silhouette_samples

import clusterreport as cr
from clusterreport import sections
from clusterreport.options import OUTPUT_OPTIONS, Options

OPTIONS = {"methods": "kmeans,ward,average,gmm", "k": "2-4", "aim": "balanced"}
NAMES = {1: "<b>Loyal</b>, $5 to $9", 3: "007"}


@pytest.fixture(scope="module")
def table():
    """Three groups on a shuffled text index, and one row without values."""
    rng = np.random.default_rng(0)
    group = np.repeat([0, 1, 2], [50, 40, 30])
    frame = pd.DataFrame(rng.normal(size=(120, 3)) + 7 * np.eye(3)[group], columns=["a", "b", "c"])
    frame["town"] = np.where(group == 0, "Bath", rng.choice(["Köln", "Oslo"], 120))
    frame.iloc[5] = np.nan
    return frame.set_axis(pd.Index([f"r{n}" for n in range(120)], name="who")).sample(frac=1, random_state=0)


@pytest.fixture(scope="module")
def study(table):
    return cr.analyze(table, **OPTIONS)


@pytest.fixture(scope="module")
def mine(study):
    return study.choose("average-4", names=NAMES)


def texts(figure):
    figure.savefig(io.BytesIO(), format="svg")
    return [text.get_text() for text in figure.findobj(Text)]


def test_the_recommendation_is_chosen_at_first(study, table):
    assert study.chosen is study[study.verdict.recommended]
    assert list(study) == list(study.scores.index)
    assert "ward-3" in study and "ward-9" not in study
    assert study.chosen.labels.index.equals(table.index)
    assert list(study.chosen.labels.index[study.chosen.labels.isna()]) == ["r5"]


@pytest.mark.parametrize("named", [False, True])
def test_tables_agree_with_pandas_on_the_labels(named, study, mine, table):
    chosen = mine if named else study
    c = chosen["average-4"]
    groups = table.groupby(c.labels)
    assert dict(c.sizes) == dict(groups.size())
    for each in (c.profile(), c.rules(), c.stability(), chosen.ranking.clusters(c.name)):
        assert each.index.equals(c.sizes.index)
    profile = c.profile()
    np.testing.assert_allclose(profile[["a", "b"]], groups[["a", "b"]].median().loc[profile.index])
    in_bath = (table["town"] == "Bath").groupby(c.labels).mean()
    np.testing.assert_allclose(profile["town = Bath"], in_bath[profile.index])
    assert list(c.memberships().dropna().idxmax(axis=1)) == list(c.labels.dropna())


def test_a_rule_finds_the_rows_that_it_says(study, table):
    labels = study.chosen.labels.dropna()
    for cluster, found in study.chosen.rules().iterrows():
        query = found.rule.replace("≤", "<=").replace("= Bath", "== 'Bath'").replace("≠ Bath", "!= 'Bath'")
        picked = labels[table.dropna().query(query).index] == cluster
        assert (picked.mean(), picked.sum() / (labels == cluster).sum()) == (found.precision, found.recall)


def test_rows_are_on_the_own_index(mine):
    rows, labels = mine.ranking.rows("average-4"), mine.chosen.labels.dropna()
    assert rows["cluster"].equals(labels)
    np.testing.assert_allclose(rows["silhouette"], silhouette_samples(mine.pool.view.features, labels))


@pytest.mark.parametrize("sample", [None, 60])
@pytest.mark.parametrize(
    ("methods", "metric"), [("gmm", "euclidean"), ("gmm", "manhattan"), ("ward,gmm", None)]
)
def test_a_mixture_gives_probabilities(methods, metric, sample):
    X = np.random.default_rng(0).normal(size=(120, 2)) + np.repeat([0, 6], 60)[:, None]
    c = cr.analyze(X, methods=methods, k=2, metric=metric, sample=sample)["gmm-2"]
    shares = c.memberships()
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    assert list(shares.idxmax(axis=1)) == list(c.labels)
    assert not shares.isin([0, 1]).all(axis=None)


def test_names_change_nothing_else(study, mine, table):
    numbered = study["average-4"]
    new = table.sample(30, random_state=1).assign(a=lambda rows: rows["a"] + 2)
    for before, after in [
        (numbered.labels, mine.chosen.labels),
        (numbered.assign(new)["cluster"], mine.assign(new)["cluster"]),
    ]:
        assert after.equals(before.astype("string").replace({str(n): name for n, name in NAMES.items()}))
    assert mine.verdict == study.choose("average-4").verdict and mine.scores.equals(study.scores)
    assert mine.labels.drop(columns=numbered.name).equals(study.labels.drop(columns=numbered.name))
    assert study.options.choose is None and numbered.labels.dtype == "Int64"


def test_names_stay_with_their_candidate(mine, study):
    assert list(mine.choose(names={2: "B", "007": "C"}).chosen.sizes.index) == [NAMES[1], "B", "C", "4"]
    assert list(mine.choose(names={}).chosen.sizes.index) == [1, 2, 3, 4]
    assert list(mine.choose("kmeans-2").chosen.sizes.index) == [1, 2]
    assert mine.choose(aim="balanced").chosen.name == study.verdict.recommended
    swapped = study.choose(names={1: 2, 2: 1}).chosen.labels
    assert swapped.equals(study.chosen.labels.replace({1: 2, 2: 1}))


def test_choosing_fits_nothing(study, table, monkeypatch):
    monkeypatch.setattr("clusterreport.selection.fitting.search", None)
    monkeypatch.setattr("clusterreport.selection.stability.refit_run", None)
    other = study.choose("kmeans-4", names="1=A")
    assert other.assign(table)["cluster"].equals(other.labels[other.chosen.name])


def test_another_aim_is_as_if_it_had_been_asked_for(study, table):
    chosen, fresh = study.choose(aim="compact"), cr.analyze(table, **OPTIONS | {"aim": "compact"})
    pd.testing.assert_frame_equal(chosen.scores, fresh.scores)
    assert (chosen.verdict, chosen.options) == (fresh.verdict, fresh.options)
    assert study.choose(weights="gamma=1").choose(aim="compact").options == fresh.options


@pytest.mark.parametrize(
    ("name", "names", "message"),
    [
        ("wrad-2", None, "Did you mean 'ward-2'"),
        ("ward-9", None, "ward-2, ward-3, ward-4, or add 9 to --k"),
        ("pam-3", None, "pam was not tried"),
        ("ward-2", {3: "A"}, "no cluster '3'"),
        ("ward-2", {1: "A", 2: "A"}, "the name 'A' twice"),
        ("ward-2", {1: "2"}, "both be called '2'"),
        ("ward-2", "1=A,1=B", "cluster 1 twice"),
        ("ward-2", {1: " "}, "no name for '1'"),
        ("ward-2", "Loyal", "no name for 'Loyal'"),
        ("ward-2", ["A", "B"], "which cluster gets which name"),
        ("ward-2", {1: -1}, "marks noise"),
    ],
)
def test_mistakes_get_a_message(study, name, names, message):
    with pytest.raises(cr.InputError, match=message):
        study.choose(name, names=names)


def test_a_name_may_hold_commas_and_equals_signs():
    assert Options.parse({"names": "1=Young, urban, 2=a=b"}).names == {"1": "Young, urban", "2": "a=b"}


def test_own_labels_are_judged_and_assigned_as_fitted_ones():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.lognormal(np.repeat([0, 4], 60)[:, None], size=(120, 2)), columns=["a", "b"])
    fitted = cr.analyze(table, methods="single,ward", k=2)
    brought = cr.analyze(table, labels={"mine": fitted["ward-2"].labels})
    keys = ["silhouette", "separation", "within_distance"]
    np.testing.assert_allclose(
        brought.scores.loc["mine", keys].astype(float),
        fitted.scores.loc[fitted["ward-2"].name, keys].astype(float),
    )
    assert brought["mine"].stability()["jaccard"].isna().all()


def test_a_clustering_that_is_not_eligible_can_be_chosen():
    X = np.r_[np.random.default_rng(0).normal(size=(200, 2)), [[30, 30]]]
    study = cr.analyze(X, methods="single", k=2, scale="standard")
    assert study.chosen is None
    with pytest.raises(cr.InputError, match="--choose"):
        study.choose(names="1=A")
    anyway = study.choose("single-2", names="2=Odd")
    assert list(anyway.assign(X[-2:])["cluster"]) == ["1", "Odd"]
    assert "could not be recommended, because one cluster holds 99%" in anyway._repr_html_()


def test_the_verdict_shows_in_jupyter_with_names_as_text(mine, study):
    html = mine._repr_html_()
    assert "&lt;b&gt;Loyal&lt;/b&gt;, $5 to $9" in html and "<b>Loyal" not in html
    assert "The analyst chose" in html and study.chosen.title in html and study.verdict.recommended in html
    assert "The analyst chose" not in study._repr_html_()


def test_every_section_describes_the_chosen_clustering(mine):
    pages = {
        name: getattr(sections, name)(mine)._repr_html_() for name in sections.__all__ if name != "stylesheet"
    }
    assert not [name for name, html in pages.items() if "<b>Loyal" in html]
    assert "&lt;b&gt;Loyal" in pages["the_clusters"]
    assert NAMES[1] in texts(sections.the_pictures(mine)["canonical"].figure)


@pytest.mark.parametrize("plot", ["profile", "distributions", "pairs", "canonical", "tsne", "silhouette"])
def test_each_plot_is_a_figure_with_the_names(plot, mine):
    figure = getattr(mine.chosen.plot, plot)()
    assert isinstance(figure, Figure) and "007" in texts(figure)


def test_plots_of_the_study(mine, study):
    assert {mine.chosen.title, study.chosen.title} <= set(texts(mine.plot.radar()))
    assert {"Dendrogram: Ward", NAMES[1]} <= set(texts(mine.plot.dendrogram("ward")))
    curves = [list(line.get_ydata()) for line in study.plot.over_k("silhouette").axes[0].lines]
    assert [study.scores.at[study[f"ward-{k}"].name, "silhouette"] for k in (2, 3, 4)] in curves


def test_a_plot_that_does_not_apply_says_why(table):
    study = cr.analyze(table, methods="kmeans", k=3)
    with pytest.raises(cr.InputError, match="builds a tree"):
        study.plot.dendrogram()
    with pytest.raises(cr.InputError, match="Give k a range"):
        study.plot.over_k()
    with pytest.raises(cr.InputError, match="no column 'z'"):
        study.chosen.plot.distributions("z")


def test_a_used_study_can_be_pickled(mine, table):
    mine._repr_html_(), mine.chosen.rules(), mine.assign(table)
    again = pickle.loads(pickle.dumps(mine))
    assert again.labels.equals(mine.labels) and again.scores.equals(mine.scores)
    assert again.assign(table).equals(mine.assign(table))
    assert again.chosen.profile().equals(mine.chosen.profile())
    assert again.choose(aim="separated").verdict == mine.choose(aim="separated").verdict


def test_help_lists_every_option_and_explains_every_public_member():
    for name, field in Options.model_fields.items():
        text = " ".join((cr.report if name in OUTPUT_OPTIONS else cr.analyze).__doc__.split())
        assert f" {name} : " in text and (name == "out" or field.description in text)
    for kind in (cr.Study, cr.Clustering):
        assert all(member.__doc__ for name, member in inspect.getmembers(kind) if not name.startswith("_"))
