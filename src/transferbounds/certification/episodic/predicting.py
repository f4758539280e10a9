"""Forwards to `results.fewshot_predicting`."""

from transferbounds.results.fewshot_predicting import label_rows

__all__ = ["label_rows"]
