"""Learners for tasks of unequal size, with classes or numbers as labels. They need only numpy."""
