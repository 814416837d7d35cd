"""Leads: what in a grower's own records may bear on an anomaly."""
