"""From the options to the analyst's steps, in their order."""

from clusterreport.analysis import Analysis
from clusterreport.methods.pool import Candidate
from clusterreport.options import Options
from clusterreport.steering.step import Step

# The options under which nothing is steered.
UNSTEERED: dict[str, object] = {}


def steps_of(analysis: Analysis, options: Options, chosen: Candidate | None) -> list[Step]:
    """`chosen` is the search's candidate that the aim or `choose` gave. The last step's takes its place."""
    steps: list[Step] = []
    return steps
