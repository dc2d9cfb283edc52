"""What the cells of a notebook display, in the report's order."""

from collections.abc import Callable
from functools import wraps
from typing import Protocol

from clusterreport.exhibits.section import Section, stylesheet
from clusterreport.sections.agreement import agreement_section
from clusterreport.sections.appendix import appendix_section
from clusterreport.sections.clusters.section import clusters_section
from clusterreport.sections.how_many.section import how_many_section
from clusterreport.sections.method.section import method_section
from clusterreport.sections.page_one.section import verdict_section
from clusterreport.sections.pictures.section import pictures_section
from clusterreport.sections.prediction import prediction_section
from clusterreport.sections.quality import quality_section
from clusterreport.sections.steering.section import steering_section
from clusterreport.sections.waves import wave_section
from clusterreport.study_view import StudyView

__all__ = [  # noqa: RUF022
    "stylesheet", "the_verdict", "the_clusters", "the_changes", "the_steering", "quality_profiles",
    "how_many_clusters", "the_pictures", "the_agreement", "the_prediction", "data_and_method",
    "the_appendix",
]  # fmt: skip


class _Study(Protocol):
    view: StudyView


def _of_study(section: Callable[[StudyView], Section]) -> Callable[[_Study], Section]:
    """Users hand over a study, and a section gets only its view."""
    return wraps(section)(lambda study: section(study.view))


the_verdict = _of_study(verdict_section)
the_clusters = _of_study(clusters_section)
the_changes = _of_study(wave_section)
the_steering = _of_study(steering_section)
quality_profiles = _of_study(quality_section)
how_many_clusters = _of_study(how_many_section)
the_pictures = _of_study(pictures_section)
the_agreement = _of_study(agreement_section)
the_prediction = _of_study(prediction_section)
data_and_method = _of_study(method_section)
the_appendix = _of_study(appendix_section)
