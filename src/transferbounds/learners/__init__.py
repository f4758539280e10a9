"""The candidate learners. Each tunes itself on a part of the source tasks; see `catalogue`."""
