"""Validation indexes, each computed for many clusterings at once."""
