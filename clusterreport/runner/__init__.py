"""Runs notebooks with papermill, singly and in batches, and gathers what they leave into bundles."""
