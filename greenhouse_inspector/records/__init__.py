"""The results database: records, plants and their growth, alerts and exports."""
