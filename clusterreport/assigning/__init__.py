"""Clusters that live on: a rule that needs no row, the same rule in SQL, and drift."""
