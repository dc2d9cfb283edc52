"""The user's own clusterings, beside the featured one."""

from typing import Any

from clusterreport.exhibits.blocks import Heading, footnote, hint, paragraph
from clusterreport.exhibits.formats import as_score
from clusterreport.exhibits.tables import table
from clusterreport.exhibits.text import muted
from clusterreport.sections.wording.candidates import candidate_label, ineligibility
from clusterreport.sections.wording.overall_score import overall_of, score_of
from clusterreport.study_view import StudyView

_MOST_USER_LABELS_LISTED = 12


def user_labels(study: StudyView) -> list[Any]:
    names = [name for name in study.scores.index if study.candidates[name].kind == "user"]
    if not names:
        return []
    note = study.pool.view.preparation.note
    space = f"{note} A clustering made on other columns or scales is at a disadvantage."
    if not study.has_rivals:
        return [paragraph(space)]
    best, scores = study.featured.name, study.scores
    names = list(dict.fromkeys([best, *names]))
    rows = [
        [
            candidate_label(study, name),
            score_of(study, name),
            as_score(scores.at[name, "silhouette"]),
            as_score(study.agreement(name, best)),
            muted(remark) if (remark := ineligibility(study, name)) else "",
        ]
        for name in names[:_MOST_USER_LABELS_LISTED]
    ]
    agreement = "Agreement with the chosen" if study.overrules else "Agreement with the recommended"
    more = len(names) - len(rows)
    return [
        Heading("Your clusterings", 3),
        hint(space),
        table(["Clustering", overall_of(study).label, "Silhouette", agreement, ""], rows, density="compact"),
        footnote(f"scores.csv has {more:,} more." if more else None),
    ]
