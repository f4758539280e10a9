"""Tunes a pretrained text encoder by an update that is short enough to certify.

The tasks are seen ones. Each answers with the nearest class mean of its own support, so a head
costs no bits. The search is greedy: a round adds the steepest directions of a `Subspace`, and the
round with the best bound on the gain is kept. The code pays for all of that.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from transferbounds.core.progress import track
from transferbounds.pac_bayes.cached_encoder import CachedEncoder, TextBatch
from transferbounds.pac_bayes.subspace import Subspace
from transferbounds.pac_bayes.update_code import SIZES, Update, decode, encode
from transferbounds.theory.code_length import coded_gain

# The factor from cosines to logits in the smooth error, which only steers the search.
_SHARPNESS = 20.0
_FIRST_SIZE = SIZES.index(1 / 16)
# So many batches judge the size of a round's steps.
_TRIAL_BATCHES = 16


class Texts(NamedTuple):
    """Texts that an encoder has read. Task t has the classes from t·ways to (t + 1)·ways − 1."""

    batches: Sequence[TextBatch]
    y: Tensor


class Mistakes(NamedTuple):
    """Whether each row is answered wrongly, before and after an update."""

    frozen: np.ndarray
    tuned: np.ndarray


@dataclass(frozen=True)
class TextClassifier:
    """An encoder whose weights move in a subspace, with the supports of its tasks."""

    encoder: CachedEncoder
    subspace: Subspace
    support: Texts
    ways: int

    def _class_means(self) -> Tensor:
        features, y = self.encoder.all_features(self.support.batches), self.support.y
        members = y == torch.arange(int(y.max()) + 1, device=y.device)[:, None]
        return normalize(members.to(features.dtype) @ features, dim=1)

    def _score(self, batch: TextBatch, y: Tensor, means: Tensor) -> tuple[Tensor, Tensor]:
        """The batch's summed smooth error, and whether each of its rows is wrong."""
        cosines = self.encoder.features(batch) @ means.T
        if not cosines.isfinite().all():
            raise ValueError("the encoder gave NaN or an infinite value")
        # A row's task is known, so only that task's classes compete.
        own = cosines.unflatten(1, (-1, self.ways))[torch.arange(len(y)), y // self.ways]
        right = (_SHARPNESS * own).softmax(dim=1).gather(1, (y % self.ways)[:, None])
        return (1 - right).sum(), own.argmax(dim=1) != y % self.ways

    @torch.no_grad()
    def smooth_error(self, update: Update, texts: Texts) -> float:
        self.subspace.move_to(update)
        means = self._class_means()
        return sum(float(self._score(b, texts.y[b.rows], means)[0]) for b in texts.batches)

    def mistakes(self, update: Update, texts: Texts) -> np.ndarray:
        """Whether each row is wrong. With gradients on, it also leaves the smooth error's."""
        self.subspace.move_to(update)
        means, wrong = self._class_means(), np.zeros(len(texts.y), dtype=bool)
        # The batches add up their gradient in this copy, so the support is passed back only once.
        held = means.detach().requires_grad_()
        for batch in texts.batches:
            loss, is_wrong = self._score(batch, texts.y[batch.rows], held)
            wrong[batch.rows] = is_wrong.cpu().numpy()
            if torch.is_grad_enabled():
                loss.backward()
        if torch.is_grad_enabled():
            means.backward(held.grad)
        return wrong

    @torch.no_grad()
    def decoded_mistakes(self, bits: str, texts: Texts) -> Mistakes:
        """Of the frozen encoder, and of the one that these bits alone describe."""
        update = decode(bits, self.subspace.dimension)
        return Mistakes(self.mistakes({}, texts), self.mistakes(update, texts))


def _extended(
    classifier: TextClassifier, update: Update, signs: Update, trial: Texts
) -> dict[int, float]:
    """The update with these steps added, at the size that is best among its neighbours."""

    def at(size: int) -> dict[int, float]:
        return {**update, **{place: sign * SIZES[size] for place, sign in signs.items()}}

    errors: dict[int, float] = {}
    best = _FIRST_SIZE
    while untried := {best - 1, best, best + 1}.intersection(range(len(SIZES))) - errors.keys():
        errors |= {size: classifier.smooth_error(at(size), trial) for size in sorted(untried)}
        best = min(errors, key=errors.__getitem__)
    return at(best)


def search(
    classifier: TextClassifier,
    texts: Texts,
    *,
    rounds: int,
    directions: int,
    delta: float,
    rng: np.random.Generator,
) -> str:
    """The bits of the update with the best bound on its gain, among those of one round or more.

    Args:
        classifier: The encoder and the tasks' supports.
        texts: The rows to learn from, which are also those that the bound scores.
        rounds: How often directions are added.
        directions: How many a round adds.
        delta: The δ at which updates are compared.
        rng: Picks the batches that judge the size of each step.
    """
    subspace = classifier.subspace
    update: dict[int, float] = {}
    gains: dict[str, float] = {}
    with torch.enable_grad():
        frozen = classifier.mistakes(update, texts)
    for done in track(range(1, rounds + 1), "Searching for a short update"):
        slopes = subspace.take_slopes()
        slopes[list(update)] = 0
        steepest = slopes.abs().topk(min(directions, len(slopes))).indices.tolist()
        signs = {place: -1.0 if slopes[place] > 0 else 1.0 for place in steepest}
        picked = rng.permutation(len(texts.batches))[:_TRIAL_BATCHES]
        trial = Texts([texts.batches[each] for each in picked], texts.y)
        update = _extended(classifier, update, signs, trial)
        with torch.set_grad_enabled(done < rounds):
            tuned = classifier.mistakes(update, texts)
        bits = encode(update, subspace.dimension)
        gain = coded_gain(baseline_losses=frozen, losses=tuned, bits=len(bits), delta=delta)
        gains[bits] = gain.value
    return max(gains, key=gains.__getitem__)
