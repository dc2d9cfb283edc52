"""From a file to a table, column roles and coordinates."""
