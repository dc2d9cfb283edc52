"""The columns that a type recognises as its own, before the others are taken for numbers or categories."""

from clusterreport.catalog.column_types import COLUMN_TYPES
from clusterreport.catalog.metrics import METRICS
from clusterreport.columns.requests import Requests
from clusterreport.columns.types.base import Encoder, encoder_class
from clusterreport.options import Options
from clusterreport.reading.table import Table


def recognise(table: Table, options: Options, asked: Requests) -> list[Encoder]:
    """Their columns get a role in `asked`, so that nothing else is guessed about them."""
    typed = {*asked.numeric, *asked.categorical, *asked.ordinal}
    found: list[Encoder] = []
    for kind in map(encoder_class, COLUMN_TYPES):
        if METRICS[options.metric].of_sets and kind.is_numeric:
            continue
        free = [
            name for name in table.frame if asked.uses(name) and name not in typed and name not in asked.roles
        ]
        for encoder, evidence in kind.recognise(table.frame[free], options):
            found.append(encoder)
            for name in encoder.columns:
                asked.roles[name], asked.reasons[name] = ("ignored", kind.flag), evidence
    return found
