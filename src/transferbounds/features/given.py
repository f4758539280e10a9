"""A column of predictions that were made elsewhere, as scores."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import logit

from transferbounds.core.errors import InputError
from transferbounds.data.cells import cell_at, parse_numbers
from transferbounds.data.target import Target, target_text
from transferbounds.numerics import likelihood

CERTAIN = 20.0
"""The log odds that stand for a probability of 1."""


@dataclass(frozen=True)
class GivenScores:
    name: str
    outcome: Target

    @property
    def columns(self) -> list[str]:
        return [self.name]

    @property
    def compact_width(self) -> int:
        return likelihood.outputs(len(self.outcome.classes))

    @property
    def feature_columns(self) -> list[str]:
        return [self.name] * self.compact_width

    def expand(self, compact: np.ndarray) -> np.ndarray:
        return compact.astype(np.float32)

    def names_classes(self, column: pd.Series) -> bool:
        """Whether it holds classes, and not probabilities or values."""
        names = target_text(column)
        return bool(names.isin([*self.outcome.classes, ""]).all() and self.outcome.classes)

    def for_scoring(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With a wrong class in place of one that the target has only outside the training tasks.

        No score can stand for such a class, and a row that has it counts as a mistake anyway.
        """
        if not (classes := self.outcome.classes):
            return frame
        names, truth = (target_text(frame[name]) for name in (self.name, self.outcome.name))
        unseen = names.isin(set(truth.unique()) - {*classes})
        if not unseen.any() or not self.names_classes(names[~unseen]):
            return frame
        wrong = np.where(truth == classes[0], classes[1], classes[0])
        return frame.assign(**{self.name: names.mask(unseen, wrong)})

    def compact(self, frame: pd.DataFrame) -> np.ndarray:
        column, classes = frame[self.name], self.outcome.classes
        names = target_text(column)
        if (gaps := names == "").any():
            raise InputError(
                f"{cell_at(column, gaps.idxmax())} is a gap, as in {gaps.sum():,} rows of this "
                "column. Every row needs a prediction: fill them in, or remove those rows."
            )
        if not classes:
            values = parse_numbers(frame, [self.name], [self.name])[self.name]
            return ((values - self.outcome.centre) / self.outcome.scale)[:, None]
        codes = pd.Index(classes).get_indexer(names)
        if (codes >= 0).all():
            chosen = np.eye(len(classes))[codes]
            return CERTAIN * (chosen if len(classes) > 2 else 2 * chosen[:, 1:] - 1)
        values = parse_numbers(frame, only=[self.name]).get(self.name, np.full(len(codes), np.nan))
        odd = ~((values >= 0) & (values <= 1))
        if len(classes) == 2 and not odd.any():
            return np.asarray(np.clip(logit(values), -CERTAIN, CERTAIN))[:, None]
        odd = odd & (codes < 0) if (odd & (codes < 0)).any() else codes < 0
        other = f", or the probability of {classes[1]!r}, from 0 to 1" * (len(classes) == 2)
        raise InputError(
            f"{cell_at(column, column.index[odd.argmax()])} is no class that {self.outcome.name!r} "
            f"has in the training tasks. Give one of {', '.join(map(repr, classes))}{other}."
            + " If the target is a quantity, set its type to number."
            * bool(np.isfinite(values).all())
        )
