"""One folder for each crop."""
