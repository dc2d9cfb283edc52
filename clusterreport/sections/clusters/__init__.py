"""The section that describes the clusters."""
