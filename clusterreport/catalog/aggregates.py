"""The functions that a config's `aggregates` may use, each in words. {} stands for its column."""

AGGREGATES = {
    "lines": "The number of lines",
    "orders": "The number of orders",
    "recency": "The time since the last order",
    "tenure": "The time since the first order",
    "sum": "The sum of {}",
    "mean": "The mean of {} over the lines",
    "median": "The median of {} over the lines",
    "min": "The smallest value of {}",
    "max": "The largest value of {}",
    "sd": "The standard deviation of {}",
    "distinct": "The number of different values of {}",
    "first": "The earliest value of {}",
    "last": "The latest value of {}",
    "mix": "The share of the lines that have this {}",
}
