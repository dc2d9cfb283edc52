"""Names, numbers, units and labels as people write them."""
