"""Disclosure control: nothing that is passed on rests on too few rows."""
