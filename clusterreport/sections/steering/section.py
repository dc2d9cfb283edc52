"""What the analyst did to the search's result. It is empty for a study that was not steered."""

from clusterreport.exhibits.blocks import Heading
from clusterreport.exhibits.section import Section
from clusterreport.sections.steering import edits, known_rows
from clusterreport.study_view import StudyView


def steering_section(study: StudyView) -> Section:
    """What the analyst decided, and what that did to the clustering."""
    return Section(
        Heading("The analyst’s steps"),
        of=study,
        known_rows=known_rows.known_rows,
        edits=edits.tree,
        edit_quality=edits.quality,
        splits=edits.splits,
    )
