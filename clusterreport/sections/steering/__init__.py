"""What the report says of the analyst's steps."""
