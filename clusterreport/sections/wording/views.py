"""The views of a table in which candidates were fitted, in words."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from clusterreport.exhibits.blocks import Heading, hint
from clusterreport.exhibits.tables import table
from clusterreport.geometry.view import View
from clusterreport.phrases import counted, listing
from clusterreport.sections.wording.sentences import sentence
from clusterreport.sections.wording.values import quoted
from clusterreport.study_view import StudyView

_LETTERED = re.compile(r"\b[a-z]\)$")
_PURPOSES = {
    "selected": "Each has two peaks or depends on another column. The others could only blur groups.",
    "components": "Each counts by how far it spreads beyond the distances between neighbouring rows.",
    "unscaled": "Their ranges are alike, so they may share a unit.",
    "shape": "Each row’s own mean is taken from its curve, so that high and low rows can be alike.",
    "ranged": "This gives more weight to a column with two peaks.",
}


def other_views(study: StudyView, names: Iterable[str]) -> list[View]:
    """Those of these candidates, without the prepared columns."""
    views = {view.key: view for view in (study.candidates[name].view for name in names)}
    return [view for key, view in views.items() if key != study.pool.view.key]


def choice_of_columns(study: StudyView, view: View, most: int, subject: str = "It") -> str:
    own = {encoder.name for encoder in view.preparation.encoders}
    every = [encoder.name for encoder in study.data.preparation.encoders]
    used = [quoted(study, name) for name in every if name in own]
    idle = [quoted(study, name) for name in every if name not in own]
    if not idle:
        return ""
    shows = "shows" if len(idle) == 1 else "show"
    if len(idle) < len(used):
        return f"{subject} leaves out {listing(idle, most)}, which {shows} no sign of groups."
    others = "column" if len(idle) == 1 else counted(len(idle), "column")
    return f"{subject} uses only {listing(used, most)}; the other {others} {shows} no sign of groups."


def where_found(study: StudyView) -> list[str]:
    """Sentences on the featured candidate's view, unless that is the prepared columns."""
    view = study.featured.view
    if view.key == study.pool.view.key:
        return []
    key = "" if view.key in view.title else f" (“{view.key}”)"
    return [f"The clustering was found on {view.title}{key}.", choice_of_columns(study, view, 6)]


def views_note(study: StudyView, names: Sequence[str], beyond: Sequence[str] = ()) -> str | None:
    """What the words in brackets after these candidates stand for, unless those `beyond` have them too."""
    known = {view.key for view in other_views(study, beyond)}
    meanings = [
        f"“{view.key}” means fitted on {view.title}"
        for view in other_views(study, names)
        if view.key not in known
    ]
    fitted = (study.candidates[name] for name in names)
    if any(each.kind == "fitted" and _LETTERED.search(each.title) for each in fitted):
        meanings.append("a letter marks a further fit of that method")
    return f"In brackets, {listing(meanings)}." if meanings else None


def views_table(study: StudyView) -> list[Any]:
    rows = []
    for view in other_views(study, study.candidates):
        columns = choice_of_columns(study, view, 24)
        rows.append([view.key, f"{sentence(view.title)} {_PURPOSES.get(view.key, '')} {columns}"])
    lead = hint(
        "Groups may show in another view of the table. Each candidate assigns new rows in its own view, but "
        "all are scored and drawn on the prepared columns."
    )
    return [Heading("Views", 3), lead, table(["View", "What it is"], rows, density="compact")] if rows else []
