"""The selector: how near each clustering is likely to come to the table's real groups."""
