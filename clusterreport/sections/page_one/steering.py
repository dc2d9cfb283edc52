"""What the analyst decided, and what the data did."""

from collections.abc import Callable
from typing import Any

from clusterreport.exhibits.blocks import paragraph
from clusterreport.exhibits.text import join, strong
from clusterreport.sections.steering import edits, known_rows, wave
from clusterreport.sections.steering.account import Account
from clusterreport.study_view import StudyView

# In the order in which they act. Each gives None for a study that was not steered in its way.
_ACCOUNTS: list[Callable[[StudyView], Account | None]] = [known_rows.account, edits.account, wave.account]


def steering(study: StudyView) -> list[Any]:
    accounts = [found for account in _ACCOUNTS if (found := account(study))]
    parts = {
        "The analyst’s part. ": [each.decided for each in accounts],
        "The data’s part. ": [each.found for each in accounts],
    }
    return [paragraph(strong(lead), join(texts, between=" ")) for lead, texts in parts.items() if any(texts)]
