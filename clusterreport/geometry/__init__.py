"""Dissimilarities, neighbours and the compiled kernels."""
