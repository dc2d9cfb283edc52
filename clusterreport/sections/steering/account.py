"""One way of steering, as page one tells it."""

from typing import NamedTuple

from clusterreport.exhibits.text import Text


class Account(NamedTuple):
    """A sentence or two each."""

    decided: Text  # by the analyst
    found: Text  # in the data
