"""Batched networks and exact solvers that more than one part of the package uses."""
