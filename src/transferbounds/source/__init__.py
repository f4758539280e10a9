"""Stage 2: learn what the source tasks share."""
