"""What indexes, methods, aims and limits exist: metadata only, so it is quick to import."""
