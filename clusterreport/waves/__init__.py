"""Two waves of one population: which clusters are the same, and how they have changed."""
