"""Architectures, and their split into shared and specific weights."""
