"""The section on the number of clusters."""
