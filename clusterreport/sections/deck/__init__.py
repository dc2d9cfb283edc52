"""deck.pptx: the findings, the clusters together and one by one, what has changed, and the method."""

from clusterreport.exhibits.blocks import Title
from clusterreport.exhibits.slides import Slide
from clusterreport.exhibits.text import flatten
from clusterreport.sections.client import overview
from clusterreport.sections.deck import closing, portraits, together
from clusterreport.sections.wording.cluster_names import is_too_few
from clusterreport.study_view import StudyView


def the_deck(study: StudyView) -> tuple[Title, list[Slide]]:
    """The cover's text and the other slides. Of very many clusters, only the largest are shown."""
    title = overview.title_of(study)
    if not study.chosen:
        return title, [Slide(overview.failure(study), None, overview.NO_DIVISION)]
    codes = overview.listed(study, overview.MOST_PORTRAITS)
    parts = [
        together.headlines(study, codes),
        together.at_a_glance(study, codes),
        together.comparison(study),
        [portraits.portrait_of(study, code) for code in codes if not is_too_few(study, code)],
        portraits.recognition(study, codes),
        closing.since_the_earlier_wave(study),
        closing.how_it_was_made(study),
    ]
    slides = list(flatten(parts))
    return title, slides + closing.labels_in_full(study, slides)
