import json
import os
import re
import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from clusterreport.bundle.benchmark import benchmark
from clusterreport.bundle.compare import result_differences
from clusterreport.bundle.config import fingerprint
from clusterreport.bundle.manifest import (
    Batch,
    BatchEntry,
    Input,
    MethodRecord,
    hash_file,
    read_batch,
    read_manifest,
)
from clusterreport.errors import InputError
from clusterreport.runner.batch import _finished
from clusterreport.runner.batch_plan import make_plan

LIST = """
defaults:
  out: out
  k: 2-3
  methods: [kmeans, single]
  title: My <batch>
datasets:
  - a/data.csv
  - data: b/data.csv
    k: 4
  - data: a/empty.csv
    name: "<i> #1"
"""


def plan_of(text, **flags):
    Path("lists").mkdir(exist_ok=True)
    Path("lists/batch.yaml").write_text(text)
    return make_plan([Path("lists/batch.yaml")], {"seed": "5", "k": "9"}, flags)


def test_options_go_from_config_to_defaults_to_own_to_flags(folder):
    plan = plan_of(LIST)
    assert [(job.options.k, job.options.seed) for job in plan.jobs] == [([2, 3], 5), ([4], 5), ([2, 3], 5)]
    assert (plan.jobs[1].source, plan.jobs[1].folder) == (Path("lists/b/data.csv"), Path("lists/out/data-2"))
    assert (plan.options.title, plan.jobs[0].options.title) == ("My <batch>", None)
    assert [job.options.k for job in plan_of(LIST, k="6").jobs] == [[6]] * 3


def test_folders_never_collide():
    files = ["a/x.csv", "b/X.xlsx", "x-2.csv", "x.csv.gz", "index.html.csv", "...csv", "a/x.csv"]
    names = [job.folder.name for job in make_plan([Path(file) for file in files], {}, {}).jobs]
    assert names == ["x", "X-2", "x-2-2", "x-3", "index.html-2", "data"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("dataset: [a.csv]", "Did you mean 'datasets'"),
        ("k: 3\ndatasets: [a.csv]", "under 'defaults:'"),
        ("defaults: {k: 3}", "lists no data"),
        ("datasets: [{k: 3}]", "names no file"),
        ("datasets: [a.csv, {data: b.csv, truht: c}]", "b.csv: There is no option 'truht'"),
        ("datasets: [{data: a.csv, name: ../up}]", "plain folder name"),
        ("datasets: [{data: a.csv, name: x}, {data: b.csv, name: X}]", "plain folder name"),
    ],
)
def test_a_bad_list_is_refused_before_any_work(folder, text, expected):
    with pytest.raises(InputError, match=expected):
        plan_of(text)


def test_someone_elses_index_is_left_alone(cli, folder):
    Path("index.html").write_text("mine")
    assert cli("batch", "data.csv", "--out", ".").status == 2
    assert Path("index.html").read_text() == "mine"


@pytest.mark.slow
def test_a_batch_goes_on_after_a_failure_and_then_redoes_only_what_changed(cli, folder, blobs, contents):
    for seed, name in enumerate("ab"):
        Path(name).mkdir()
        blobs(seed)[["x", "y"]].to_csv(f"{name}/data.csv", index=False)
    Path("a/empty.csv").touch()
    Path("batch.yaml").write_text(LIST)

    # With one job, the second report comes from the kernel that made the first.
    result = cli("batch", "batch.yaml", "--jobs", "1")
    assert result.status == 1
    assert "2 of 3 data sets have a report." in result.out
    page = BeautifulSoup(Path("out/index.html").read_text(), "html.parser")
    assert re.fullmatch(r"[\d.]+ to [\d.]+", page.select("tbody td")[6].text)
    links = [link["href"] for link in page.select("td a")]
    assert links == ["data/report.html", "data-2/report.html"]
    assert all(Path("out", link).is_file() for link in links)
    for text in (page.get_text(), "".join(each.extract_text() for each in PdfReader("out/index.pdf").pages)):
        assert all(part in text for part in ("My <batch>", "<i> #1", "k-means", "suits which aim"))
    assert not [name for name, content in contents("out").items() if os.fsencode(folder) in content]
    assert read_manifest(Path("out/data-2")).verdict.recommended.endswith("-4")

    first = contents("out/data")
    shutil.copytree("out/data-2", "from a used kernel")
    Path("out/data-2/scores.csv").unlink()
    Path("batch.yaml").write_text(LIST.partition("  - data: a/empty.csv")[0])
    result = cli("batch", "batch.yaml")
    assert (result.status, result.out.count("skipped")) == (0, 1)
    assert contents("out/data") == first
    assert result_differences(Path("from a used kernel"), Path("out/data-2")) == []
    assert len(read_batch("out").datasets) == 2


def test_changed_data_options_or_side_files_are_not_skipped(old_bundle):
    manifest = json.loads((old_bundle / "manifest.json").read_text())
    Path("mine.csv").write_text("mine\n1\n")

    def job(**flags):
        return make_plan([Path("data.csv")], {"labels_file": "mine.csv"}, flags).jobs[0]

    data = Input(name="data.csv", sha256=hash_file(Path("data.csv")))
    manifest["fingerprint"] = fingerprint(job().options, data, {"labels_file": hash_file(Path("mine.csv"))})
    (old_bundle / "manifest.json").write_text(json.dumps(manifest))
    assert _finished(job()) and _finished(job(jobs="7"))
    assert not _finished(job(seed="1"))
    for path in (Path("data.csv"), Path("mine.csv")):
        original = path.read_bytes()
        path.write_bytes(original + b"\n")
        assert not _finished(job())
        path.write_bytes(original)


def test_standings_match_a_count_by_hand(old_bundle):
    def entry(**scores):
        methods = {
            method: MethodRecord(aims={} if s is None else {"compact": s}, profile={"gap": -(s or 0)}, ari=s)
            for method, s in scores.items()
        }
        findings = read_manifest(old_bundle).model_copy(update={"methods": methods})
        return BatchEntry(folder="", file="", findings=findings)

    entries = [entry(a=3, b=2, c=1), entry(a=-50, b=-50, c=None), entry(a=1, c=2), entry(b=7)]
    results = benchmark(Batch(generator="clusterreport", title="", datasets=entries, files={}))
    assert results.aims["compact"].to_dict() == pytest.approx({"a": 1.75 / 3, "b": 1.25 / 2, "c": 1 / 3})
    assert list(results.aims.index) == ["b", "a", "c"]
    assert results.wins["compact"].to_dict() == {"a": 2, "b": 1, "c": 1}
    assert results.profile["gap"].to_dict() == pytest.approx({"a": 1.75 / 3, "b": 1.25 / 2, "c": 1 / 3})
    assert (results.datasets["c"], results.eligible["c"], results.ari["c"]) == (3, 2, 1)


@pytest.mark.slow
def test_a_worker_that_dies_fails_only_its_own_data_set(cli, folder, temp, write_template):
    Path("deadly.csv").write_text(Path("data.csv").read_text() + "1,1\n")
    deadly = write_template(
        Path("deadly.ipynb"), "import os; os.kill(os.getppid(), 9); os._exit(0)", analyze=False
    )
    quick = {"notebook": str(write_template(Path("t.ipynb"))), "methods": "ward", "k": 3, "formats": "html"}
    listed = {"defaults": quick, "datasets": [{"data": "deadly.csv", "notebook": str(deadly)}, "data.csv"]}
    Path("batch.yaml").write_text(json.dumps(listed))
    assert cli("batch", "batch.yaml", "--jobs", "1").status == 1
    failed, done = read_batch("reports").datasets
    assert "worker process died" in failed.error
    assert done.findings.verdict.recommended == "ward-3"
