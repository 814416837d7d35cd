"""The grower's pages, their JSON API, and the report."""
