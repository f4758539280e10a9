"""Hypothesis families whose risks and dimensions can be computed exactly, in numpy alone."""
