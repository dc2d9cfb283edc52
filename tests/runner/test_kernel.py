import nbformat

from clusterreport.runner.kernel import Kernel
from clusterreport.runner.notebook import execute


def test_a_kernel_is_kept_and_can_import_what_its_parent_can(tmp_path, monkeypatch):
    (tmp_path / "own_helpers.py").write_text("ANSWER = 42")
    monkeypatch.syspath_prepend(tmp_path)
    cell = nbformat.v4.new_code_cell("import own_helpers\nown_helpers.ANSWER")
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"language_info": {"name": "python"}})
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    with Kernel() as kernel:
        assert kernel.start("json") is kernel.start("csv")
        ran = execute(notebook, {}, kernel, tmp_path).notebook
    assert [output.data["text/plain"] for cell in ran.cells for output in cell.outputs] == ["42"]
