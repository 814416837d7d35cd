"""Tree canopies: their size, and how much to spray."""
