"""The results database and its exports."""
