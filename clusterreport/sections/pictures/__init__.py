"""The section of pictures."""
