"""A new row's cluster does not depend on which other rows come with it."""

import io

import numpy as np
import pandas as pd
import pytest

import clusterreport as cr
from clusterreport.bundle.assign import assign_file
from clusterreport.bundle.config import write_config
from clusterreport.bundle.manifest import MANIFEST, Manifest, write_record
from clusterreport.bundle.results import findings, write_results
from clusterreport.options import Options
from clusterreport.preparation.dataset import load

TERMS = ["1 month", "1 year", "3 years", "10+ years", "Lifetime 99"]


def contracts(terms):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"term": np.resize(terms, 100), "fee": rng.normal(size=100)})


def analyze(rows, k, **options):
    labels = np.arange(len(rows)) % k
    return cr.analyze(rows, labels={"own": labels}, choose="own", **options)


@pytest.mark.parametrize("options", [{}, {"ordinal": {"term": TERMS}}])
def test_categories_stay_words_among_rows_that_could_all_be_amounts(options):
    rows = contracts(TERMS)
    study = analyze(rows, len(TERMS), **options)
    together = study.assign(rows)
    for term in TERMS:
        alike = rows[rows["term"] == term]
        pd.testing.assert_frame_equal(study.assign(alike), together.loc[alike.index])


def test_a_bundle_reads_such_categories_as_words_too(tmp_path):
    rows = contracts(TERMS)
    rows.to_csv(data := tmp_path / "rows.csv", index=False)
    study = cr.analyze(data, methods="kmeans", k=5, choose="kmeans-5", scale="none", use="term")
    write_results(study.view, tmp_path)
    write_config(study.options, tmp_path / "config.yaml")
    rest = {"generator": "clusterreport", "side_files": {}, "fingerprint": "", "files": {}}
    write_record(tmp_path / MANIFEST, Manifest(**dict(findings(study.view, "")), **rest).model_dump())
    found = []
    for term in TERMS:
        rows[rows["term"] == term].to_csv(new := tmp_path / "new.csv", index=False)
        assign_file(tmp_path, new, written := io.StringIO(), None, False, {})
        found.append(pd.read_csv(io.StringIO(written.getvalue()))["cluster"][0])
    assert found == study.chosen.labels[: len(TERMS)].tolist()


def test_two_amounts_keep_their_categories_beside_other_text():
    rows = contracts(["36 months", "60 months"])
    study = analyze(rows, 2)
    before = study.assign(rows)
    rows.loc[0, "term"] = "pending"
    pd.testing.assert_frame_equal(study.assign(rows)[1:], before[1:])


def test_codes_are_not_taken_for_labels_that_are_numbers_too(tmp_path):
    import pyreadstat

    rows, labels = contracts([1.0, 2.0, 3.0, 4.0]), {1: "0", 2: "1", 3: "2", 4: "More"}
    about = {"variable_value_labels": {"term": labels}, "variable_measure": {"term": "nominal"}}
    pyreadstat.write_sav(rows, str(path := tmp_path / "rows.sav"), **about)
    data = load(path, Options())
    for new in (rows, rows.assign(term=rows["term"].map(labels))):
        np.testing.assert_array_equal(data.preparation.features(new), data.encode())
