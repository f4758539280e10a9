"""The settings of joint training, of the ways to fit a new task after it, and of their controls."""

from typing import ClassVar, Self

from transferbounds.core.specs import (
    BATCH_MB,
    BINARY,
    Cost,
    Count,
    Grid,
    NonNegative,
    Positive,
    Role,
    Settings,
    SourceSpec,
    TargetSpec,
    Upstream,
)
from transferbounds.numerics.architecture import Network
from transferbounds.pipeline.kinds.fine_tuning.layer_costs import LayerCost, layer_costs

# For estimates of time: the least that any step takes, what one head by Newton's method takes, and
# the typical number of rows in a pool on which a truth task is scored.
_CALL_SECONDS = 5e-3
_HEAD_SECONDS = 2e-3
_POOL_ROWS = 1000


def _layer_costs(network: Network, cell: Upstream) -> list[LayerCost]:
    """The cost of each layer of `network` on the inputs of this cell's factory."""
    assert cell.factory is not None, "a cell with a learner has a factory"
    return layer_costs(network, cell.factory.features_seen())


class JointSchedule(Settings):
    """How shared weights and heads are trained together on the source tasks."""

    steps: Count = 400
    """The number of AdamW steps that each task takes part in. The learning rates fall to 0 along a
    cosine."""
    batch: Count = 8192
    """The number of samples in one step, summed over its tasks. Every task gives at least one."""
    passes: Count = 4
    """If the tasks are too many to load at once, they are read in blocks. Training then visits each
    block this many times, and divides `steps` among the visits."""
    learning_rate: Positive = 0.01
    """The learning rate of the shared weights."""
    head_learning_rate: Positive = 0.03
    """The learning rate of each task's own weights."""
    weight_decay: NonNegative = 0.1
    """The decoupled weight decay of AdamW."""
    pixel_noise: NonNegative = 0.7
    """The standard deviation of Gaussian noise that is added to images in training, as a multiple
    of the pixels' own standard deviation. It helps on small images. Set it to 0 with max pooling,
    which turns noise into a shift."""


class JointErm(JointSchedule, SourceSpec):
    """Trains shared weights and a head for each source task together, on the logistic loss.

    A sign unit has no gradient, so it first trains as a tanh that grows sharper, and then as a true
    sign with the gradient of tanh. All reported errors use true signs.

    It stores the weights as `shared.<layer>` and `specific.<layer>`, each task's training error as
    `task_errors`, and the loss at each step as `loss_curve`.
    """

    kind = "joint_erm"
    run = "transferbounds.pipeline.kinds.fine_tuning.joint_erm:run"
    needs = BINARY
    gives = ("network",)
    trains = True
    separate_replicates = True

    network: Network = Network()
    """The architecture, and which of its weights the tasks share."""

    def requires(self) -> set[str]:
        return {*self.needs, "images"} if self.network.channels else set(self.needs)

    def cost_after(self, cell: Upstream, rows: int, width: int, replicates: int) -> Cost:
        sample_seconds = sum(layer.sample for layer in _layer_costs(self.network, cell))
        step_seconds = _CALL_SECONDS + 3 * sample_seconds * min(rows, self.batch)
        blocks = max(1, rows * (width + 4) / 4e6)
        seconds = blocks * self.steps * step_seconds + rows * sample_seconds
        # Samples are read a block at a time, but every task keeps its head and Adam's moments of
        # it.
        memory_mb = BATCH_MB + min(rows * width * 32e-6, 800) + rows * 4e-6
        return Cost(memory_mb, replicates * seconds)


class NetworkTarget(TargetSpec):
    """What all neural targets share. Each measures `risk`, the error rate on every new task.

    If tasks are drawn from a pool, a truth task's risk is exact, and `risk_unseen` leaves out the
    rows that the task was fitted on. Where a setting lists several values, the validation tasks
    choose one.
    """

    needs: ClassVar[tuple[str, ...]] = BINARY
    gives: ClassVar[tuple[str, ...]] = ("risk",)
    trains = True
    separate_replicates = True

    penalty: Grid[Positive] = (0.01, 0.1, 1, 10)
    """The ridge penalties to try for the logistic head. Its features are first scaled to a mean
    square of 1."""

    def within(self, cell: Upstream) -> Self:
        if not self.queries or not self.draws():
            raise ValueError("nothing could be scored. Raise queries or tasks above 0")
        has_choices = len(self.penalty) > 1 or len(getattr(self, "learning_rate", ())) > 1
        if has_choices and not self.tasks.validation:
            raise ValueError(
                "tuning needs validation tasks. Raise tasks.validation, or give penalty and "
                "learning_rate one value each"
            )
        return self


class Descent(NetworkTarget):
    """A neural target that may train layers by gradient descent."""

    learning_rate: Grid[Positive] = (0.001, 0.003, 0.01)
    """The learning rates to try for the layers below the head."""
    head_learning_rate: Positive = 0.01
    """The learning rate of the head, which is the last layer."""
    steps: Count = 20
    """The most steps of Adam. The validation tasks may choose to stop after a quarter or half of
    them."""
    batch: Count = 25
    """The number of labelled samples in one step."""

    def first_trained_layer(self, network: Network) -> int | None:
        """The first layer that descent changes, or None if only a head is fitted."""
        return 0

    def cost_after(self, cell: Upstream, rows: int, width: int, replicates: int) -> Cost:
        network = getattr(self, "network", None) or getattr(cell.source, "network", None)
        if not isinstance(network, Network):
            network = Network()
        first_trained = self.first_trained_layer(network)
        layers = _layer_costs(network, cell)
        fitted_layers = layers[-1:] if first_trained is None else layers[first_trained:]
        sample_seconds = sum(layer.sample for layer in fitted_layers)
        update_seconds = sum(layer.update for layer in fitted_layers)

        # A validation task is also fitted at each penalty, and at three stops for each learning
        # rate.
        rates = len(self.learning_rate)
        tasks = sum(size.tasks for size in self.draws().values())
        fits = tasks + self.tasks.validation * (len(self.penalty) + 3 * rates)
        scored_samples = fits * self.queries
        if cell.factory is not None and "pool" in cell.factory.provides():
            scored_samples += self.tasks.truth * _POOL_ROWS
        steps = 0 if first_trained is None else self.steps
        descents = tasks + self.tasks.validation * rates

        seconds = 0.0
        for labels in self.labels:
            step_seconds = 3 * sample_seconds * min(labels, self.batch) + update_seconds
            seconds += fits * (_HEAD_SECONDS + labels * sample_seconds)
            seconds += scored_samples * sample_seconds
            seconds += descents * steps * step_seconds
            seconds += (steps + 1) * (3 + rates) * _CALL_SECONDS
        return Cost(BATCH_MB + rows * width * 32e-6, replicates * seconds)


class Frozen(Descent):
    """Keeps the source's shared weights as they are, and fits only the new task's own weights.

    If those are just the last layer, it is a logistic head, fitted by Newton's method. It measures
    `risk`. If tasks are drawn from a pool, `risk_unseen` leaves out the rows that were fitted.
    """

    kind = "frozen"
    run = "transferbounds.pipeline.kinds.fine_tuning.transfer:frozen"
    needs = (*BINARY, "network")
    gives = ("risk", "frozen_head")

    learning_rate: Grid[Positive] = (0.01, 0.03, 0.1)
    """The learning rates to try for the task's own hidden layers, if it has any."""
    steps: Count = 100
    """The most steps of Adam for the task's own hidden layers."""

    def first_trained_layer(self, network: Network) -> int | None:
        is_head = network.trunk >= network.depth - 1 and not network.shared_edges
        return None if is_head else min(network.trunk, network.depth - 1)


class Partial(Descent):
    """Fits a head as `frozen` does, and then fine-tunes it together with the last shared layers."""

    kind = "partial"
    run = "transferbounds.pipeline.kinds.fine_tuning.transfer:partial"
    needs = (*BINARY, "network")

    layers: Count = 1
    """How many of the last shared layers are fine-tuned."""

    def first_trained_layer(self, network: Network) -> int | None:
        return max(0, min(network.trunk - self.layers, network.depth - 1))


class Full(Descent):
    """Fits a head as `frozen` does, and then fine-tunes every weight of the network."""

    kind = "full"
    run = "transferbounds.pipeline.kinds.fine_tuning.transfer:full"
    needs = (*BINARY, "network")


class Control(NetworkTarget):
    """A neural target that does not use what the source learned."""

    uses_source = False

    network: Network | None = None
    """The architecture. By default it is that of the source."""

    def within(self, cell: Upstream) -> Self:
        network = self.network or getattr(cell.source, "network", None)
        if network is None:
            raise ValueError("there is no source whose network it could copy. Give it `network`")
        if network.channels and not (cell.factory and "images" in cell.factory.provides()):
            raise ValueError("convolutions need a factory of images. Remove network.channels")
        return super().within(cell).model_copy(update={"network": network.unshared()})


class Scratch(Control, Descent):
    """A control that trains the whole network on the new task alone, from random weights.

    If logistic regression on the raw inputs does better on the validation tasks, it uses that
    instead.
    """

    kind = "scratch"
    run = "transferbounds.pipeline.kinds.fine_tuning.controls:scratch"

    learning_rate: Grid[Positive] = (0.003, 0.01, 0.03)
    """The learning rates to try for the hidden layers."""
    steps: Count = 60
    """The most steps of Adam. The validation tasks may choose to stop after a quarter or half of
    them."""


class RandomFeatures(Control):
    """A control that fits a logistic head on a network with random, untrained hidden layers."""

    kind = "random_features"
    run = "transferbounds.pipeline.kinds.fine_tuning.controls:random_features"


class Pooled(Control):
    """A control that trains one network on all source samples, as if they came from a single task.

    A new task fits only a scale and a shift of that network's score.
    """

    kind = "pooled"
    run = "transferbounds.pipeline.kinds.fine_tuning.pooled:run"
    roles: ClassVar[tuple[Role, ...]] = ("source", "validation", "certificate", "truth")

    training: JointSchedule = JointSchedule()
    """How the pooled network is trained."""
    learning_rate: Grid[Positive] = (0.003, 0.03)
    """The learning rates to try for the pooled network. Each replaces `training.learning_rate`."""


class TeacherFeatures(NetworkTarget):
    """An oracle that fits a logistic head on the shared layers of the factory's teacher."""

    kind = "teacher_features"
    run = "transferbounds.pipeline.kinds.fine_tuning.controls:teacher_features"
    needs = (*BINARY, "teacher")
    uses_source = False
