import subprocess
import sys

from clusterreport.runner.kernel import Kernel

SCRIPT = """
import sys
import clusterreport.runner.lean
import numpy as np, threadpoolctl, clusterreport as cr

cr.analyze(np.random.default_rng(0).normal(size=(40, 2)), methods="pam", k=2)
assert not {"sklearn", "scipy.stats"} & set(sys.modules)
import sklearn.cluster
pools = threadpoolctl.threadpool_info()
assert {pool["num_threads"] for pool in pools if pool["user_api"] == "openmp"} == {1}
"""


def test_slow_libraries_load_only_when_asked_for_and_then_use_one_thread():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)


def test_a_kernel_is_kept_only_for_the_same_preload():
    with Kernel() as kernel:
        first = kernel.start("json")
        assert kernel.start("json") is kernel.start() is first
        assert kernel.start("csv") is not first
