"""Factories over hypothesis families with exact risks, and the families that they take."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from transferbounds.core.specs import (
    Count,
    DataFile,
    FactorySpec,
    Grid,
    Natural,
    NonNegative,
    Positive,
    Probability,
    Settings,
    Share,
)


def _named(value: object) -> object:
    return {"kind": value} if isinstance(value, str) else value


class FiniteFamily(Settings):
    """What every finite family takes. The seed draws the list of input distributions."""

    distributions: Annotated[Count, Field(le=256)] = 8
    """How many input distributions there are; each task draws one."""
    concentration: Positive | None = 1.0
    """Dirichlet weight of an average point. Larger is nearer the mean; null is the mean alone."""
    first_mass: Probability | None = None
    """Mean probability of the first point; null gives it an equal share."""
    subject: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    """The name of the bias K; null draws one in each replicate."""


class Boolean(FiniteFamily):
    """Lemma 3: every Boolean function, in two biases by its value at (0, ..., 0)."""

    kind: Literal["boolean"]
    variables: Annotated[Count, Field(le=4)] = 3
    """Boolean variables, n."""


class Cube(FiniteFamily):
    """Every function on some points; a bias fixes the labels of the first few."""

    kind: Literal["cube"]
    shared: Natural = 4
    """Points whose labels a bias fixes."""
    free: Natural = 4
    """Points that every bias labels freely."""

    @model_validator(mode="after")
    def _small(self) -> Self:
        if not 1 <= self.shared + self.free <= 16:
            raise ValueError("A cube has from 1 to 16 points. Change `shared` or `free`")
        return self


class ConstantFamily(FiniteFamily):
    """The two constant functions, in one bias: one label tells them apart."""

    kind: Literal["constants"]
    points: Annotated[Count, Field(le=12)] = 4
    """The size of the domain."""
    lone: bool = False
    """Add every other function as a bias of its own, which no adversary can take as subject."""


class Juntas(FiniteFamily):
    """A bias picks a few Boolean variables, and holds every function of them."""

    kind: Literal["juntas"]
    variables: Annotated[Count, Field(le=8)] = 5
    """Boolean variables."""
    relevant: Annotated[Count, Field(le=3)] = 2
    """How many of them a bias picks."""

    @model_validator(mode="after")
    def _enough(self) -> Self:
        if self.relevant > self.variables:
            raise ValueError("`relevant` is more than `variables`. Lower it")
        return self


class Strips(FiniteFamily):
    """Theorem 6: bias n labels the n points of strip n freely, and all others -1."""

    kind: Literal["strips"]
    count: Annotated[Count, Field(le=12)] = 6
    """The last strip, which is also the VC dimension."""


class TabulatedFamily(FiniteFamily):
    """Your own family: a column `bias`, and a column of labels for each point."""

    kind: Literal["table"]
    path: DataFile
    """A CSV, TSV, Parquet or xlsx file with a row for each member of each bias."""


class DiskFamily(Settings):
    """Example 1: disks about the origin of R³; a bias is a plane."""

    kind: Literal["disks"]
    plane_mass: Share = 0.8
    """The share of inputs that lie on the planes; 0 is the example as printed."""
    planes: Annotated[Count, Field(le=256)] = 4
    """How many planes share that mass. The subject is one of them."""
    radii: Grid[NonNegative] = (1.0, 2.0, 3.0, 4.0, 6.0)
    """The disks that a factory chooses from."""
    hole: Annotated[NonNegative, Field(le=1000)] = 0.0
    """No input on a plane is nearer the origin than this; 1 in section 4.2."""


class SineFamily(Settings):
    """Lemma 2, regression: a bias holds the wave sign(sin(hx)) and one partner."""

    kind: Literal["sines"]
    points: Annotated[Count, Field(le=48)] = 16
    """Inputs besides the origin. The waves shatter them."""
    partner: Literal["line", "constant"] = "line"
    """The paper's hx, or a bounded constant that encodes h."""
    origin_mass: Annotated[Share, Field(lt=1)] = 0.0
    """The probability of x = 0, where all waves agree, and all lines."""


class NamedAdversary(Settings):
    """`benign` chooses at random. `pathological` shows the least telling sources (section 4.2)."""

    kind: Literal["benign", "pathological"]


class WorstTarget(Settings):
    """Tries every pair of a source and a target concept, and takes the most misleading."""

    kind: Literal["worst_target"]
    evidence: Count = 20
    """The source labels that it expects the learner to see."""


class AdversaryFile(Settings):
    """Your own adversary."""

    kind: Literal["file"]
    path: DataFile
    """A Python file that defines `choose(distances, rng)`."""


AnyFamily = Annotated[
    Boolean | Cube | ConstantFamily | Juntas | Strips | TabulatedFamily | DiskFamily | SineFamily,
    Field(discriminator="kind"),
    BeforeValidator(_named),
]
AnyAdversary = Annotated[
    NamedAdversary | WorstTarget | AdversaryFile,
    Field(discriminator="kind"),
    BeforeValidator(_named),
]


class FamilyFactory(FactorySpec):
    family: AnyFamily
    """The class and its biases: a `kind`, such as `juntas` or `disks`, with its settings."""

    def provides(self) -> set[str]:
        finite = isinstance(self.family, FiniteFamily)
        return {*self.gives, "finite family" if finite else self.family.kind}

    def width(self) -> int:
        return 3


class AdversaryFactory(FamilyFactory):
    """A K-factory (Definition 3): random input distributions, concepts chosen by an adversary.

    All new tasks of a replicate have one target concept, which no source task has.
    """

    kind = "adversary"
    run = "transferbounds.kinds.finite_families.adversary:run"
    gives = ("exact risks", "distinct target")

    adversary: AnyAdversary = NamedAdversary(kind="benign")
    """`benign`, `pathological`, `worst_target` or `file`, with its settings."""


class RandomConcepts(FamilyFactory):
    """A randomized factory (Definition 4): every task draws its concept from one subject."""

    kind = "random_concepts"
    run = "transferbounds.kinds.finite_families.random_concepts:run"
    gives = ("exact risks", "random concepts")

    noise: Annotated[NonNegative, Field(lt=0.5)] = 0.0
    """The probability that a label is flipped. For finite families only."""

    @model_validator(mode="after")
    def _finite(self) -> Self:
        if self.noise and not isinstance(self.family, FiniteFamily):
            raise ValueError(f"The {self.family.kind} family has no noise. Remove `noise`")
        return self


class SparseSetsFactory(FactorySpec):
    """Every label is -1, and the class is the indicators of small sets among many points."""

    kind = "sparse_sets"
    run = "transferbounds.kinds.finite_families.sparse_sets:run"
    gives = ("sparse sets", "random concepts")

    points: Annotated[Count, Field(le=10**15)] = 10**9
    """The size of the domain."""
    size: Annotated[Count, Field(le=5000)] = 1000
    """The most points in a set, which is the VC dimension."""
    point_masses: bool = False
    """Whether a task sits on one random point, or is uniform on all."""

    def width(self) -> int:
        return 1
