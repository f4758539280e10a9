"""The settings of factories with one target task, and a source whose inputs and labels may differ.

Within a replicate, every held-out "task" is a fresh sample of that one target.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from transferbounds.core.specs import Count, FactorySpec, NonNegative, Number, Settings, Share


class DomainShift(FactorySpec):
    """What the factories share whose source can be moved away from the target."""

    source_only = ("tasks", "samples", "match", "source_labels")

    tasks: Count = 1
    """The number of source tasks, k."""
    samples: Count = 500
    """The number of samples of each source task, n_s."""
    match: Share = 1
    """How much of the structure of the target's inputs the source shares, from none at 0 to all at
    1."""
    source_labels: Literal["same", "flipped", "shuffled", "unrelated", "none"] = "same"
    """How the source is labelled: by the target's rule (`same`), by its opposite (`flipped`), by
    its labels in a random order (`shuffled`), by another rule for each source task (`unrelated`),
    or not at all (`none`). The source's inputs are the same in every case."""

    def provides(self) -> set[str]:
        capabilities = {"features", "binary", "equal_sizes", "one_target", "independent_samples"}
        return capabilities if self.source_labels == "none" else capabilities | {"source_labels"}


class SparseFeatures(DomainShift):
    """A target whose inputs are sparse sums of hidden directions, called atoms, plus noise.

    The label is the sign of a linear function of the atoms' coefficients. The source's atoms are
    turned out of the span of the target's, and `match` is the squared cosine of that angle. Without
    noise, an input has a mean squared norm of ½.
    """

    kind = "sparse_features"
    run = "transferbounds.pipeline.kinds.tasks.domain_shift:sparse_features"

    inputs: Count = 32
    """The number of features of a sample."""
    atoms: Count = 8
    """The number of hidden atoms. They are orthonormal."""
    active: Count = 2
    """The number of atoms that each sample is made of."""
    noise: NonNegative = 0.12
    """The standard deviation of the noise in each feature."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if 2 * self.atoms > self.inputs or self.active > self.atoms:
            raise ValueError(
                "Choose active ≤ atoms ≤ inputs / 2, so that source atoms can turn away"
            )
        return self

    def width(self) -> int:
        return self.inputs


class ScrambledDigits(DomainShift):
    """A target that labels half of the classes of scikit-learn's digits +1, and the others −1.

    The source has other images of digits, in which a share 1 − `match` of the pixels have changed
    places. Samples are drawn with replacement. All images are centred, and scaled so that the
    source's have a mean squared norm of 1.
    """

    kind = "scrambled_digits"
    run = "transferbounds.pipeline.kinds.tasks.domain_shift:scrambled_digits"

    classes: Annotated[Count, Field(ge=2, le=10, multiple_of=2)] = 10
    """How many classes the target has. Each replicate draws which ones they are."""
    components: Annotated[Count, Field(le=64)] | None = None
    """If given, the features are this many principal components of the unscrambled source images,
    in place of the pixels."""

    def width(self) -> int:
        return 64


class Point(Settings):
    """One labelled example."""

    x: Annotated[tuple[Number, ...], Field(min_length=1)]
    """The features of the example."""
    y: Literal[-1, 1] = 1
    """The label of the example."""


Points = Annotated[tuple[Point, ...], Field(min_length=1)]


class FixedPoints(FactorySpec):
    """Samples that the study lists point by point, for counter-examples.

    The target's domain consists of its listed points, each with either label.
    """

    kind = "fixed_points"
    run = "transferbounds.pipeline.kinds.tasks.domain_shift:fixed_points"
    gives = ("features", "binary", "equal_sizes", "one_target", "source_labels")

    tasks: Count = 1
    """The number of source tasks, k."""
    source: Points
    """The points that the source's sample repeats in turn."""
    target: Points
    """The points that the target's sample repeats in turn."""
    once: tuple[Point, ...] = ()
    """Points that appear once each, at the start of the target's sample."""

    @model_validator(mode="after")
    def _one_width(self) -> Self:
        if len({len(point.x) for point in (*self.source, *self.target, *self.once)}) > 1:
            raise ValueError("Give every point's x the same length")
        return self

    def width(self) -> int:
        return len(self.source[0].x)
