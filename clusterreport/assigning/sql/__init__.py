"""A portable rule as one SELECT."""
