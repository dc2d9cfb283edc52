"""Texts and vectors, with a tiny sentence model. Tests marked `model` use the real one."""

import json
import logging
import shutil
import socket
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import clusterreport as cr
from clusterreport import sections
from clusterreport.bundle.model_file import rules_as_stored
from clusterreport.catalog.limits import TEXT_MODEL
from clusterreport.cli import run_command
from clusterreport.columns import sentence_model
from clusterreport.columns.embedding_cache import embed
from clusterreport.columns.sentence_model import SentenceModel, find_model
from clusterreport.disclosure.control import Disclosure
from clusterreport.options import Options
from clusterreport.preparation.dataset import load
from clusterreport.profiling.keywords import keywords
from clusterreport.sections.wording.cluster_names import short_name
from clusterreport.tendency.remainders import are_remainders
from clusterreport.values.labeling import encode_classes

TOPIC = np.repeat([0, 1, 2], [70, 60, 50])


@pytest.fixture
def texts(write_texts):
    return write_texts(TOPIC)


@pytest.fixture
def vectors(texts, text_model):
    return np.array([SentenceModel(find_model(text_model)).embed(text) for text in texts])


@pytest.fixture
def roles(text_model):
    def of(frame, **options):
        data = load(frame, Options.parse({"text_model": text_model} | options))
        return {column.name: column.role for column in data.columns}

    return of


def names(study):
    return [short_name(study.view, code) for code in range(study.chosen.k)]


def assert_named_by_topic(study, texts):
    labels = study.chosen.labels.to_numpy(int)
    assert adjusted_rand_score(TOPIC, labels) > 0.95
    for number, name in enumerate(names(study), 1):
        for word in name.lower().split(", "):
            assert np.bincount(TOPIC[[word in text for text in texts]]).argmax() == np.median(
                TOPIC[labels == number]
            )


def test_a_text_is_clustered_if_asked_or_if_nothing_else_can_be(roles, texts):
    frame = pd.DataFrame({"id": range(180), "note": texts, "label": np.array(list("abc"))[TOPIC]})
    assert roles(frame) == {"id": "id", "note": "text", "label": "truth"}
    frame["age"] = np.random.default_rng(0).normal(40, 9, 180)
    assert roles(frame)["note"] == "ignored"
    assert roles(frame, use="note") | {"id": ""} == {
        "id": "",
        "note": "text",
        "label": "truth",
        "age": "describe",
    }
    for options in ({}, {"use": "age"}):
        assert roles(frame, text="note", **options).items() >= {"note": "text", "age": "numeric"}.items()
    with pytest.raises(cr.InputError, match="both --text and --ignore"):
        roles(frame, text="note", ignore="note")
    with pytest.raises(cr.InputError, match="No column is left.*--text"):
        roles(pd.DataFrame({"name": [f"Ann Smith{'a' * row}" for row in range(30)]}))


def test_empty_long_and_repeated_texts(texts, text_model):
    cells = [*texts, "", " N/A ", None, " ".join(texts[:70] * 40), *[texts[75].upper()] * 60]
    study = cr.analyze(pd.DataFrame({"id": range(len(cells)), "note": cells}), text_model=text_model)
    labels = study.chosen.labels
    assert labels[180:183].isna().all()
    assert labels[183] == labels[0] and labels[184:].nunique() == 1


def test_a_long_text_is_read_beyond_the_first_window(text_model):
    model = SentenceModel(find_model(text_model))
    long, first, second = map(
        model.embed, ("parcel " * 126 + "refund " * 126, "parcel " * 126, "refund " * 126)
    )
    np.testing.assert_allclose(long, (first + second) / np.linalg.norm(first + second), atol=1e-6)


def test_the_order_of_the_rows_changes_no_feature(texts, text_model):
    options = Options.parse({"text_model": text_model})
    forward, backward = (
        load(pd.DataFrame({"note": each}), options).encode() for each in (texts, texts[::-1])
    )
    np.testing.assert_array_equal(forward, backward[::-1])


def test_embeddings_are_computed_once_with_progress_and_the_cache_holds_no_text(
    write_texts, text_model, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("CLUSTERREPORT_CACHE", str(tmp_path))
    texts, files = list(dict.fromkeys(write_texts([0] * 1000))), find_model(text_model)
    with caplog.at_level(logging.INFO, "clusterreport.progress"):
        first = embed(texts, files)
    assert "Embedding 1,000 texts, 50%" in caplog.text
    monkeypatch.setattr(SentenceModel, "embed", None)
    np.testing.assert_array_equal(embed(texts[::-1], files), first[::-1])
    assert not any(b"parcel" in file.read_bytes() for file in tmp_path.glob("*/*"))


def test_a_cache_that_is_damaged_or_cannot_be_made_only_costs_time(texts, text_model, tmp_path, monkeypatch):
    files = find_model(text_model)
    expected = embed(texts[:3], files)
    (tmp_path / "embeddings").mkdir()
    (damaged := tmp_path / "embeddings" / f"{files.revision}.sqlite").write_text("no database" * 99)
    for folder in (tmp_path, damaged):
        monkeypatch.setenv("CLUSTERREPORT_CACHE", str(folder))
        np.testing.assert_array_equal(embed(texts[:3], files), expected)


def test_without_the_extra_one_message_says_how_to_get_it_but_words_still_describe(roles, texts, monkeypatch):
    monkeypatch.setattr(sentence_model, "find_spec", lambda name: None)
    with pytest.raises(cr.InputError, match=r"pip install 'clusterreport\[text\]'"):
        roles(pd.DataFrame({"note": texts}))
    frame = pd.DataFrame({"note": texts, "size": np.random.default_rng(0).normal(20 * TOPIC)})
    study = cr.analyze(frame, describe="note", methods="kmeans", k=3)
    words = study.chosen.words()
    assert "parcel" in set(words.loc[1, "word"]) and (words["others"] == 0).all()
    assert "Telling words in note" in sections.the_clusters(study)._repr_mimebundle_()[0]["text/html"]


def test_a_model_that_cannot_be_had_gets_one_message(text_model, texts, tmp_path, monkeypatch):
    with pytest.raises(cr.InputError, match="has no onnx/model.onnx"):
        find_model(str(tmp_path))
    folder = shutil.copytree(text_model, tmp_path / "copy")
    (folder / "onnx" / "model.onnx").write_text("broken")
    with pytest.raises(cr.InputError, match="has changed since"):
        find_model(str(folder), "0" * 40)
    with pytest.raises(cr.InputError, match="does not run as a sentence model"):
        embed(texts[:1], find_model(str(folder)))
    with pytest.raises(cr.InputError, match="folder './gone' .* is not here"):
        find_model("./gone")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{closed.getsockname()[1]}")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    script = f"from {find_model.__module__} import find_model; find_model({TEXT_MODEL!r})"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "could not be downloaded" in done.stderr and "give that to --text-model" in done.stderr


@pytest.mark.parametrize("least", [2, 5, 12])
def test_words_rest_on_enough_rows_and_have_their_true_shares(least):
    own = ["My gift card, sent to ann@mail.org, has no balance"] * 20 + ["Zebulon's gift card is lost"] * 4
    texts = np.array(own + ["The parcel is lost"] * 30 + ["The parcel has a gift card"] * 2)
    codes = np.repeat([0, 1], [24, 32])
    first, second = keywords(encode_classes(texts), codes, 2, None, Disclosure(least))
    assert "gift card" in [word.text for word in first] and second[0].text == "parcel is lost"
    for code, words in enumerate([first, second]):
        for word in words:
            has_it = np.char.find(np.char.lower(texts), word.text) >= 0
            assert has_it[codes == code].sum() >= least and "ann" not in word.text
            assert word.mark or word.share == has_it[codes == code].mean()
    assert next(word for word in first if word.text == "gift card").others_mark == ("" if least == 2 else "<")


def test_words_that_chance_explains_are_not_telling(write_texts):
    texts, codes = encode_classes(write_texts([0] * 300)), np.arange(300) % 3
    assert keywords(texts, codes, 3, None, Disclosure()) == [[], [], []]


def test_a_cluster_of_all_topics_is_a_remainder(vectors):
    codes = np.where(np.arange(180) % 5, TOPIC, 3)
    assert are_remainders(vectors, codes, 4).tolist() == [False, False, False, True]


def test_a_remainder_is_called_so(texts, text_model):
    frame = pd.DataFrame({"note": texts, "mine": np.where(np.arange(180) % 5, TOPIC, 3)})
    study = cr.analyze(frame, labels="mine", text_model=text_model)
    assert [name.startswith("A remainder") for name in names(study)] == [False, False, False, True]


@pytest.mark.parametrize("form", ["parquet", "json", "numpy", "columns"])
def test_vectors_are_one_block_and_are_named_by_their_texts(form, texts, vectors, tmp_path):
    frame, path = pd.DataFrame({"note": texts}), tmp_path / "rows.csv"
    if form == "parquet":
        frame.assign(it=list(vectors)).to_parquet(path := tmp_path / "rows.parquet")
    elif form == "columns":
        frame.join(pd.DataFrame(vectors).add_prefix("e")).to_csv(path, index=False)
    else:
        cells = [json.dumps(each.tolist()) if form == "json" else str(each) for each in vectors]
        frame.assign(it=cells).to_csv(path, index=False)
    study = cr.analyze(path)
    assert [column.role for column in study.data.columns[:2]] == ["describe", "vector"]
    assert_named_by_topic(study, texts)
    assert study.chosen.assign(path, portable=True)["cluster"].tolist() == study.chosen.labels.tolist()


def test_vectors_are_read_whole_and_one_of_another_length_is_refused():
    vectors = np.random.default_rng(0).normal(size=(60, 1536))
    data = load(pd.DataFrame({"it": list(vectors)}), Options())
    np.testing.assert_array_equal(data.variables["it"], vectors)
    with pytest.raises(cr.InputError, match="vectors of 1,536 numbers, but row 61 has 2"):
        load(pd.DataFrame({"it": [*vectors, vectors[0, :2]]}), Options())


def test_short_vectors_keep_their_distances_and_other_columns_are_no_vectors(roles):
    points = np.random.default_rng(0).normal(size=(40, 2)) * [5, 1]
    features = load(pd.DataFrame({"it": map(str, points.tolist())}), Options()).encode()
    assert np.ptp(np.diff(features, axis=0) / np.diff(points, axis=0)) < 1e-9
    as_given = load(pd.DataFrame({"it": map(str, points.tolist())}), Options(scale="none")).encode()
    np.testing.assert_allclose(np.diff(as_given, axis=0), np.diff(points, axis=0))
    curves = np.random.default_rng(0).normal(size=(40, 50)).cumsum(axis=1)
    for rows in (np.diff(curves), curves / np.linalg.norm(curves, axis=1, keepdims=True)):
        assert "vector" not in roles(pd.DataFrame(rows).add_prefix("t")).values()


@pytest.mark.parametrize(("decay", "levels"), [(0.5, ["none"]), (1.5, ["none", "weak"])])
def test_one_cloud_of_embeddings_has_no_clear_groups(decay, levels):
    """The sphere bends a very long cloud, which then looks a little tighter than chance."""
    vectors = np.random.default_rng(0).normal(size=(300, 96)) * np.arange(1.0, 97) ** -decay
    vectors[:, -1] += 3 * np.linalg.norm(vectors, axis=1).mean()
    assert cr.analyze(pd.DataFrame({"it": list(vectors)}), methods="kmeans", k=2).verdict.structure in levels


@pytest.mark.parametrize("rows", [24, 180])
def test_no_row_can_be_rebuilt_from_the_stored_axes(rows, vectors):
    vectors = np.vstack([vectors[:: 180 // rows], np.eye(48)[:1]])
    study = cr.analyze(pd.DataFrame({"it": list(vectors)}), methods="kmeans", k=3, choose="kmeans-3")
    stored = rules_as_stored(study.view)
    [encoder] = stored["preparation"]["encoders"]
    assert stored["needs_data"] == (rows == 24) == (not encoder["axes"])
    if encoder["axes"]:
        scores = (vectors - encoder["centre"]) @ np.transpose(encoder["axes"])
        assert np.square(np.linalg.qr(scores)[0]).sum(axis=1).max() < 0.21


def test_the_phrasings_of_a_topic_stay_together():
    rng = np.random.default_rng(0)
    topic, phrasing = np.arange(600) % 6, np.arange(600) % 30
    vectors = rng.normal(size=(6, 96))[topic] + 0.7 * rng.normal(size=(30, 96))[phrasing]
    study = cr.analyze(pd.DataFrame({"it": list(vectors + 0.4 * rng.normal(size=(600, 96)))}))
    assert adjusted_rand_score(topic, study.chosen.labels) > 0.9
    assert names(study)[0] == "Alike in it"


def everything_in(bundle):
    parts = [path.read_bytes() for path in bundle.iterdir()]
    with zipfile.ZipFile(next(bundle.glob("*.xlsx"))) as book:
        return b"".join([*parts, *map(book.read, book.namelist())]).decode(errors="replace")


@pytest.mark.slow
def test_from_a_file_to_the_bundle_to_assign_and_reproduce(
    texts, write_texts, text_model, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    texts[0] += " Zebulon"
    pd.DataFrame({"note": texts}).to_csv("notes.csv", index=False)
    assert run_command(["run", "notes.csv", "--text-model", text_model, "--formats", "html,xlsx,brief"]) == 0
    bundle = tmp_path / "reports" / "notes"
    manifest, content = json.loads((bundle / "manifest.json").read_text()), everything_in(bundle)
    assert manifest["columns"] == {"note": "text"}
    assert manifest["versions"]["sentence model"].endswith(f"@{find_model(text_model).revision}")
    assert "Telling words" in content and "Word or phrase" in content
    assert not any(private in content for private in [*texts, "ebulon", text_model])
    pd.DataFrame({"note": write_texts([2, 1, 0], seed=5)}).to_csv("new.csv", index=False)
    assert run_command(["assign", str(bundle), "new.csv", "--out", "assigned.csv"]) == 0
    assert pd.read_csv("assigned.csv")["cluster"].tolist() == [3, 2, 1]
    monkeypatch.setenv("CLUSTERREPORT_CACHE", str(tmp_path / "elsewhere"))
    shutil.copytree(text_model, find_model(text_model).name)
    assert run_command(["reproduce", str(bundle)]) == 0


def test_quotes_are_typical_texts_and_stay_text(texts, text_model):
    texts = [f"{text} <b>" for text in texts]
    study = cr.analyze(pd.DataFrame({"note": texts}), text_model=text_model, quotes=2)
    assert_named_by_topic(study, texts)
    page = sections.the_clusters(study)._repr_mimebundle_()[0]["text/html"]
    quoted = [text.replace("<b>", "&lt;b&gt;") in page for text in texts]
    assert np.bincount(TOPIC[quoted]).tolist() == [2, 2, 2]


@pytest.mark.model
def test_the_real_model_gives_the_published_embedding_whatever_the_other_texts(tmp_path, monkeypatch):
    files, texts = (
        find_model(TEXT_MODEL),
        ["This is an example sentence", "Each sentence is converted", "é " * 900],
    )
    found = []
    for number, some in enumerate([texts, texts[:1]]):
        monkeypatch.setenv("CLUSTERREPORT_CACHE", str(tmp_path / str(number)))
        found.append(embed(some, files, jobs=2 - number)[0])
    np.testing.assert_array_equal(*found)
    # As sentence-transformers prints it for all-MiniLM-L6-v2.
    np.testing.assert_allclose(found[0][:3], [0.0676569, 0.0634959, 0.0487131], atol=1e-5)
    assert find_model(f"{TEXT_MODEL}@{files.revision}").folder == files.folder


@pytest.mark.model
def test_the_example_messages_are_grouped_and_named_by_topic(example_data):
    frame = pd.read_csv(example_data / "messages.csv")
    study = cr.analyze(frame[["message"]])
    assert adjusted_rand_score(frame["topic"], study.chosen.labels) > 0.6
    assert all(
        word in " ".join(names(study)).lower() for word in ("refund", "password", "card", "newsletter")
    )
