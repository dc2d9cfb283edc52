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

# Both limits on size are waived for a group that stands apart, if it has this many rows, whatever their
# share: a rare kind of case is a finding, and a handful of rows is not.
DISTINCT_ROWS = 10
# Outlier groups are given clusters of their own while they hold at most this share of the rows. Beyond it
# they are not rare, and the selector sees them by itself.
MOST_IN_OUTLIER_GROUPS = 0.25
# A cluster is one of the outlier groups that the search of all rows found, from this Jaccard overlap on.
SAME_GROUP = 0.8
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
# A finalist earns its place by adding this much to the agreement that the best of them can expect.
LEAST_GAIN = 0.01
# If refits agree less than this with a clustering, another sample would be divided differently.
UNSTABLE_ARI = 0.5
# A cluster that refits recover with this Jaccard overlap counts as stable (Hennig 2007).
STABLE_OVERLAP = 0.75
# Other rows would move each of the selector's log odds by about this standard deviation.
ODDS_DOUBT = 2.0
# The tests for structure show some from about this z. On a subsample it shrinks so, and varies by 1.
STRUCTURE_Z, SHRUNKEN_Z = 3.3, 0.85
# Nobody knows their weights more closely than this factor, so the winner is tried within it.
WEIGHT_FACTOR = 2.0

# No groups decide where segments are cut, so the cut must at least come back: refits must agree this well.
# Only so many leaders are tried, since in a round cloud every cut dissolves.
STABLE_ARI, MOST_REFITTED = 0.75, 12
# A team can act on this many segments, each with this share of the rows, and wants next to every row in one.
SEGMENTS, SMALLEST_SEGMENT, MOST_UNSEGMENTED = range(3, 9), 0.05, 0.02
# Segments are ranked by takings or a target only if some differ in it more than chance would this often.
STAKE_BY_CHANCE = 0.001
# Segments only restate a column if it holds this much of all that they explain, or matches them this well.
RESTATES = 0.8
