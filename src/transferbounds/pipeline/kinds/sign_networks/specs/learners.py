"""Small sign networks, on which the quantities in the VC bounds can be computed exactly."""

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

_MOST_LABELS = 4_000_000
_MOST_MASSES = 50_000_000
_MOST_LAYERS = 20_000_000

HeadRule = Literal["erm", "half_sample", "pooled"]
NarrowWidth = Annotated[Count, Field(le=4)]


class SignTeacher(FactorySpec):
    """Finitely many concepts on finitely many Gaussian points, so that every risk is exact.

    A concept is a layer of sign units with a random head. Its layer is a perturbed copy of its
    family's, which is a perturbed copy of one root. A task draws a family and then a concept.
    """

    kind = "sign_teacher"
    run = "transferbounds.pipeline.kinds.sign_networks.sign_teacher:run"
    gives = (*BINARY, "pool", "concepts")
    source_only = ("tasks", "samples", "source_families")

    inputs: Annotated[Count, Field(le=1000)] = 8
    """Features of a point."""
    units: Annotated[Count, Field(le=1000)] = 2
    """Sign units of a concept."""
    points: Annotated[Count, Field(ge=2)] = 256
    """Points, which samples draw uniformly with replacement."""
    concepts: Count = 128
    """Concepts in each family."""
    spread: NonNegative = 0
    """About how far a concept's unit is from its family's, whose length is 1."""
    families: Count = 1
    """Families of concepts."""
    family_spread: NonNegative = 0
    """The same for a family's distance from the root."""
    source_families: Count | None = None
    """Source tasks come from only this many families, redrawn in each replicate."""
    one_head: bool = False
    """Give all concepts the same head."""
    flips: Annotated[Share, Field(lt=0.5)] = 0
    """The share of the points that a concept always mislabels."""
    noise: Annotated[Share, Field(lt=0.5)] = 0
    """The chance that a sample's label is flipped afresh."""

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
    restarts: Count = 8
    """Random starts of the search, which is used where the layers are too many to list."""
    steps: Count = 80
    """Steps from each start."""


def _check_masses(factory: FactorySpec | None) -> None:
    assert factory is not None
    pooled = "pool" in factory.provides()
    points = getattr(factory, "points", 1) if pooled else factory.tasks * factory.samples
    if factory.tasks * points > _MOST_MASSES:
        raise ValueError(f"tasks × distinct points passes the limit of {_MOST_MASSES:,}. Use fewer")


class CErm(LayerSearch, SourceSpec):
    """C-ERM: the layer of sign units whose exact 0-1 heads have the least training error.

    The minimum is exact if a `sign_teacher` has few enough points for every layer to be listed,
    and is otherwise searched for; the fact `exact` says which. Stores what `joint_erm` does.
    """

    kind = "c_erm"
    run = "transferbounds.pipeline.kinds.sign_networks.c_erm:run"
    needs = BINARY
    gives = ("network",)

    units: NarrowWidth = 2
    """Shared sign units, 4 at most."""
    head_rule: HeadRule = "erm"
    """`erm`: each task's best head. `half_sample`: the best on the first half of its samples, with
    ties broken by the rest. `pooled`: one best head for all tasks, so that everything is shared."""

    @property
    def network(self) -> Network:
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
    """The source's network, if its heads are few enough to list."""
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
    """Measures `best_head_risk`, the `training_error` of exact heads, and their difference `gap`.

    On a `sign_teacher` the risk is exact, and `best_head_risk_seen` keeps to the source's families.
    After `c_erm` it adds `excess`, over the best layer of all. On other factories each truth task
    fits a head to its labels, and scores it on its queries, which overestimates slightly.
    """

    kind = "best_head"
    run = "transferbounds.pipeline.kinds.sign_networks.best_head:run"
    needs = (*BINARY, "network")
    gives = ("best_head_risk",)
    roles: ClassVar[tuple[Role, ...]] = ("source", "truth")

    labels: Grid[Count] = (200,)
    """Labels that find a truth task's best head; the largest count is used."""

    def within(self, cell: Upstream) -> Self:
        _narrow_network(cell)
        if cell.factory and "concepts" in cell.factory.provides():
            unused = HeldOutTasks(validation=0, certificate=0, truth=0)
            return type(self)(tasks=unused)
        if not (self.tasks.truth and self.queries):
            raise ValueError("nothing could be scored. Raise queries and tasks.truth above 0")
        return self


class SourceSampleTarget(TargetSpec):
    """Reads the source tasks, and no model or held-out task."""

    roles: ClassVar[tuple[Role, ...]] = ("source",)
    uses_source = False
    needs = ("concepts",)


class WorstLayer(LayerSearch, SourceSampleTarget):
    """Measures `worst_gap`: the supremum over layers of |best-head risk − training error|.

    It is exact where every layer can be listed, and otherwise a lower estimate.
    """

    kind = "worst_layer"
    run = "transferbounds.pipeline.kinds.sign_networks.worst_layer:run"
    gives = ("worst_layer",)

    units: NarrowWidth | None = None
    """Shared sign units. By default those of the source, or else of the factory."""
    head_rule: Literal["erm", "half_sample"] | None = None
    """As for `c_erm`. By default that of the source, or else `erm`."""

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
    """Counts, over every layer of sign units, what it can do on the source sample.

    `log_encodings` counts the layer's outputs, and `log_predictions` the labels that ERM heads then
    give. A growth function is the largest count over all samples, so these are lower estimates.
    """

    kind = "count_patterns"
    run = "transferbounds.pipeline.kinds.sign_networks.count_patterns:run"
    gives = ("pattern_counts",)

    units: NarrowWidth = 1
    """Shared sign units."""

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
    """Measures `shattered`: how many source samples the heads on the factory's root layer shatter.

    For a linear head no set of these samples is larger. For a deeper one, a larger set may exist.
    """

    kind = "shattering"
    run = "transferbounds.pipeline.kinds.sign_networks.shattering:run"
    gives = ("shattered",)

    head_units: Annotated[Natural, Field(le=1024)] = 0
    """Hidden sign units in the head; 0 makes it linear."""
