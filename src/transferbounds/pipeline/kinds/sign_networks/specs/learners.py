"""The settings of the factory, source and targets for which the VC bounds' quantities are exact."""

from math import comb
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from transferbounds.core.specs import (
    BINARY,
    Cost,
    Count,
    FactorySpec,
    Grid,
    HeldOutTasks,
    Natural,
    NonNegative,
    Role,
    Settings,
    Share,
    SourceSpec,
    TargetSpec,
    Upstream,
)
from transferbounds.numerics.architecture import Network

# Limits that keep a job within memory: on the labels that a factory lists, on tasks × points, and
# on the layers that are counted.
_MOST_LABELS = 4_000_000
_MOST_MASSES = 50_000_000
_MOST_LAYERS = 20_000_000

HeadRule = Literal["erm", "half_sample", "pooled"]
NarrowWidth = Annotated[Count, Field(le=4)]


class SignTeacher(FactorySpec):
    """Tasks from finitely many sign networks on finitely many Gaussian points, with exact risks.

    A concept is a layer of sign units with a random head. Concepts come in families. A concept's
    layer is a perturbed copy of its family's layer, which is a perturbed copy of one root layer.
    Each task draws a family, and then one of its concepts.
    """

    kind = "sign_teacher"
    run = "transferbounds.pipeline.kinds.sign_networks.sign_teacher:run"
    gives = (*BINARY, "pool", "concepts")
    source_only = ("tasks", "samples", "source_families")

    inputs: Annotated[Count, Field(le=1000)] = 8
    """The number of features of a point."""
    units: Annotated[Count, Field(le=1000)] = 2
    """The number of sign units in a concept's layer."""
    points: Annotated[Count, Field(ge=2)] = 256
    """The number of points. Samples are drawn from them uniformly, with replacement."""
    concepts: Count = 128
    """The number of concepts in each family."""
    spread: NonNegative = 0
    """About how far each unit's weights in a concept are from those of its family. The weights have
    a length of about 1."""
    families: Count = 1
    """The number of families."""
    family_spread: NonNegative = 0
    """About how far each unit's weights in a family are from those of the root."""
    source_families: Count | None = None
    """If given, source tasks come from only this many families. Each replicate draws which ones."""
    one_head: bool = False
    """Whether all concepts have the same head."""
    flips: Annotated[Share, Field(lt=0.5)] = 0
    """The share of the points at which a concept's label is always the opposite of its
    network's."""
    noise: Annotated[Share, Field(lt=0.5)] = 0
    """The chance that a label is flipped, drawn anew for each sample."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if (self.source_families or 0) > self.families:
            raise ValueError(f"There are {self.families} families, so lower source_families")
        if self.families * self.concepts * self.points > _MOST_LABELS:
            raise ValueError(
                f"families × concepts × points passes the limit of {_MOST_LABELS:,}. Lower one"
            )
        return self

    def width(self) -> int:
        # A sample is stored as the number of its point.
        return 2


class LayerSearch(Settings):
    """The settings of the search over layers, which is used if they are too many to list."""

    restarts: Count = 8
    """The number of random starts of the search over layers. It is used only if they are too many
    to list."""
    steps: Count = 80
    """The number of steps that the search takes from each start."""


def _check_masses(factory: FactorySpec | None) -> None:
    """Refuses a factory for which an array (tasks, distinct points) would be too large."""
    assert factory is not None
    pooled = "pool" in factory.provides()
    points = getattr(factory, "points", 1) if pooled else factory.tasks * factory.samples
    if factory.tasks * points > _MOST_MASSES:
        raise ValueError(f"tasks × distinct points passes the limit of {_MOST_MASSES:,}. Use fewer")


class CErm(LayerSearch, SourceSpec):
    """Finds the shared layer of sign units with the least training error, given exact heads.

    Galanti et al. call this C-ERM. The minimum is exact if a `sign_teacher` has so few points that
    every layer can be listed. Otherwise it is searched for, and the entry `exact` of its `meta` is
    false. It stores its weights and `task_errors` under the same names as `joint_erm`.
    """

    kind = "c_erm"
    run = "transferbounds.pipeline.kinds.sign_networks.c_erm:run"
    needs = BINARY
    gives = ("network",)
    separate_replicates = True

    units: NarrowWidth = 2
    """The number of shared sign units."""
    head_rule: HeadRule = "erm"
    """How heads are fitted. With `erm`, each task gets the head with its fewest mistakes. With
    `half_sample`, it gets the best head on the first half of its samples, and the rest break ties.
    With `pooled`, one best head serves all tasks, so every weight is shared."""

    @property
    def network(self) -> Network:
        """The architecture that it learns, for the later stages that read a source's `network`."""
        shared = 2 if self.head_rule == "pooled" else 1
        return Network(hidden=(self.units,), activation="sign", shared_layers=shared)

    def within(self, cell: Upstream) -> Self:
        _check_masses(cell.factory)
        if self.head_rule == "half_sample" and cell.factory and cell.factory.samples < 2:
            raise ValueError("half_sample needs two samples of each task. Raise factory.samples")
        return self

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        return Cost(500 + rows * 1e-4, replicates * (2 + rows * 1e-6))


def _narrow_network(cell: Upstream) -> Network:
    """The source's network. It is refused unless its heads are few enough to list."""
    network = getattr(cell.source, "network", None)
    if (
        not isinstance(network, Network)
        or network.activation != "sign"
        or network.channels
        or network.shared_edges
        or not network.hidden
        or network.hidden[-1] > 4
        or network.shared_layers not in (None, network.depth - 1, network.depth)
    ):
        raise ValueError(
            "exact heads need a source whose hidden layers are dense, shared and of sign units, "
            "with at most 4 in the last. For any other, use `frozen` with many labels"
        )
    return network


class BestHead(TargetSpec):
    """Measures `best_head_risk`, the mean error of the best head on the source's sign features.

    It also gives the `training_error` of exact heads, and the difference of the two as `gap`.

    On a `sign_teacher` the risk is exact, and `best_head_risk_seen` covers only the source's
    families. After `c_erm` it then adds `excess`, how much worse the layer is than the best of all.
    On other factories, each truth task fits a head to its labels and scores it on its queries,
    which slightly overestimates the risk.
    """

    kind = "best_head"
    run = "transferbounds.pipeline.kinds.sign_networks.best_head:run"
    needs = (*BINARY, "network")
    gives = ("best_head_risk",)
    roles: ClassVar[tuple[Role, ...]] = ("source", "truth")

    labels: Grid[Count] = (200,)
    """The number of labels from which a truth task's best head is found. Only the largest is
    used."""

    def within(self, cell: Upstream) -> Self:
        _narrow_network(cell)
        if cell.factory and "concepts" in cell.factory.provides():
            # Risks are exact here. Dropping the unused settings lets studies share the job.
            unused = HeldOutTasks(validation=0, certificate=0, truth=0)
            return type(self)(tasks=unused)
        if not (self.tasks.truth and self.queries):
            raise ValueError("nothing could be scored. Raise queries and tasks.truth above 0")
        return self


class SourceSampleTarget(TargetSpec):
    """A target that reads the source tasks of a `sign_teacher`, and no model or held-out task."""

    roles: ClassVar[tuple[Role, ...]] = ("source",)
    uses_source = False
    needs = ("concepts",)


class WorstLayer(LayerSearch, SourceSampleTarget):
    """Measures `worst_gap`, the largest gap between any layer's best-head risk and training error.

    It is exact if every layer can be listed. Otherwise it comes from a search, and is a lower
    estimate.
    """

    kind = "worst_layer"
    run = "transferbounds.pipeline.kinds.sign_networks.worst_layer:run"
    gives = ("worst_layer",)
    separate_replicates = True

    units: NarrowWidth | None = None
    """The number of shared sign units. By default it is that of the source, or else that of the
    factory."""
    head_rule: Literal["erm", "half_sample"] | None = None
    """How heads are fitted, as in `c_erm`. By default it is the source's rule, or else `erm`."""

    def within(self, cell: Upstream) -> Self:
        _check_masses(cell.factory)
        units, rule = self.units or getattr(cell.factory, "units", 0), self.head_rule or "erm"
        if cell.source is not None:
            network = _narrow_network(cell)
            if len(network.hidden) > 1 or network.shared_layers == network.depth:
                raise ValueError("it searches one shared layer under separate heads. Use those")
            units, rule = network.hidden[0], getattr(cell.source, "head_rule", "erm")
            if self.units not in (None, units) or self.head_rule not in (None, rule):
                raise ValueError("units and head_rule must be those of the source. Remove them")
        if units > 4:
            raise ValueError("exact heads need at most 4 units. Set target.units")
        return self.model_copy(update={"units": units, "head_rule": rule})


class CountPatterns(SourceSampleTarget):
    """Counts how many different things a layer of sign units can do on the source sample.

    `log_encodings` is the logarithm of the number of different outputs of a layer.
    `log_predictions` is the same for the labels that the best heads then give. A growth function is
    the largest such count over all samples, so both are lower estimates of one.
    """

    kind = "count_patterns"
    run = "transferbounds.pipeline.kinds.sign_networks.count_patterns:run"
    gives = ("pattern_counts",)

    units: NarrowWidth = 1
    """The number of shared sign units."""

    def within(self, cell: Upstream) -> Self:
        assert isinstance(cell.factory, SignTeacher)
        points, inputs = cell.factory.tasks * cell.factory.samples, cell.factory.inputs
        splits = 2 * sum(comb(min(points, 64) - 1, i) for i in range(inputs + 1))
        if points > 64 or splits > 10_000 or splits**self.units > _MOST_LAYERS:
            raise ValueError(
                f"it lists at most 10,000 units and {_MOST_LAYERS:,} layers, on 64 samples in all. "
                "Lower factory.tasks, factory.samples, factory.inputs or target.units"
            )
        return self


class Shattering(SourceSampleTarget):
    """Measures `shattered`, the size of a set of source samples that heads can label in every way.

    The heads sit on the factory's root layer. For a linear head, no larger set of these samples is
    shattered. For a deeper head, one may be.
    """

    kind = "shattering"
    run = "transferbounds.pipeline.kinds.sign_networks.shattering:run"
    gives = ("shattered",)

    head_units: Annotated[Natural, Field(le=1024)] = 0
    """The number of hidden sign units in the head. With 0, the head is linear."""
