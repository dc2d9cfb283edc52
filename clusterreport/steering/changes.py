"""What each edit did to the quality of the clustering."""

import pandas as pd

from clusterreport.catalog.indexes import PROFILE
from clusterreport.edit_syntax import edit_text
from clusterreport.steering.edits import EditStep, edit_steps
from clusterreport.steering.step import Step

# By the level of structure in a cluster that was split.
GROUPS_INSIDE = {
    "clear": "has clear groups in it",
    "weak": "shows only weak signs of groups in it",
    "none": "shows no groups in it, so its parts are only slices",
}
_KEYS = [*(key for key in PROFILE if key != "stability"), "silhouette"]


def stages(steps: list[EditStep]) -> pd.DataFrame:
    """The profile indexes and the silhouette before the first of these edits, and then after each."""
    first = steps[0]
    rows = [first.evidence_before.scores.loc[first.parent.name]]
    rows += [step.evidence.scores.loc[step.candidate.name] for step in steps]
    return pd.DataFrame(rows)[_KEYS].reset_index(drop=True).astype(float)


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
