"""The workbook and the brief. They are made from the study itself, in the notebook's kernel."""

from collections.abc import Collection
from pathlib import Path

from clusterreport.progress import LOGGER, stage
from clusterreport.sections.wording.cluster_names import default_title
from clusterreport.study_view import StudyView
from clusterreport.writers.pdf_engine import DELIVERABLES


def write_deliverables(study: StudyView, formats: Collection[str], folder: Path) -> None:
    title = study.options.title or default_title(study)
    if "xlsx" in formats:
        from clusterreport.sections.workbook import the_sheets
        from clusterreport.writers.xlsx import write_workbook

        stage("Writing the workbook")
        write_workbook(the_sheets(study), title, folder / DELIVERABLES["xlsx"])
    if "brief" in formats:
        from clusterreport.exhibits.html import as_pieces
        from clusterreport.sections.brief import the_brief
        from clusterreport.writers.html import page_of
        from clusterreport.writers.pdf import to_pdf

        stage("Writing the brief")
        pages = the_brief(study)
        page = page_of(as_pieces(block for each in pages for block in each.blocks), title, look="brief")
        for warning in to_pdf(page, folder / DELIVERABLES["brief"], pages=len(pages)):
            LOGGER.warning("%s", warning)
