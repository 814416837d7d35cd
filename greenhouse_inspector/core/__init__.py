"""Captures, cameras, observations, traits, sites and settings."""
