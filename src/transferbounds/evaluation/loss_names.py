"""The names of the losses. The planner reads them too, so this module imports nothing heavy."""

from typing import Literal

LossName = Literal[
    "error",
    "absolute",
    "squared",
    "poisson",
    "tweedie",
    "relative",
    "auc",
    "brier",
    "log",
    "balanced",
]
AMOUNTS = ("poisson", "tweedie", "relative")
"""The losses of a numeric target that is never negative."""
NUMERIC = ("absolute", "squared", *AMOUNTS)
"""The losses of a numeric target. The others are for classes."""
COUNTING = ("error", "auc", "balanced")
"""The losses that count rows or pairs, and so move in steps."""
RATES = ("error", "balanced")
"""The losses that are written as percentages."""
LOSS_WORDS = {
    "error": "error",
    "absolute": "absolute error",
    "squared": "squared error",
    "poisson": "Poisson deviance",
    "tweedie": "Tweedie deviance",
    "relative": "relative error",
    "auc": "AUC",
    "brier": "Brier score",
    "log": "log loss",
    "balanced": "balanced error",
}
"""What a sentence calls each."""
