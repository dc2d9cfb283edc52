"""Results to files and back. docs/handoff.md describes the format."""
