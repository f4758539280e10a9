"""Joint ERM, the ways to fit a new task after it, and their controls."""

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
from transferbounds.pipeline.kinds.fine_tuning.effort import Effort, efforts

# For costs: a step however small, a head by Newton's method, and the rows that give an exact risk.
_CALL_SECONDS, _HEAD_SECONDS, _POOL_ROWS = 5e-3, 2e-3, 1000


def _efforts(network: Network, cell: Upstream) -> list[Effort]:
    assert cell.factory is not None, "a cell with a learner has a factory"
    return efforts(network, cell.factory.features_seen())


class JointSchedule(Settings):
    steps: Count = 400
    """Steps of AdamW that each task takes part in. The rates fall to 0 along a cosine."""
    batch: Count = 8192
    """Samples in a step, over all its tasks; at least one of each."""
    passes: Count = 4
    """Visits to each block of tasks, among which its steps are divided, if there are several."""
    learning_rate: Positive = 0.01
    """Of the shared weights."""
    head_learning_rate: Positive = 0.03
    """Of each task's own weights."""
    weight_decay: NonNegative = 0.1
    """Decoupled, as in AdamW."""
    pixel_noise: NonNegative = 0.7
    """Gaussian noise on images in training, in units of the pixels' standard deviation. It suits
    small images. Turn it off under max pooling, which turns noise into a shift."""


class JointErm(JointSchedule, SourceSpec):
    """Trains shared weights and a head for each task together, on the logistic loss.

    Sign units train as tanh of growing sharpness and then straight through; all errors use true
    signs. Stores `shared.<layer>`, `specific.<layer>`, `task_errors` and `loss_curve`.
    """

    kind = "joint_erm"
    run = "transferbounds.pipeline.kinds.fine_tuning.joint_erm:run"
    needs = BINARY
    gives = ("network",)
    trains = True

    network: Network = Network()
    """The architecture, and what of it is shared."""

    def requires(self) -> set[str]:
        return {*self.needs, *(["images"] if self.network.channels else [])}

    def cost_after(self, cell: Upstream, rows: int, width: int, replicates: int) -> Cost:
        sample = sum(layer.sample for layer in _efforts(self.network, cell))
        step = _CALL_SECONDS + 3 * sample * min(rows, self.batch)
        blocks = max(1, rows * (width + 4) / 4e6)
        # The samples stream, but every task keeps its head and the optimiser's moments of it.
        memory_mb = BATCH_MB + min(rows * width * 32e-6, 800) + rows * 4e-6
        return Cost(memory_mb, replicates * (blocks * self.steps * step + rows * sample))


class NetworkTarget(TargetSpec):
    """Measures `risk` on each new task. With a pool, a truth task's risk is exact, and
    `risk_unseen` leaves out the rows of its support. Validation tasks choose among a grid's values.
    """

    needs: ClassVar[tuple[str, ...]] = BINARY
    gives: ClassVar[tuple[str, ...]] = ("risk",)
    trains = True

    penalty: Grid[Positive] = (0.01, 0.1, 1, 10)
    """Ridge weights to try for a logistic head, on features scaled to mean square 1."""

    def within(self, cell: Upstream) -> Self:
        if not self.queries or not self.draws():
            raise ValueError("nothing could be scored. Raise queries or tasks above 0")
        grids = ("penalty", "learning_rate")
        if not self.tasks.validation and any(len(getattr(self, g, ())) > 1 for g in grids):
            raise ValueError(
                "tuning needs validation tasks. Raise tasks.validation, or give penalty and "
                "learning_rate one value each"
            )
        return self


class Descent(NetworkTarget):
    learning_rate: Grid[Positive] = (0.001, 0.003, 0.01)
    """Rates to try for the shared weights that move."""
    head_learning_rate: Positive = 0.01
    """Of the task's own weights."""
    steps: Count = 20
    """Most steps of Adam; validation tasks may stop it after a quarter or half of them."""
    batch: Count = 25
    """Labels in a step."""

    def first_moved(self, network: Network) -> int | None:
        """The first layer that descent moves, or None if a head is all that is fitted."""
        return 0

    def cost_after(self, cell: Upstream, rows: int, width: int, replicates: int) -> Cost:
        network = getattr(self, "network", None) or getattr(cell.source, "network", None)
        network = network if isinstance(network, Network) else Network()
        first, layers = self.first_moved(network), _efforts(network, cell)
        sample, update = map(sum, zip(*layers[-1 if first is None else first :], strict=True))
        tasks = sum(size.tasks for size in self.draws().values())
        tried = self.tasks.validation * (len(self.penalty) + 3 * len(self.learning_rate))
        scored = (tasks + tried) * self.queries + self.tasks.truth * _POOL_ROWS * (
            cell.factory is not None and "pool" in cell.factory.provides()
        )
        descents = 0 if first is None else tasks + self.tasks.validation * len(self.learning_rate)
        seconds = sum(
            (tasks + tried) * (_HEAD_SECONDS + labels * sample)
            + scored * sample
            + descents * self.steps * (3 * sample * min(labels, self.batch) + update)
            + (self.steps * bool(descents) + 1) * (3 + len(self.learning_rate)) * _CALL_SECONDS
            for labels in self.labels
        )
        return Cost(BATCH_MB + rows * width * 32e-6, replicates * seconds)


class Frozen(Descent):
    """Fits the task's own weights on frozen shared ones; one layer by Newton's method.

    With a pool, `risk_unseen` leaves out the queries that are also in the support.
    """

    kind = "frozen"
    run = "transferbounds.pipeline.kinds.fine_tuning.depths:frozen"
    needs = (*BINARY, "network")
    gives = ("risk", "frozen_head")

    learning_rate: Grid[Positive] = (0.01, 0.03, 0.1)
    """Rates to try for the task's own hidden layers, if it has any."""
    steps: Count = 100
    """Most steps of Adam for those."""

    def first_moved(self, network: Network) -> int | None:
        is_head = network.trunk >= network.depth - 1 and not network.shared_edges
        return None if is_head else min(network.trunk, network.depth - 1)


class Partial(Descent):
    """Starts as `frozen` does, and then also moves the last shared layers."""

    kind = "partial"
    run = "transferbounds.pipeline.kinds.fine_tuning.depths:partial"
    needs = (*BINARY, "network")

    layers: Count = 1
    """How many shared layers move."""

    def first_moved(self, network: Network) -> int | None:
        return max(0, min(network.trunk - self.layers, network.depth - 1))


class Full(Descent):
    """Starts as `frozen` does, and then moves every weight."""

    kind = "full"
    run = "transferbounds.pipeline.kinds.fine_tuning.depths:full"
    needs = (*BINARY, "network")


class Control(NetworkTarget):
    uses_source = False

    network: Network | None = None
    """By default the architecture of the source."""

    def within(self, cell: Upstream) -> Self:
        network = self.network or getattr(cell.source, "network", None)
        if network is None:
            raise ValueError("there is no source whose network it could copy. Give it `network`")
        if network.channels and not (cell.factory and "images" in cell.factory.provides()):
            raise ValueError("convolutions need a factory of images. Remove network.channels")
        return super().within(cell).model_copy(update={"network": network.unshared()})


class Scratch(Control, Descent):
    """Control: trains the whole network on the new task alone, from random weights.

    Where a logistic model on the raw inputs does better on the validation tasks, it takes that.
    """

    kind = "scratch"
    run = "transferbounds.pipeline.kinds.fine_tuning.controls:scratch"

    learning_rate: Grid[Positive] = (0.003, 0.01, 0.03)
    """Rates to try for the hidden layers."""
    steps: Count = 60
    """Most steps of Adam; validation tasks may stop it after a quarter or half of them."""


class RandomFeatures(Control):
    """Control: a head on the untrained network."""

    kind = "random_features"
    run = "transferbounds.pipeline.kinds.fine_tuning.controls:random_features"


class Pooled(Control):
    """Control: one network for all source samples; a new task scales and shifts its score."""

    kind = "pooled"
    run = "transferbounds.pipeline.kinds.fine_tuning.pooled:run"
    roles: ClassVar[tuple[Role, ...]] = ("source", "validation", "certificate", "truth")

    training: JointSchedule = JointSchedule()
    """How that network is trained."""
    learning_rate: Grid[Positive] = (0.003, 0.03)
    """Rates to try, each in place of `training.learning_rate`."""


class TeacherFeatures(NetworkTarget):
    """Oracle: a head on the teacher's own shared layers."""

    kind = "teacher_features"
    run = "transferbounds.pipeline.kinds.fine_tuning.controls:teacher_features"
    needs = (*BINARY, "teacher")
    uses_source = False
