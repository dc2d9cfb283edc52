"""papermill, nbconvert, PDF and batches."""
