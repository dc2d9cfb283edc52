import os
import sys
import time

import pytest
from IPython.core.interactiveshell import InteractiveShell

from clusterreport.runner.hidden_cells import STAGE_MARK, WARNING_MARK
from clusterreport.runner.parallel_sections import ParallelSections

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only there is the kernel forked")

SECTIONS = [[f"{name} = Shown({name!r})\n{name}", f"{name}.again()"] for name in "abc"]


@pytest.fixture
def shell():
    yield InteractiveShell.instance()
    InteractiveShell.clear_instance()


def makers(shell, folder, jobs=2, in_fork=lambda name: None, head_start=None):
    """For each cell, its section and whether the fork made it. The fork gets a head start."""
    kernel = os.getpid()

    class Shown:
        def __init__(self, name):
            if os.getpid() != kernel:
                in_fork(name)
            self.text = f"{name} {'kernel' if os.getpid() == kernel else 'fork'}"

        def again(self):
            return self

        def _repr_mimebundle_(self, **_):
            return {"text/plain": self.text}, {}

    shell.user_ns["Shown"] = Shown
    shell.user_ns["_sections"] = sections = ParallelSections(SECTIONS, str(folder), jobs)
    if sections._fork:
        sections._fork.join(head_start)
    shown = [shell.run_cell(code).result for cells in SECTIONS for code in cells]
    sections.close()
    first, second = ([each._repr_mimebundle_()[0]["text/plain"] for each in shown[at::2]] for at in (0, 1))
    assert first == second
    return first


def test_the_fork_makes_what_it_claims(shell, tmp_path):
    assert makers(shell, tmp_path) == ["a fork", "b fork", "c fork"]


def test_one_job_forks_nothing(shell, tmp_path):
    assert makers(shell, tmp_path, jobs=1) == ["a kernel", "b kernel", "c kernel"]


@pytest.mark.parametrize(
    "mishap", [lambda: 1 / 0, lambda: os._exit(1), lambda: print(STAGE_MARK + WARNING_MARK, file=sys.stderr)]
)
def test_the_kernel_makes_a_section_at_which_the_fork_fails_dies_or_warns(shell, tmp_path, mishap):
    made = makers(shell, tmp_path, in_fork=lambda name: name == "b" and mishap())
    assert made == ["a kernel", "b kernel", "c fork"]


def test_a_fork_that_hangs_is_ended(shell, tmp_path):
    made = makers(shell, tmp_path, in_fork=lambda name: time.sleep(500), head_start=0.3)
    assert made == ["a kernel", "b kernel", "c kernel"]
    assert shell.user_ns["_sections"]._fork.exitcode < 0
