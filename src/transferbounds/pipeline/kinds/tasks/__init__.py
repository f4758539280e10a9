"""Factories of tasks: from a teacher network, from real classes, and from shifted domains."""
