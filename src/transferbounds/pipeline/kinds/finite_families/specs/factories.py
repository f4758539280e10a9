"""The settings of the factories with exact risks, and of the families and adversaries they take."""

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


def _name_as_kind(value: object) -> object:
    """Lets a bare name, such as `family: juntas`, stand for `{kind: juntas}`."""
    return {"kind": value} if isinstance(value, str) else value


class FiniteFamily(Settings):
    """The settings that every finite family takes.

    A family is a class of labelling rules, called concepts, which is divided into subsets, called
    biases.
    """

    distributions: Annotated[Count, Field(le=256)] = 8
    """How many input distributions the seed draws. Each task takes one of them, so a mean over all
    tasks is a finite sum."""
    concentration: Positive | None = 1.0
    """How alike the input distributions are, as the mean Dirichlet parameter of a point. A larger
    value keeps them nearer to their mean, and null uses the mean alone."""
    first_mass: Probability | None = None
    """The mean probability of the first point. With null, it has the same share as the others."""
    subject: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    """The name of the subject, the bias from which all tasks take their concepts. With null, each
    replicate draws one."""


class Boolean(FiniteFamily):
    """Every Boolean function of a few variables (Galanti et al.'s Lemma 3).

    There are two biases, named `0` and `1` after their functions' value at the input (0, ..., 0).
    """

    kind: Literal["boolean"]
    variables: Annotated[Count, Field(le=4)] = 3
    """The number of Boolean variables."""


class Cube(FiniteFamily):
    """Every function on a few points. Each bias fixes the labels of the first points.

    Those labels, read as a binary number, are the name of the bias.
    """

    kind: Literal["cube"]
    shared: Natural = 4
    """The number of points whose labels a bias fixes."""
    free: Natural = 4
    """The number of points that every bias can label in any way."""

    @model_validator(mode="after")
    def _small(self) -> Self:
        if not 1 <= self.shared + self.free <= 16:
            raise ValueError("A cube has from 1 to 16 points. Change `shared` or `free`")
        return self


class ConstantFamily(FiniteFamily):
    """The two constant functions, which one label tells apart. They form the bias `constants`."""

    kind: Literal["constants"]
    points: Annotated[Count, Field(le=12)] = 4
    """The number of points in the domain."""
    lone: bool = False
    """Whether to add every other function as a numbered bias of its own. An adversary cannot use
    those, since it needs two concepts."""


class Juntas(FiniteFamily):
    """Functions of a few Boolean variables among several.

    Each bias picks some variables and holds every function of them. Its name lists them, as in
    `0+3`.
    """

    kind: Literal["juntas"]
    variables: Annotated[Count, Field(le=8)] = 5
    """The number of Boolean variables."""
    relevant: Annotated[Count, Field(le=3)] = 2
    """How many of them a bias picks."""

    @model_validator(mode="after")
    def _enough(self) -> Self:
        if self.relevant > self.variables:
            raise ValueError("`relevant` is more than `variables`. Lower it")
        return self


class Strips(FiniteFamily):
    """Biases of growing VC dimension, on disjoint strips of points (Galanti et al.'s Theorem 6).

    The bias named n, counting from `0`, labels the n points of strip n in every way, and all others
    −1.
    """

    kind: Literal["strips"]
    count: Annotated[Count, Field(le=12)] = 6
    """The size of the last strip, which is also the VC dimension of the class."""


class TabulatedFamily(FiniteFamily):
    """Your own family, from a table with a column `bias` and a column of labels for each point.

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
    """Flat disks about the origin of R³, where a bias is a plane (Galanti et al.'s Example 1).

    Coordinates are whole multiples of 2⁻³², and planes have integer normals, so whether a point
    lies on a plane is decided exactly. Risks are those of the continuous distribution.
    """

    kind: Literal["disks"]
    plane_mass: Share = 0.8
    """The share of the inputs that lie on the planes. The example as printed has 0, so all its
    labels are −1."""
    planes: Annotated[Count, Field(le=256)] = 4
    """How many planes share that mass. The subject is one of them."""
    radii: Grid[NonNegative] = (1.0, 2.0, 3.0, 4.0, 6.0)
    """The radii of the disks that a factory chooses from."""
    hole: Annotated[NonNegative, Field(le=1000)] = 0.0
    """No input on a plane is nearer to the origin than this. The paper's section 4.2 uses 1."""


class SineFamily(Settings):
    """A regression family, scored by half the squared error (Galanti et al.'s Lemma 2).

    Each bias has a frequency h. It holds the wave sign(sin(hx)), and one partner that reveals h.
    """

    kind: Literal["sines"]
    points: Annotated[Count, Field(le=48)] = 16
    """The number of inputs besides the origin. The waves label them in every possible way."""
    partner: Literal["line", "constant"] = "line"
    """The wave's partner: the paper's line hx, or a bounded constant that encodes h."""
    origin_mass: Annotated[Share, Field(lt=1)] = 0.0
    """The probability of the input 0. All waves have the same value there, and so have all
    lines."""


class NamedAdversary(Settings):
    """An adversary with no settings.

    `benign` picks the target's concept at random, and lets the sources have any other.
    `pathological`, from the paper's section 4.2, picks the target that other biases fit worst, and
    the sources that they fit best.
    """

    kind: Literal["benign", "pathological"]


class WorstTarget(Settings):
    """An adversary that picks the most misleading pair of a source and a target concept.

    A pair's score is the error on the target of those biases that would fit the source's labels.
    """

    kind: Literal["worst_target"]
    evidence: Count = 20
    """The number of source labels that it expects the learner to see."""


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
    BeforeValidator(_name_as_kind),
]
AnyAdversary = Annotated[
    NamedAdversary | WorstTarget | AdversaryFile,
    Field(discriminator="kind"),
    BeforeValidator(_name_as_kind),
]


class FamilyFactory(FactorySpec):
    """A factory whose tasks take their concepts from one bias of a family."""

    family: AnyFamily
    """The hypothesis class and its biases. Give a `kind`, such as `juntas` or `disks`, with its
    settings."""

    def provides(self) -> set[str]:
        finite = isinstance(self.family, FiniteFamily)
        return {*self.gives, "finite family" if finite else self.family.kind}

    def width(self) -> int:
        return 3


class AdversaryFactory(FamilyFactory):
    """Tasks with random input distributions, whose concepts an adversary picks from one bias.

    All new tasks of a replicate have the same concept, which no source task has. Galanti et al.
    call this a K-factory (Definition 3).
    """

    kind = "adversary"
    run = "transferbounds.pipeline.kinds.finite_families.factories:adversary"
    gives = ("exact risks", "distinct target")

    adversary: AnyAdversary = NamedAdversary(kind="benign")
    """Who picks the concepts: `benign`, `pathological`, `worst_target` or `file`, with its
    settings."""


class RandomConcepts(FamilyFactory):
    """Tasks that each draw a random concept from one bias (Galanti et al.'s Definition 4)."""

    kind = "random_concepts"
    run = "transferbounds.pipeline.kinds.finite_families.factories:random_concepts"
    gives = ("exact risks", "random concepts")

    noise: Annotated[NonNegative, Field(lt=0.5)] = 0.0
    """The probability that a label is flipped. Only finite families can have noise."""

    @model_validator(mode="after")
    def _finite(self) -> Self:
        if self.noise and not isinstance(self.family, FiniteFamily):
            raise ValueError(f"The {self.family.kind} family has no noise. Remove `noise`")
        return self


class SparseSetsFactory(FactorySpec):
    """Tasks for the counter-examples to Galanti et al.'s Theorems 1, 5 and 7.

    Every label is −1. The class consists of the concepts that label a small set of points +1.
    """

    kind = "sparse_sets"
    run = "transferbounds.pipeline.kinds.finite_families.factories:sparse_sets"
    gives = ("sparse sets", "random concepts")

    points: Annotated[Count, Field(le=10**15)] = 10**9
    """The number of points in the domain."""
    size: Annotated[Count, Field(le=5000)] = 1000
    """The most points in a set, which is the VC dimension."""
    point_masses: bool = False
    """Whether each task sits on one random point. Otherwise it is uniform on all points."""

    def width(self) -> int:
        return 1
