"""From typed columns to cases and their features."""
