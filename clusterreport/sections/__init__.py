"""What the cells of a notebook display: sentences, tables and figures."""

from clusterreport.sections.blocks import stylesheet
from clusterreport.sections.verdict import the_verdict

__all__ = ["stylesheet", "the_verdict"]
