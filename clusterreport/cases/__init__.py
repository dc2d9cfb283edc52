"""From the lines of a file to one row for each case: logs, long tables and transposed tables."""
