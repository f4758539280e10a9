"""Tasks as learners see them: rows in groups, N-way episodes, and the splits of both."""
