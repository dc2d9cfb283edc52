"""The brief as a PDF, with one sheet for each of its pages."""

from pathlib import Path

from clusterreport.exhibits.html import as_fragments
from clusterreport.sections.brief import the_brief
from clusterreport.sections.client.overview import title_of
from clusterreport.study_view import StudyView
from clusterreport.writers.html import page_of
from clusterreport.writers.pdf import write_pdf


def write_brief(study: StudyView, path: Path) -> list[str]:
    pages = the_brief(study)
    fragments = as_fragments(block for page in pages for block in page.blocks)
    return write_pdf(page_of(fragments, title_of(study).text, look="brief"), path, pages=len(pages))
