import pytest

from clusterreport import InputError
from clusterreport.options import Options


@pytest.mark.parametrize("k", ["2-4,7", [2, 3, 4, 7], ["2-4", 7], (7, 4, 3, 2, 2)])
def test_spellings_of_k(k):
    assert Options.parse({"k": k}).k == [2, 3, 4, 7]


def test_resolved_options_are_valid_input():
    options = Options.parse(
        {"weights": "separation=2, entropy", "use": "a*,b", "k": range(2, 5), "noise-label": 0}
    )
    assert options.weights == {"separation": 2, "entropy": 1}
    assert Options.parse(options.model_dump(mode="json")) == options


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"metod": "ward"}, "Did you mean 'methods'"),
        ({"methods": "kmeens"}, "Did you mean 'kmeans'"),
        ({"aim": "ballanced"}, "Did you mean 'balanced'"),
        ({"weights": "seperation=1"}, "Did you mean 'separation'"),
        ({"weights": "separation=-1"}, "--weights cannot be"),
        ({"weights": "separation=0"}, "above 0"),
        ({"scale": "standardd"}, "Did you mean 'standard'"),
        ({"k": "1-3"}, "from 2 to 200"),
        ({"k": range(2, 10**9)}, "from 2 to 200"),
        ({"k": "two"}, "range such as 2-10"),
        ({"seed": "x"}, "--seed cannot be 'x'"),
        ({"methods": "tree"}, "--target"),
        ({"metric": "geco"}, "--region-distances"),
    ],
)
def test_mistakes_name_the_remedy(values, message):
    with pytest.raises(InputError, match=message):
        Options.parse(values)
