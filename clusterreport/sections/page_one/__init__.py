"""Page one, with a file for each of its parts."""
