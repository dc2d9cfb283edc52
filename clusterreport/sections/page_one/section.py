"""The parts of page one in their order, and the reasons behind it."""

from typing import Any

from clusterreport.exhibits.blocks import Heading, Paragraph, Title, footnote, paragraph
from clusterreport.exhibits.section import Exhibit, Section, stylesheet
from clusterreport.exhibits.tables import table
from clusterreport.exhibits.text import code, join, strong
from clusterreport.phrases import counted
from clusterreport.sections.page_one.answer import answer
from clusterreport.sections.page_one.cluster_table import at_a_glance, cluster_table
from clusterreport.sections.page_one.decided import decided
from clusterreport.sections.page_one.how_sure import how_sure
from clusterreport.sections.page_one.next_steps import next_steps
from clusterreport.sections.page_one.outcomes import differences_remain
from clusterreport.sections.prediction import finding
from clusterreport.sections.reasons.other_readings import readings
from clusterreport.sections.reasons.user_labels import user_labels
from clusterreport.sections.reasons.why import reasons
from clusterreport.sections.wording.candidates import candidate_label
from clusterreport.sections.wording.overall_score import overall_of, score_of
from clusterreport.study_view import StudyView


def verdict_section(study: StudyView) -> Section:
    """Whether there are groups, which clustering to use, what its clusters are, and how sure that is."""
    data = study.data
    about = [data.name if study.options.title else None, counted(data.n_rows, "row")]
    if data.variables:
        about.append(f"{counted(len(data.preparation.columns), 'column')} clustered")
    return Section(
        Title(study.title, " · ".join(filter(None, about))),
        Heading("Verdict"),
        of=study,
        answer=answer,
        clusters=cluster_table,
        prediction=_prediction,
        cautions=lambda study: [how_sure(study), decided(study)],
        next_steps=next_steps,
        at_a_glance=at_a_glance,
        # The report shows these after the clusters.
        reasons=reasons,
        your_clusterings=user_labels,
        readings=readings,
    )


def in_short(study: StudyView) -> Exhibit:
    """What a study shows of itself in Jupyter: the answer, the clusters and the finalists' names."""
    verdict = verdict_section(study)
    rows: list[list[Any]] = [
        [code(name), candidate_label(study, name), score_of(study, name)]
        for name in dict.fromkeys([study.featured.name, *study.verdict.finalists])
    ]
    return Exhibit(
        stylesheet().blocks,
        [verdict[name].blocks for name in ("answer", "clusters", "cautions", "reasons")],
        Heading("Candidates", 3),
        table(["Name", "Clustering", overall_of(study).label], rows, density="compact"),
        footnote(join(code("study[name]"), " opens one, and ", code("study.scores"), " lists all.")),
    )


def _prediction(study: StudyView) -> Paragraph | None:
    if not study.prediction:
        return None
    text = join(finding(study, study.prediction), differences_remain(study), between=" ")
    return paragraph(strong("Prediction. "), text)
