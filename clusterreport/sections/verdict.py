"""Page one: the answer."""

from typing import TYPE_CHECKING

from clusterreport.sections.blocks import Section, heading, paragraph

if TYPE_CHECKING:
    from clusterreport.study import Study


def headline(study: "Study") -> str:
    """The verdict as plain text."""
    return f"Structure: {study.verdict.structure}. Recommended: {study.verdict.recommended}."


def the_verdict(study: "Study") -> Section:
    return Section(heading("Verdict"), paragraph(headline(study)))
