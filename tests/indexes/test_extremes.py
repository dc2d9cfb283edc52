"""Numbers at the ends of the floats' range, and a damaged cache of compiled code."""

import importlib.util
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import clusterreport as cr

POINTS = np.random.default_rng(0).normal(size=(40, 3)) + np.repeat([0, 5], 20)[:, None]
LABELS = np.repeat([0, 1], 20)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "precomputed"])
def test_scores_are_right_or_refused_at_any_magnitude(metric):
    X = cdist(POINTS, POINTS) if metric == "precomputed" else POINTS
    expected = cr.score(X, LABELS, metric=metric).silhouette.item()
    for factor in (1e130, 1e-130):
        assert cr.score(X * factor, LABELS, metric=metric).silhouette.item() == pytest.approx(expected)
    for factor in (1e200, 1e-200):
        with pytest.raises(cr.InputError, match="Divide them all"):
            cr.score(X * factor, LABELS, metric=metric)


@pytest.mark.parametrize("factor", [1e200, 1e-200])
def test_an_unscaled_study_is_refused_likewise(factor):
    with pytest.raises(cr.InputError, match="Divide them all"):
        cr.analyze(POINTS * factor, scale="none", methods="kmeans", k=2)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_repaired(suffix, tmp_path):
    source = tmp_path / "compiled.py"
    source.write_text(
        "from clusterreport.geometry.kernels import kernel\n@kernel\ndef twice(x): return 2 * x\n"
    )

    def fresh():
        spec = importlib.util.spec_from_file_location("numpy", source)  # numba imports it by name
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        assert module.twice(2) == 4
        return module.twice.__wrapped__.stats

    (cached,) = Path(fresh().cache_path).glob(f"*.{suffix}")
    cached.write_bytes(b"")
    assert not fresh().cache_hits
    assert fresh().cache_hits
