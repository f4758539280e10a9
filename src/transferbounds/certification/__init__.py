"""`certify` and `predict`: a study written for a user's table, and its results put into words."""
