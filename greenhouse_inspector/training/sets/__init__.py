"""Labelled pictures, in the formats that labelling tools write."""
