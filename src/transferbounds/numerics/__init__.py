"""Batched networks and solvers that two subjects need."""
