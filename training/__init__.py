"""Training of the natural score."""
