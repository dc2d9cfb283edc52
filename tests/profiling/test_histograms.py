import numpy as np
import pytest

from clusterreport.profiling.histograms import histogram

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("values", "is_log"),
    [
        (RNG.normal(size=900), False),
        (RNG.lognormal(sigma=1.5, size=900), True),
        (RNG.integers(5, size=900), False),
    ],
)
def test_every_row_is_counted_once_in_its_own_bin(values, is_log):
    codes = np.arange(900) % 2
    result = histogram(np.append(values, np.nan), np.append(codes, 0), 2)
    assert result.is_log == is_log
    assert result.counts.sum(axis=1).tolist() == [450, 450]
    assert result.counts[1, 1:-1].tolist() == np.histogram(values[codes == 1], result.edges)[0][1:-1].tolist()


def test_rounded_values_make_no_false_teeth():
    counts = histogram(np.tile(np.arange(40.0), 5), np.zeros(200, dtype=int), 1).counts[0]
    assert len(set(counts[:-1])) == 1


def test_a_few_rows_are_not_drawn():
    assert histogram(np.arange(10.0), np.zeros(10, dtype=int), 1) is None
