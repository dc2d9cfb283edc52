"""What each edit did to the quality of the clustering."""

import math

import pandas as pd

from clusterreport.catalog.indexes import PROFILE
from clusterreport.edit_syntax import edit_text
from clusterreport.progress import LOGGER
from clusterreport.selection.evidence import Evidence
from clusterreport.steering.edits import EditStep, edit_steps
from clusterreport.steering.step import Step

# By the level of structure in a cluster that was split.
GROUPS_INSIDE = {
    "clear": "has clear groups in it",
    "weak": "shows only weak signs of groups in it",
    "none": "shows no groups in it, so its parts are only slices",
}
_KEYS = [*(key for key in PROFILE if key != "stability"), "silhouette"]


def warn_of_slices(step: EditStep, cluster: str) -> None:
    if step.parts and step.parts.structure.level != "clear":
        LOGGER.warning("Cluster %s %s.", cluster, GROUPS_INSIDE[step.parts.structure.level])


def _at_each_stage(steps: list[EditStep]) -> list[tuple[Evidence, str]]:
    """The candidate before the first of these edits and then after each, with the evidence that has it."""
    first = steps[0].evidence_before, steps[0].parent.name
    return [first, *((step.evidence, step.candidate.name) for step in steps)]


def stages(steps: list[EditStep]) -> pd.DataFrame:
    """The profile indexes and the silhouette, with a row for each stage."""
    rows = [evidence.scores.loc[name, _KEYS] for evidence, name in _at_each_stage(steps)]
    return pd.DataFrame(rows, dtype=float).reset_index(drop=True)


def refit_agreements(steps: list[EditStep]) -> list[float]:
    """NaN at a stage that has no method to refit."""
    return [evidence.refit_agreements([name]).get(name, math.nan) for evidence, name in _at_each_stage(steps)]


def edit_table(all_steps: list[Step]) -> pd.DataFrame:
    steps = edit_steps(all_steps)
    table = pd.DataFrame(
        {
            "before": [step.names_before for step in steps],
            "after": [step.names_after for step in steps],
            "groups": [step.parts.structure.level if step.parts else None for step in steps],
        }
    )
    changes = stages(steps).diff().iloc[1:] if steps else pd.DataFrame(columns=_KEYS)
    index = pd.Index([edit_text(step.edit) for step in steps], name="edit")
    return pd.concat([table, changes.reset_index(drop=True)], axis=1).set_axis(index)
