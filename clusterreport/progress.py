"""Announce the stage of the work to whoever listens."""

import logging

LOGGER = logging.getLogger("clusterreport.progress")


def stage(name: str) -> None:
    """Say what is being done now, for example "Fitting k-means"."""
    LOGGER.info("%s", name)
