"""From the options to the analyst's steps, in their order."""

from functools import partial

from clusterreport.analysis import Analysis
from clusterreport.errors import InputError
from clusterreport.methods.pool import Candidate
from clusterreport.options import NO_KNOWN, Options
from clusterreport.selection.weighted_mean import aim_of
from clusterreport.steering.edits import apply_edit
from clusterreport.steering.following import as_earlier
from clusterreport.steering.known_rows import known_step
from clusterreport.steering.step import Step

# The options under which nothing is steered.
UNSTEERED: dict[str, object] = {"edit": [], **NO_KNOWN}


def steps_of(analysis: Analysis, options: Options, chosen: Candidate | None, wave: Step | None) -> list[Step]:
    """`chosen` is the search's candidate that the aim or `choose` gave. The last step's takes its place."""
    known = known_step(analysis, options)
    steps: list[Step] = [step for step in (known, wave) if step]
    if known and analysis.earlier:
        steps.append(analysis.once(("as earlier", known), partial(as_earlier, known, analysis.earlier)))
    parent, aim = steps[-1].candidate if steps else chosen, aim_of(options)
    for edit in options.edit:
        if parent is None:
            raise InputError("No clustering can be recommended, so there is none to edit. Choose one first.")
        before = steps[-1].evidence if steps else analysis.evidence
        key = (parent, repr(edit), repr(aim) if "split" in edit else None)
        steps.append(analysis.once(key, partial(apply_edit, analysis, before, parent, edit, aim)))
        parent = steps[-1].candidate
    return steps
