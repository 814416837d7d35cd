"""Strawberries: ripeness, size and counts."""
