"""Forwards two names to `api.predict`, until that imports them from `results`."""
