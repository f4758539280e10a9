"""A user's files as rows or examples, and the checks on them."""
