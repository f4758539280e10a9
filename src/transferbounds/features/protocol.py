"""What every encoder of columns provides."""

from typing import Protocol

import numpy as np
import pandas as pd


class Encoder(Protocol):
    """Turns columns into features, by rules that were fitted to the rows of training tasks.

    It takes two steps, because features can be wide: a category becomes one number in `compact`,
    and an input for each level only in `expand`. So equal rows are found, and a large table is
    held, in the compact form.
    """

    @property
    def columns(self) -> list[str]:
        """The columns that it reads."""

    @property
    def feature_columns(self) -> list[str]:
        """The column that each feature comes from."""

    @property
    def compact_width(self) -> int:
        """How many numbers `compact` gives for a row."""

    def compact(self, frame: pd.DataFrame) -> np.ndarray:
        """The compact form (rows, compact_width). Rows with equal features are equal here too."""

    def expand(self, compact: np.ndarray) -> np.ndarray:
        """Expands the output of `compact` to the features (rows, inputs), as float32."""
