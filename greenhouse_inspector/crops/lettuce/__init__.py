"""Lettuce: size, colour, temperature and weight of every head."""
