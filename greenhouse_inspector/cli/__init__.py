"""The greenhouse command."""
