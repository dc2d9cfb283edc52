"""Why this clustering: the evidence for it, what was passed over, and the other readings."""
