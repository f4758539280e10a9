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
    """How many input distributions the seed draws. Each task takes one, so a mean over tasks is a
    finite sum."""
    concentration: Positive | None = 1.0
    """Dirichlet weight of an average point. Larger is nearer the mean; null is the mean alone."""
    first_mass: Probability | None = None
    """Mean probability of the first point; null gives it an equal share."""
    subject: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    """The name of the bias K; null draws one in each replicate."""


class Boolean(FiniteFamily):
    """Lemma 3: every Boolean function, in two biases by its value at (0, ..., 0): `0` and `1`."""

    kind: Literal["boolean"]
    variables: Annotated[Count, Field(le=4)] = 3
    """Boolean variables, n."""


class Cube(FiniteFamily):
    """Every function on some points; a bias fixes the labels of the first few.

    Those labels, read as a binary number, are its name.
    """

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
    """The two constant functions, in the bias `constants`: one label tells them apart."""

    kind: Literal["constants"]
    points: Annotated[Count, Field(le=12)] = 4
    """The size of the domain."""
    lone: bool = False
    """Add every other function as a numbered bias, which no adversary can take as subject."""


class Juntas(FiniteFamily):
    """A bias picks a few Boolean variables, holds every function of them, and is named as `0+3`."""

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
    """Theorem 6: bias n, from `0`, labels the n points of strip n freely, and all others -1."""

    kind: Literal["strips"]
    count: Annotated[Count, Field(le=12)] = 6
    """The last strip, which is also the VC dimension."""


class TabulatedFamily(FiniteFamily):
    """Your own family: a column `bias`, and a column of labels for each point.

    List a concept again for each bias that holds it; a column `concept` may name the rows. Labels
    are 0 and 1, −1 and 1, or true and false. Any finite family has at most 2²¹ (rows × points).

    ```csv
    bias,concept,a,b,c
    rising,none,0,0,0
    rising,last,0,0,1
    falling,none,0,0,0
    falling,first,1,0,0
    ```
    """

    kind: Literal["table"]
    path: DataFile
    """A CSV, TSV, Parquet or xlsx file with a row for each member of each bias."""


class DiskFamily(Settings):
    """Example 1: disks about the origin of R³; a bias is a plane.

    Coordinates are integers in steps of 2⁻³² and planes have integer normals, so whether a point
    lies on a plane is decided exactly. Risks are those of the continuous distribution.
    """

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
    """Lemma 2, with half the squared error: a bias holds the wave sign(sin(hx)) and one partner."""

    kind: Literal["sines"]
    points: Annotated[Count, Field(le=48)] = 16
    """Inputs besides the origin. The waves shatter them."""
    partner: Literal["line", "constant"] = "line"
    """The paper's hx, or a bounded constant that encodes h."""
    origin_mass: Annotated[Share, Field(lt=1)] = 0.0
    """The probability of x = 0, where all waves agree, and all lines."""


class NamedAdversary(Settings):
    """`benign` takes a random target, and sources from all other concepts.

    `pathological` (section 4.2) takes the target that other biases fit worst, and the sources that
    they fit best.
    """

    kind: Literal["benign", "pathological"]


class WorstTarget(Settings):
    """Tries every pair of a source and a target concept, and takes the most misleading.

    A pair scores the error on the target of the biases that would survive the source's labels.
    """

    kind: Literal["worst_target"]
    evidence: Count = 20
    """The source labels that it expects the learner to see."""


class AdversaryFile(Settings):
    """Your own adversary. It sees no sample, and a target among its sources is refused.

    ```python
    def choose(distances, rng):
        # distances[c, b] is the least error of bias b on concept c of the subject.
        order = distances.mean(axis=1).argsort()
        return order[-1], order[:-1][:3]  # the target, and the concepts that sources come from
    ```

    Editing the file reruns the study; editing a module that it imports does not.
    """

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
    run = "transferbounds.pipeline.kinds.finite_families.adversary:run"
    gives = ("exact risks", "distinct target")

    adversary: AnyAdversary = NamedAdversary(kind="benign")
    """`benign`, `pathological`, `worst_target` or `file`, with its settings."""


class RandomConcepts(FamilyFactory):
    """A randomized factory (Definition 4): every task draws its concept from one subject."""

    kind = "random_concepts"
    run = "transferbounds.pipeline.kinds.finite_families.random_concepts:run"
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
    run = "transferbounds.pipeline.kinds.finite_families.sparse_sets:run"
    gives = ("sparse sets", "random concepts")

    points: Annotated[Count, Field(le=10**15)] = 10**9
    """The size of the domain."""
    size: Annotated[Count, Field(le=5000)] = 1000
    """The most points in a set, which is the VC dimension."""
    point_masses: bool = False
    """Whether a task sits on one random point, or is uniform on all."""

    def width(self) -> int:
        return 1
