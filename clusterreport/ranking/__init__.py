"""From scores to a verdict: calibration, stability, aims and structure."""
