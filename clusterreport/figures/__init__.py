"""Results in, matplotlib Figures out. Nothing here computes a statistic."""
