"""Figures, for the report and for `.plot` alike."""
