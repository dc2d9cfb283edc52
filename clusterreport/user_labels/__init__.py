"""Clusterings and known classes that the user supplies."""
