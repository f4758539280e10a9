"""Posteriors over shared weights, and their PAC-Bayes bounds."""
