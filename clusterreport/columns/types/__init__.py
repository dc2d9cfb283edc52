"""One module for each type of column. `catalog.column_types` lists them."""
