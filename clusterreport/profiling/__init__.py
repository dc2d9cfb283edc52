"""Every statistic that the report displays, beyond the scores."""

from clusterreport.profiling.description import Description
from clusterreport.profiling.explanation import Explanation

__all__ = ["Description", "Explanation"]
