"""Clustering methods: fit over a range of k, and assign new rows."""
