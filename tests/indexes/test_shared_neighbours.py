import numpy as np
import pytest

from clusterreport.geometry.space import Space
from clusterreport.indexes.clusterings import Clusterings
from clusterreport.indexes.table import internal_index
from clusterreport.options import Options


@pytest.mark.parametrize("neighbour", [1, 2, 15])
def test_one_search_for_many_clusterings_finds_what_their_trees_find(neighbour):
    rng = np.random.default_rng(neighbour)
    space = Space(rng.normal(size=(90, 2)).round(1))
    labels = np.array([rng.integers(k, size=90) for k in (1, 2, 3, 4, 5, 6, 8, 12, 30, 80)])
    searched, spanned = (Clusterings(space, labels, Options(shape_neighbour=neighbour)) for _ in range(2))
    assert spanned.trees
    np.testing.assert_allclose(*(internal_index(each, "evenness")[0] for each in (searched, spanned)))
    assert not searched.has_trees
