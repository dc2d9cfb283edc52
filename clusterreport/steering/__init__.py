"""What the analyst makes of the search's result: each step derives one more candidate from it."""
