"""What the brief and the deck both say, in a client’s words."""
