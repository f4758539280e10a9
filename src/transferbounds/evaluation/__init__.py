"""Measures learners on tasks: losses, scoring, the choice of a learner, and the guarantees."""
