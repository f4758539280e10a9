"""What every learner of a numeric target gets: a scale, an aim, and a rule for far tasks."""
