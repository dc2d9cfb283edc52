"""The section on data and method."""
