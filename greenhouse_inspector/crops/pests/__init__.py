"""Pests and diseases."""
