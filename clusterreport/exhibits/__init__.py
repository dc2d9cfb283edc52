"""Typed text, tables and charts, and their rendering as HTML. Nothing here knows what a study is."""
