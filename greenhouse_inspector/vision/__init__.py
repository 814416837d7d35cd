"""Networks and point-cloud geometry that any crop can use."""
