"""Factories of one target task, with a source whose features and labels may differ from it.

Every held-out "task" of a replicate is a fresh sample of that one target.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from transferbounds.core.specs import Count, FactorySpec, NonNegative, Number, Settings, Share


class DomainShift(FactorySpec):
    source_only = ("tasks", "samples", "match", "source_labels")

    tasks: Count = 1
    """Source tasks, k."""
    samples: Count = 500
    """Samples of each source task, n_s."""
    match: Share = 1
    """How much of the target's feature structure the source has: all at 1, and none at 0."""
    source_labels: Literal["same", "flipped", "shuffled", "unrelated", "none"] = "same"
    """The target's rule, its opposite, its labels in a random order, a rule of each source task's
    own, or no labels. The source's inputs are the same in every case."""

    def provides(self) -> set[str]:
        labelled = [] if self.source_labels == "none" else ["source_labels"]
        return {"features", "binary", "equal_sizes", "one_target", "independent_samples", *labelled}


class SparseFeatures(DomainShift):
    """Inputs are sparse sums of hidden atoms, plus noise; a label is the sign of a linear function
    of the hidden code. Source atoms are turned out of the target's span: `match` is the squared
    cosine. The noise-free input has a mean square norm of ½."""

    kind = "sparse_features"
    run = "transferbounds.pipeline.kinds.tasks.domain_shift:sparse_features"

    inputs: Count = 32
    """Features of a sample."""
    atoms: Count = 8
    """Hidden orthonormal atoms."""
    active: Count = 2
    """Atoms in each sample."""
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
    """scikit-learn's digits; the target labels half of its classes +1. Source images are other
    images, in which a share 1 − `match` of the pixels have swapped places. Pools are sampled with
    replacement, centred, and scaled to a mean square norm of 1 in the source."""

    kind = "scrambled_digits"
    run = "transferbounds.pipeline.kinds.tasks.domain_shift:scrambled_digits"

    classes: Annotated[Count, Field(ge=2, le=10, multiple_of=2)] = 10
    """How many classes the target has; each replicate draws which."""
    components: Annotated[Count, Field(le=64)] | None = None
    """In place of pixels, this many principal components of the unscrambled source pool."""

    def width(self) -> int:
        return 64


class Point(Settings):
    """One labelled example."""

    x: Annotated[tuple[Number, ...], Field(min_length=1)]
    """Its features."""
    y: Literal[-1, 1] = 1
    """Its label."""


Points = Annotated[tuple[Point, ...], Field(min_length=1)]


class FixedPoints(FactorySpec):
    """Samples written out by hand, for counter-examples. The target's domain is its listed points,
    each with either label."""

    kind = "fixed_points"
    run = "transferbounds.pipeline.kinds.tasks.domain_shift:fixed_points"
    gives = ("features", "binary", "equal_sizes", "one_target", "source_labels")

    tasks: Count = 1
    """Source tasks, k."""
    source: Points
    """The source sample repeats these in turn."""
    target: Points
    """The target sample repeats these in turn."""
    once: tuple[Point, ...] = ()
    """The target sample starts with one of each of these."""

    @model_validator(mode="after")
    def _one_width(self) -> Self:
        if len({len(point.x) for point in (*self.source, *self.target, *self.once)}) > 1:
            raise ValueError("Give every point's x the same length")
        return self

    def width(self) -> int:
        return len(self.source[0].x)
