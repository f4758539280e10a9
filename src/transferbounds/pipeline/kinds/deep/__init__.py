"""Certificates for deep networks from their training data, and the benchmarks of that field."""
