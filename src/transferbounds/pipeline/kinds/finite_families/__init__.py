"""Hypothesis families small enough for exact answers, and the adversary model."""
