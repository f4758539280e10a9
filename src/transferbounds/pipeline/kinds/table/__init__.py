"""A user's table of tasks, and the kinds that `certify` runs on it."""
