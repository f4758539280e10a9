"""Several encoders side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from transferbounds.features.protocol import Encoder


@dataclass(frozen=True)
class Joined:
    """An `Encoder` whose features are those of its parts, in their order."""

    parts: Sequence[Encoder]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for part in self.parts for name in part.columns))

    @property
    def feature_columns(self) -> list[str]:
        return [name for part in self.parts for name in part.feature_columns]

    @property
    def compact_width(self) -> int:
        return sum(part.compact_width for part in self.parts)

    def compact(self, frame: pd.DataFrame) -> np.ndarray:
        return np.hstack([part.compact(frame) for part in self.parts])

    def expand(self, compact: np.ndarray) -> np.ndarray:
        ends = np.cumsum([part.compact_width for part in self.parts])
        pieces = np.hsplit(compact, ends[:-1])
        return np.hstack([part.expand(x) for part, x in zip(self.parts, pieces, strict=True)])
