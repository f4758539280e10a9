"""Any learner of a numeric target, put on a scale, aimed at its loss and made to follow labels."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, field, replace
from typing import Self

import numpy as np

from transferbounds.core.artifacts.arrays import part_of, prefixed
from transferbounds.learners.numbers.aim import Aim, rounded_median
from transferbounds.learners.numbers.far_tasks import FarRule, ordinary_tasks
from transferbounds.learners.numbers.scale import LogInputs, ScaleKind, TargetScale
from transferbounds.learners.protocols import Fitted, Learner, Support, embedded
from transferbounds.tasks.rows import Tasks

SKEWED = 0.5
"""Targets with less skewness have about the same mean and median."""
FLOOR_SHARE = 0.05
"""Where 0 must not be predicted, the least prediction is this share of a small amount."""
_MANY_TASKS = 300
_AIMING_TASKS, _AIMING_ROWS, _AIMING_SETS = 2000, 8000, 100


@dataclass(frozen=True)
class NumberModel:
    """A model that works on some scale, and takes and gives plain standardised values."""

    base: Fitted
    target: TargetScale = field(default_factory=TargetScale)
    inputs: LogInputs = field(default_factory=LogInputs.none)
    far: FarRule | None = None
    """None for a model that ignores a task's labels."""
    shift: float = 0.0
    """Added to the scores on their own scale, to aim at a median."""
    factor: float = 1.0
    """Multiplies the amounts, to aim at the mean: the mean of logarithms falls short of it."""
    floor: float = -np.inf
    """The least amount to predict for a task that has no negative label."""

    def embed(self, x: np.ndarray) -> np.ndarray:
        return embedded(self.base, self.inputs.apply(x))

    def adapt(self, support: Support, queries: np.ndarray) -> np.ndarray:
        zero, sizes = self.target.zero, self.target.sizes(support.y)
        values = self.target.backward(self.scores(support, queries) + self.shift, sizes)
        if self.floor == -np.inf:
            return values[..., None]
        unit, amounts = self.target.unit, values - zero
        aimed = self.factor * (np.maximum(amounts, 0) + unit) - unit
        floors = np.full(sizes.shape, self.floor)
        has_negatives = np.zeros(sizes.shape, bool)
        if self.far is not None and support.y.shape[1]:
            labels, rounding = support.y - zero, 1e-9 * abs(zero)
            levels = labels.mean(1, keepdims=True)
            floors = np.where(levels > rounding, np.minimum(floors, FLOOR_SHARE * levels), floors)
            has_negatives = labels.min(1, keepdims=True) < -rounding
            # The unit must not lift a task whose amounts are all positive and smaller than it.
            is_positive = labels.min(1, keepdims=True) > rounding
            aimed = np.where(is_positive & (levels < unit), self.factor * amounts, aimed)
        return np.where(has_negatives, values, zero + np.maximum(aimed, floors))[..., None]

    def scores(self, support: Support, queries: np.ndarray) -> np.ndarray:
        """The scores (tasks, rows) on the model's own scale."""
        y = self.target.forward(support.y, self.target.sizes(support.y))
        offset, factor = np.zeros(1), np.ones(1)
        if self.far is not None and y.shape[1]:
            expected = self.base.adapt(Support(support.x[:, :0], y[:, :0]), support.x)[..., 0]
            offset, factor = self.far.moves(y, expected.astype(float))
        scores = self.base.adapt(Support(support.x, (y - offset) / factor), queries)[..., 0]
        return np.asarray(offset + factor * scores)

    def arrays(self) -> dict[str, np.ndarray]:
        own = {
            "target": self.target.array(),
            "far": np.array(astuple(self.far) if self.far else (), float),
            "aim": np.array([self.shift, self.factor, max(self.floor, -1.0)]),
        }
        own |= prefixed("inputs", self.inputs.arrays())
        return self.base.arrays() | prefixed("numbers", own)

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        raise TypeError("The arrays do not name their learner. Use catalogue.restore_model.")

    @classmethod
    def around(cls, base: Fitted, arrays: Mapping[str, np.ndarray]) -> Self:
        """The model that gave these arrays, whose base is restored already."""
        own = part_of("numbers", arrays)
        shift, factor, floor = own["aim"].tolist()
        return cls(
            base,
            TargetScale.restore(own["target"]),
            LogInputs.restore(part_of("inputs", own)),
            FarRule(*own["far"].tolist()) if len(own["far"]) else None,
            shift,
            factor,
            floor if floor >= 0 else -np.inf,
        )


@dataclass(frozen=True)
class Scaling:
    """How the learners of a run see its numeric target and its features."""

    target: TargetScale
    inputs: LogInputs
    labels: int
    """Of a new task. With none, far tasks have to be foreseen, so they stay in training."""

    @classmethod
    def of(
        cls, tasks: Tasks, kind: ScaleKind, *, log_inputs: bool, zero: float, labels: int
    ) -> Self:
        inputs = LogInputs.of(tasks) if log_inputs else LogInputs.none()
        scaling = cls(TargetScale.of(kind, tasks, zero), inputs, labels)
        return replace(scaling, target=scaling.target.standardised_on(scaling.ordinary(tasks)))

    def ordinary(self, tasks: Tasks) -> Tasks:
        """These training tasks, less those that are far from the others on this scale."""
        if not self.labels:
            return tasks
        return tasks.select(ordinary_tasks(replace(tasks, y=self.target.of_tasks(tasks))))

    def apply(self, tasks: Tasks) -> Tasks:
        """These training tasks, as a learner sees them."""
        if len(self.inputs.places):
            tasks = tasks.alone()
        return replace(tasks, pool=self.inputs.apply(tasks.pool), y=self.target.of_tasks(tasks))


@dataclass(frozen=True)
class NumberLearner:
    """Fits `learner`, which was tuned on the scale of `scaling`, and wraps what it gives."""

    learner: Learner
    scaling: Scaling
    aim: Aim
    never_negative: bool
    """Whether no training target is below 0."""
    adapts: bool = True
    """Whether the learner uses a task's labels."""

    def fit(self, tasks: Tasks, rng: np.random.Generator) -> NumberModel:
        scaling = self.scaling
        ordinary = scaling.ordinary(tasks)
        seen = scaling.apply(ordinary)
        far = FarRule.of(seen, scaling.labels) if self.adapts and scaling.labels else None
        model = NumberModel(self.learner.fit(seen, rng), scaling.target, scaling.inputs, far)
        is_plain = scaling.target.kind == "plain"
        if self.aim == "positive_mean":
            small = min(scaling.target.unit, float(tasks.y.mean() - scaling.target.zero))
            model = replace(model, floor=FLOOR_SHARE * max(small, 0.0))
        elif self.never_negative and not is_plain:
            model = replace(model, floor=0.0)

        if self.aim in ("mean", "positive_mean"):
            if is_plain or not self.never_negative:
                return model
            return replace(model, factor=self._mean_factor(model, tasks, rng))
        if self.aim == "median" and is_plain and abs(skewness(seen.y)) < SKEWED:
            return model
        return replace(model, shift=self._median_shift(model, ordinary, rng))

    def _trial(
        self, model: NumberModel, tasks: Tasks, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For rows of training tasks: the adapted model's score, the target and the task's size."""
        labels = min(self.scaling.labels, int(tasks.sizes.max()) - 1)
        some = tasks.select(np.flatnonzero(tasks.sizes > labels)[:_AIMING_TASKS])
        draws = int(np.clip(_AIMING_SETS / len(some), 1, 8))
        parts = []
        for episodes in some.episodes(labels, draws, rng, max(8, _AIMING_ROWS // len(some))):
            distinct, places = np.unique(episodes.batch.rows, return_inverse=True)
            x, y = model.embed(some.pool[distinct])[places], episodes.batch.y
            support_x, support_y = episodes.pick(x), episodes.pick(y)
            for draw in range(episodes.support.shape[1]):
                support = Support(support_x[:, draw], support_y[:, draw])
                asked = episodes.queries[:, draw]
                sizes = np.broadcast_to(model.target.sizes(support.y), y.shape)
                parts.append((model.scores(support, x)[asked], y[asked], sizes[asked]))
        scores, y, sizes = (np.concatenate(column) for column in zip(*parts, strict=True))
        return scores, y, sizes

    def _median_shift(self, model: NumberModel, tasks: Tasks, rng: np.random.Generator) -> float:
        scores, y, sizes = self._trial(model, tasks, rng)
        target, weights = model.target, None
        if self.aim == "relative":
            # How much each row's relative error changes with a small shift.
            change = target.backward(scores + 1e-3, sizes) - target.backward(scores, sizes)
            weights = change / (y - target.zero)
        return rounded_median(target.forward(y, sizes) - scores, weights)

    def _mean_factor(self, model: NumberModel, tasks: Tasks, rng: np.random.Generator) -> float:
        """The factor that makes the predictions add up to the targets."""
        scores, y, sizes = self._trial(model, tasks, rng)
        target = model.target
        predicted = np.maximum(target.backward(scores, sizes) - target.zero, 0) + target.unit
        actual = y - target.zero + target.unit
        # Among few tasks, the luck of the largest would decide a plain sum.
        weights = np.ones(len(y)) if len(tasks) >= _MANY_TASKS else predicted**-0.5
        return float(weights @ actual / (weights @ predicted))


def following_labels(base: Fitted, tasks: Tasks, labels: int) -> NumberModel:
    """A model that stays on the plain scale and keeps its aim, with only the rule for far tasks."""
    return NumberModel(base, far=FarRule.of(tasks.select(ordinary_tasks(tasks)), labels))


def skewness(values: np.ndarray) -> float:
    centred = values - values.mean()
    return float((centred**3).mean() / (centred.std() ** 3 or 1.0))
