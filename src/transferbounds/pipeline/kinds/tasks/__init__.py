"""Factories of tasks: teachers, real classes and shifted domains."""
