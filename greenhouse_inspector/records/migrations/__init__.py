"""Alembic's scripts, which a store runs when it is opened."""
