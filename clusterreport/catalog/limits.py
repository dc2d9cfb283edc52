"""The largest input accepted. Each limit is checked before memory is taken."""

MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 250_000_000
MAX_TEXT_BYTES = 5_000_000_000
MAX_COLUMN_WEIGHT = 1000
MAX_K = 200
MAX_MATRIX_ROWS = 20_000

# Without --k: the numbers of clusters that every method tries, and how far the evidence can extend them.
USUAL_KS = range(2, 11)
MOST_CLUSTERS_UNASKED = 60
MIN_COUNT = 5  # by default, the fewest rows behind any value that is passed on
COLOURS = 30  # of clusters, after which they repeat with other markers
RARE_LEVEL = 0.02  # the share of the rows below which categories are pooled
TEXT_MODEL = "Xenova/all-MiniLM-L6-v2"
