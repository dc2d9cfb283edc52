"""Words and tables that several sections share."""
