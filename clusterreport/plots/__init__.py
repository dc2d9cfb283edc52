"""From a study's statistics to figures, for the report and for `.plot` alike."""

from clusterreport.plots.accessors import ClusteringPlots, StudyPlots

__all__ = ["ClusteringPlots", "StudyPlots"]
