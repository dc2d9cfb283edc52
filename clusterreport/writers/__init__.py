"""Exhibits and executed notebooks as files."""
