"""What the analyst decided, and what the data did."""

from collections.abc import Callable
from typing import Any

from clusterreport.exhibits.blocks import paragraph
from clusterreport.exhibits.formats import fixed
from clusterreport.exhibits.text import join, strong
from clusterreport.phrases import counted
from clusterreport.sections.steering import edits, known_rows, wave
from clusterreport.sections.steering.account import Account
from clusterreport.sections.wording.candidates import objection
from clusterreport.sections.wording.cluster_names import noun
from clusterreport.study_view import StudyView


def _choice(study: StudyView) -> Account | None:
    if not study.overrules or study.steps or study.is_as_earlier:
        return None
    best, chosen, what = study.verdict.recommended, study.featured.name, noun(study)
    found = [
        f"They could not be recommended, because {fault}." if (fault := objection(study, chosen)) else None
    ]
    if best:
        parts, match = counted(study.candidates[best].k, what), fixed(study.agreement(best, chosen))
        found.append(f"The recommendation has {parts}, and matches these at {match}.")
    return Account(f"The analyst chose these {what}s.", join(found, between=" "))


# In the order in which they act. Each gives None for a study that was not steered in its way.
_ACCOUNTS: list[Callable[[StudyView], Account | None]] = [
    _choice,
    known_rows.account,
    edits.account,
    wave.account,
]


def steering(study: StudyView) -> list[Any]:
    accounts = [found for account in _ACCOUNTS if (found := account(study))]
    parts = {
        "The analyst’s part. ": [each.decided for each in accounts],
        "The data’s part. ": [each.found for each in accounts],
    }
    return [paragraph(strong(lead), join(texts, between=" ")) for lead, texts in parts.items() if any(texts)]
