"""The names of the losses. The planner reads them too, so this module imports nothing heavy."""

from typing import Literal

LossName = Literal["error", "absolute", "squared", "auc", "brier", "log", "balanced"]
NUMERIC = ("absolute", "squared")
"""The losses of a numeric target. The others are for classes."""
COUNTING = ("error", "auc", "balanced")
"""The losses that count rows or pairs, and so move in steps."""
RATES = ("error", "balanced")
"""The losses that are written as percentages."""
LOSS_WORDS = {
    "error": "error",
    "absolute": "absolute error",
    "squared": "squared error",
    "auc": "AUC",
    "brier": "Brier score",
    "log": "log loss",
    "balanced": "balanced error",
}
"""What a sentence calls each."""
