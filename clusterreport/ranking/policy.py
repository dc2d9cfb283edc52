"""The cut-offs that decide which clustering is recommended, each with its reason."""

# A cluster needs this many rows and this share of all. Less cannot be described or acted on, and lets a
# few outliers against the rest win every measure of separation.
SMALLEST_ROWS, SMALLEST_SHARE = 5, 0.02
# Past this many clusters the smallest share falls in proportion, since all clusters must get smaller.
CLUSTERS_AT_FULL_SHARE = 10
# A clustering with more than this in one cluster has hardly divided the rows.
LARGEST_SHARE = 0.9
# With more noise than this, the clusters describe too little of the table.
MOST_NOISE = 0.25

# Both limits on size are waived for a group that stands apart, if it has this many rows and this share:
# a rare kind of case is a finding, and a handful of rows is not.
DISTINCT_ROWS, DISTINCT_SHARE = 10, 0.005
# A group also stands apart if at most this share of its rows has a near neighbour outside it. With many
# columns the edges inside a group are long too, but its rows remain each other's nearest.
MOST_BORDER_ROWS = 0.05
# A smaller group is only pointed out. A few rows are distinct by luck, so it needs this many, and must lie
# this many times farther from the others than the longest step inside it.
FEWEST_ROWS_OF_A_GROUP, APART_BEYOND_CHANCE = 3, 2.5

# A reader can compare this many pictures side by side.
MOST_FINALISTS = 4
# Clusterings that agree this well tell the same story, so only the better one is a finalist.
SAME_ARI = 0.8
# If refits agree less than this with a clustering, another sample would be divided differently.
UNSTABLE_ARI = 0.5
# A cluster that refits recover with this Jaccard overlap counts as stable (Hennig 2007).
STABLE_OVERLAP = 0.75
# Nobody knows their weights more closely than this factor, so the winner is tried within it.
SHAKE = 2.0
