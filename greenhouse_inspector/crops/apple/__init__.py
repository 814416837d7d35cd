"""Apples: shape, size, colour, damage and grade."""
