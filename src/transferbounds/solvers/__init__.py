"""Batched fitting that more than one stage needs."""
