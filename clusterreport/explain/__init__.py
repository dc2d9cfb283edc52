"""Every statistic that the report displays, beyond the scores."""

from clusterreport.explain.description import Description
from clusterreport.explain.explanation import Explanation

__all__ = ["Description", "Explanation"]
