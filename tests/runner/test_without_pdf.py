"""Where the PDF engine has no wheel."""

import sys
from importlib import metadata
from pathlib import Path

import pytest

import clusterreport as cr
from clusterreport.bundle import results
from clusterreport.bundle.manifest import read_manifest
from clusterreport.errors import InputError


@pytest.fixture(autouse=True)
def no_engine(monkeypatch):
    monkeypatch.setitem(sys.modules, "plutoprint", None)
    monkeypatch.delitem(sys.modules, "clusterreport.writers.pdf", raising=False)


def test_the_html_is_written_with_a_note_on_the_pdf(launch, folder, write_template):
    Path("hidden.py").write_text(
        "import sys\nsys.modules['plutoprint'] = None\nfrom clusterreport.cli import main\nsys.exit(main())"
    )
    flags = ["--methods", "kmeans", "--k", "3", "--notebook", write_template(Path("t.ipynb"))]
    process = launch("run", "data.csv", *flags, module="hidden")
    out, err = process.communicate(timeout=240)
    assert process.returncode == 0, err
    assert err.count("pip install plutoprint") == 1 and "print it" in err
    assert "report.html" in out and "report.pdf" not in out
    bundle = Path("reports/data")
    assert (bundle / "report.html").is_file() and "report.pdf" not in read_manifest(bundle).files


@pytest.mark.parametrize("command", ["run", "batch"])
def test_asking_for_the_pdf_alone_is_refused_before_any_work(command, cli, folder):
    result = cli(command, "data.csv", "--formats", "pdf")
    assert (result.status, result.out, len(result.err.splitlines())) == (2, "", 1)
    assert "pip install plutoprint" in result.err and "--formats html" in result.err
    assert not Path("reports").exists()


def test_python_refuses_the_pdf_alone_too(folder):
    with pytest.raises(InputError, match="pip install plutoprint"):
        cr.report("data.csv", formats="pdf")


def test_the_recorded_versions_omit_a_requirement_that_is_not_installed(monkeypatch):
    monkeypatch.setattr(metadata, "requires", lambda _: ["numpy>=2", "absent-engine; os_name == 'other'"])
    assert list(results.versions()) == ["python", "clusterreport", "numpy"]
