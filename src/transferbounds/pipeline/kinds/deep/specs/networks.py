"""A network trained on a bound, its true error, and its certificate."""

from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import Field

from transferbounds.core.specs import (
    BoundsSpec,
    Cost,
    Count,
    Grid,
    HeldOutTasks,
    Role,
    Several,
    SourceSpec,
    TargetSpec,
    Upstream,
)
from transferbounds.learners.episodic.settings import OwnNetwork
from transferbounds.pac_bayes.recipe import Recipe
from transferbounds.pipeline.kinds.deep.specs.objective import OwnObjective

_HERE = "transferbounds.pipeline.kinds.deep"
# A learned prior costs no nats, so it can afford a wider network.
_CHANNELS = {"random": (6, 8, 10), "learned": (12, 16, 24), "given": (6, 8, 10)}


class NetworkPosterior(SourceSpec, Recipe):
    """Trains a Gaussian posterior over any network on a bound, and draws one network from it.

    It is what `certify_network` does. It stores that network as `state.<name>`, and what its bound
    is computed from as `evidence.<name>`. `centre.<name>` is the same for the network at the
    prior's centre, and `inputs.<name>` for class means of the inputs themselves.
    """

    kind = "network_posterior"
    run = f"{_HERE}.networks:train"
    needs = ("features",)
    gives = ("certified_network",)
    trains = True
    separate_replicates = True

    channels: Annotated[Several[Count], Field(min_length=1)] | None = None
    """The filters in each layer of a small convolutional network. By default [6, 8, 10], or
    [12, 16, 24] under a learned prior."""
    grid: Count = 4
    """The side of the grid that its last layer is pooled to."""
    module: OwnNetwork | None = None
    """Your own network, in place of that one. It gets images as (rows, colours, height, width)."""
    objective: OwnObjective | None = None
    """Your own bound, to train on in place of ours."""
    allow_repeats: bool = False
    """Go on although some rows are equal, since they are separate draws."""

    def within(self, cell: Upstream) -> Self:
        assert cell.factory is not None
        if cell.factory.samples <= self.labels:
            raise ValueError("a task needs rows to score. Raise factory.samples above its labels")
        if self.module:
            if self.channels:
                raise ValueError("give either `channels` or `module`")
            return self
        if self.prior == "given":
            raise ValueError("the prior `given` needs weights. Name a `module` that loads them")
        return self.model_copy(update={"channels": self.channels or _CHANNELS[self.prior]})

    def users_files(self) -> list[Path]:
        files = [own.file for own in (self.module, self.objective) if own]
        return list(dict.fromkeys(files))

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        steps = self.steps_for(rows) + (self.prior == "learned") * (self.prior_steps or 3000)
        seconds = 2e-4 * steps * self.batch + 1e-4 * rows * (self.draws + 2)
        return Cost(1000 + rows * width * 16e-6, replicates * (10 + seconds))


class CertifiedNetwork(TargetSpec):
    """Measures `risk`: the true error that the source's certificate speaks of.

    For seen tasks, each keeps its own support and gets fresh rows. A new task brings its own.
    """

    kind = "certified_network"
    run = f"{_HERE}.networks:measure"
    roles: ClassVar[tuple[Role, ...]] = ("source", "truth")
    needs = ("certified_network",)
    gives = ("risk", "network_truth")
    separate_replicates = True

    labels: Grid[Count] = (1,)
    """Filled in from the source."""
    queries: Count = 2000
    """The most rows that score a task."""
    module: OwnNetwork | None = None
    """Filled in from the source."""

    def within(self, cell: Upstream) -> Self:
        source, factory = cell.source, cell.factory
        assert factory is not None
        if not isinstance(source, NetworkPosterior):
            raise ValueError("it reads the network of the source network_posterior. Use that")
        is_seen, has_same_tasks = source.covers == "seen", "same_tasks" in factory.provides()
        if is_seen and not has_same_tasks:
            raise ValueError("this factory's truth tasks are new ones. Set source.covers to new")
        if has_same_tasks and not is_seen:
            raise ValueError("it must measure new tasks. Set factory.truth to new_tasks")
        if not self.tasks.truth:
            raise ValueError("nothing could be measured. Raise tasks.truth above 0")
        # A new task's learned head gets as many rows as a source task had.
        labels = factory.samples if source.head == "learned" and not is_seen else source.labels
        truth = factory.tasks if is_seen else self.tasks.truth
        tasks = HeldOutTasks(validation=0, certificate=0, truth=truth)
        return self.model_copy(
            update={"labels": (labels,), "tasks": tasks, "module": source.module}
        )

    def users_files(self) -> list[Path]:
        return [self.module.file] if self.module else []

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        return Cost(1000 + rows * width * 8e-6, replicates * (5 + rows * 1e-4))


class PacBayesNetwork(BoundsSpec):
    """The certificate of the drawn network, with the name of its prior as the `variant`.

    Two bounds that need no posterior stand beside it, each with its own δ. `heldout_network` tests
    the network at the centre of a learned or pretrained prior on the same rows. `input_means` tests
    class means of the inputs themselves. Among the `terms`, `emp` is the training error, and `kl`
    is all nats paid: `log_ratio` for the shared weights, `log_choices` for the choice of scales and
    draw, and for seen tasks the sum of the heads', whose mean is `head_log_ratio`.
    """

    kind = "pac_bayes_network"
    run = f"{_HERE}.bounds:network_bounds"
    needs = ("certified_network",)
    needed_quantities = {"network_truth": ("risk",)}


class BestAlone(BoundsSpec):
    """The least bound that the first task gets from its own rows, with no other task's help.

    For each cell with a random prior, it reads the cells with one task and an otherwise equal
    factory. It takes the least of all that `pac_bayes_network` reports there, and pays for that.
    """

    kind = "best_alone"
    run = f"{_HERE}.bounds:best_alone"
    scope = "study"
    needs = ("certified_network",)
