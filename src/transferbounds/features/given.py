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
    target: Target

    @property
    def columns(self) -> list[str]:
        return [self.name]

    @property
    def compact_width(self) -> int:
        return likelihood.outputs(len(self.target.classes))

    @property
    def feature_columns(self) -> list[str]:
        return [self.name] * self.compact_width

    def expand(self, compact: np.ndarray) -> np.ndarray:
        rounded = compact.astype(np.float32)
        if self.target.classes:
            return rounded
        # A prediction of 0 must not be rounded up, which would lower its deviance greatly.
        lifted = (compact == self.target.zero) & (rounded > compact)
        return np.where(lifted, np.nextafter(rounded, np.float32(-np.inf)), rounded)

    def names_classes(self, column: pd.Series) -> bool:
        """Whether it holds classes, and not probabilities or values."""
        names = target_text(column)
        return bool(names.isin([*self.target.classes, ""]).all() and self.target.classes)

    def rightly_names_unseen(self, frame: pd.DataFrame) -> np.ndarray:
        """Whether each row has a class that training never saw, and is predicted to have it."""
        names, truth = (target_text(frame[name]) for name in (self.name, self.target.name))
        right = (names == truth) & ~truth.isin(self.target.classes)
        return np.asarray(right, bool)

    def for_scoring(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With a wrong class in place of one that the target has only outside the training tasks.

        No score can stand for such a class, and `predict` cannot give it.
        """
        if not (classes := self.target.classes):
            return frame
        names, truth = (target_text(frame[name]) for name in (self.name, self.target.name))
        unseen = names.isin(set(truth.unique()) - {*classes})
        if not unseen.any() or not self.names_classes(names[~unseen]):
            return frame
        wrong = np.where(truth == classes[0], classes[1], classes[0])
        return frame.assign(**{self.name: names.mask(unseen, wrong)})

    def compact(self, frame: pd.DataFrame) -> np.ndarray:
        """The scores (rows, outputs), as `Fitted.adapt` defines them."""
        column, classes = frame[self.name], self.target.classes
        names = target_text(column)
        if (gaps := names == "").any():
            raise InputError(
                f"{cell_at(column, gaps.idxmax())} is a gap, as in {gaps.sum():,} rows of this "
                "column. Every row needs a prediction: fill them in, or remove those rows."
            )
        if not classes:
            values = parse_numbers(frame, required=[self.name], only=[self.name])[self.name]
            return ((values - self.target.centre) / self.target.scale)[:, None]
        codes = pd.Index(classes).get_indexer(names)
        if (codes >= 0).all():
            chosen = np.eye(len(classes))[codes]
            return CERTAIN * (chosen if len(classes) > 2 else 2 * chosen[:, 1:] - 1)
        values = parse_numbers(frame, only=[self.name]).get(self.name, np.full(len(codes), np.nan))
        is_probability = (values >= 0) & (values <= 1)
        if len(classes) == 2 and is_probability.all():
            return np.asarray(np.clip(logit(values), -CERTAIN, CERTAIN))[:, None]
        is_neither = (codes < 0) & ~is_probability
        place = (is_neither if is_neither.any() else codes < 0).argmax()
        raise self._refusal(column, int(place), all_numbers=bool(np.isfinite(values).all()))

    def _refusal(self, column: pd.Series, place: int, all_numbers: bool) -> InputError:
        classes = self.target.classes
        advice = f"Give one of {', '.join(map(repr, classes))}"
        if len(classes) == 2:
            advice += f", or the probability of {classes[1]!r}, from 0 to 1"
        if all_numbers:
            advice += ". If the target is a quantity, set its type to number"
        return InputError(
            f"{cell_at(column, column.index[place])} is no class that {self.target.name!r} has in "
            f"the training tasks. {advice}."
        )
