"""The settings of the sources and targets for families with exact risks."""

from typing import ClassVar, Literal, Self

from transferbounds.core.specs import (
    Grid,
    Natural,
    NonNegative,
    Role,
    SourceSpec,
    TargetSpec,
    Upstream,
)


class ClassErm(SourceSpec):
    """Keeps the first bias whose best concepts make the fewest mistakes on the source tasks.

    Galanti et al. call this C-ERM. On the families of their Lemma 3 and Theorem 6, it is the
    procedure of the proofs.
    """

    kind = "class_erm"
    run = "transferbounds.pipeline.kinds.finite_families.sources:keep_best_bias"
    needs = ("finite family",)
    gives = ("narrowing", "one bias")


class TiedBiases(SourceSpec):
    """Keeps all biases that tie for the fewest mistakes.

    Without noise, the target's concept is in them.
    """

    kind = "tied_biases"
    run = "transferbounds.pipeline.kinds.finite_families.sources:keep_tied_biases"
    needs = ("finite family",)
    gives = ("narrowing",)


class PositiveSpan(SourceSpec):
    """Keeps the disks within the span of the sources' positive points (Galanti et al.'s Lemma 4).

    That span is a plane, a line, or just the origin.
    """

    kind = "positive_span"
    run = "transferbounds.pipeline.kinds.finite_families.sources:keep_positive_span"
    needs = ("disks",)
    gives = ("narrowing",)


class OtherMember(SourceSpec):
    """Finds out whether the sources are a wave or its partner, and keeps the other member.

    This is the narrowing of Galanti et al.'s Lemma 2.
    """

    kind = "other_member"
    run = "transferbounds.pipeline.kinds.finite_families.sources:keep_other_member"
    needs = ("sines", "distinct target")
    gives = ("narrowing",)


class ExactTarget(TargetSpec):
    """A target whose risks are computed exactly, so that it needs no queries."""

    roles: ClassVar[tuple[Role, ...]] = ("truth",)

    queries: Natural = 0
    """No queries are needed, since risks are exact."""

    def within(self, cell: Upstream) -> Self:
        if "truth" in self.roles and not self.tasks.truth:
            raise ValueError("It measures on truth tasks. Set `tasks: {truth: N}` above 0")
        return self


class Erm(ExactTarget):
    """Picks a concept with the fewest training mistakes from the whole class, with no source.

    It measures `risk` and `excess_risk`. It also gives the `vc_dimension` of the class, unless that
    search would pass the limit of `counts`.
    """

    kind = "erm"
    run = "transferbounds.pipeline.kinds.finite_families.learners:erm"
    needs: ClassVar[tuple[str, ...]] = ("exact risks",)
    gives = ("excess risk",)
    uses_source = False

    ties: Literal["first", "worst"] = "first"
    """Which concept to pick if several fit equally well. `first` takes the first in lexical order,
    where −1 comes before +1. `worst` takes the one of highest risk, which a guarantee for any ERM
    must cover."""


class TErm(Erm):
    """Picks a concept with the fewest training mistakes from the class that the source kept.

    This is T-ERM, Galanti et al.'s Algorithm 1. It measures what `erm` does, and `narrowing_loss`,
    the excess risk of the best concept that was kept.
    """

    kind = "t_erm"
    needs = ("exact risks", "narrowing")
    uses_source = True


class GuessedSources(ExactTarget):
    """Learns without reading any source label, by running `class_erm` on every possible labelling.

    Within each bias that results, it fits a concept to the first half of the target's labels. The
    other half then chooses among those. This is the reduction behind Galanti et al.'s Theorem 3.
    The sources may have at most 20 samples in all.
    """

    kind = "guessed_sources"
    run = "transferbounds.pipeline.kinds.finite_families.learners:guessed_sources"
    roles = ("source", "truth")
    needs = ("finite family",)
    gives = ("excess risk",)
    uses_source = False

    def within(self, cell: Upstream) -> Self:
        assert cell.factory is not None
        guessed = cell.factory.tasks * cell.factory.samples
        if guessed > 20:
            raise ValueError(
                f"It tries 2^{guessed} labellings, and the limit is 2^20. Keep factory.tasks × "
                "factory.samples at 20 or less"
            )
        return super().within(cell)


class PairCases(ExactTarget):
    """The learner in the proof of Galanti et al.'s Lemma 2, followed case by case as printed.

    It works on waves that are paired with lines. Two different samples of one source task tell a
    wave from a line, and samples that fit none of the cases count as a wave's. If there are no two
    different samples, it predicts the target's first label everywhere.
    """

    kind = "pair_cases"
    run = "transferbounds.pipeline.kinds.finite_families.pair_cases:run"
    roles = ("source", "truth")
    needs = ("sines", "distinct target")
    gives = ("excess risk",)
    uses_source = False

    negative: Literal[-1, 0] = 0
    """The lower value of a wave. The paper's definition of the sign gives −1, but its proof assumes
    0."""

    def within(self, cell: Upstream) -> Self:
        family = getattr(cell.factory, "family", None)
        if getattr(family, "partner", "line") != "line":
            raise ValueError("Its cases are for lines. Remove the family's `partner`")
        return super().within(cell)


class OnSources(ExactTarget):
    """A target that measures the source tasks themselves, and draws no new task."""

    roles = ("source",)
    uses_source = False
    # The factory must give one of these capabilities.
    families: ClassVar[tuple[str, ...]] = ("finite family",)

    def within(self, cell: Upstream) -> Self:
        if cell.factory is None or cell.factory.provides().isdisjoint(self.families):
            raise ValueError(f"It needs {' or '.join(map(repr, self.families))}. Change the family")
        return self


class TransferRisk(OnSources):
    """Measures the exact `transfer_risk` of the bias that the source chose.

    That is the mean risk of the bias's best concept on a new task. `excess_transfer_risk` is how
    far it lies above that of the best bias.
    """

    kind = "transfer_risk"
    run = "transferbounds.pipeline.kinds.finite_families.gaps:transfer_risk"
    needs = ("one bias", "random concepts")
    uses_source = True


class SourceExcess(OnSources):
    """Measures both sides of Galanti et al.'s Lemma 9.

    `source_excess` is the chosen bias's excess risk on the source tasks. `worst_sample_gap` is the
    largest gap between any concept's true and training error on any of those tasks.
    """

    kind = "source_excess"
    run = "transferbounds.pipeline.kinds.finite_families.gaps:source_excess"
    needs = ("one bias",)
    gives = ("source excess",)
    uses_source = True


class WorstGap(OnSources):
    """Measures `worst_gap`, the largest gap between any concept's true and training error.

    It uses the first source task. On a finite family it also gives the `training_error` and the
    `risk` of the concept with the fewest mistakes.
    """

    kind = "worst_gap"
    run = "transferbounds.pipeline.kinds.finite_families.gaps:worst_gap"
    gives = ("worst gap",)
    families = ("finite family", "sparse sets")


class WorstTransferGap(OnSources):
    """Measures `worst_gap`, the largest gap between any bias's transfer risk and training error.

    On a finite family it also gives the `training_error` and the `transfer_risk` of the bias with
    the fewest mistakes.
    """

    kind = "worst_transfer_gap"
    run = "transferbounds.pipeline.kinds.finite_families.gaps:worst_transfer_gap"
    needs = ("random concepts",)
    gives = ("worst transfer gap",)
    families = ("finite family", "sparse sets")


class GibbsConcepts(OnSources):
    """Measures the exact risk of a Gibbs posterior over the concepts, on the first source task.

    The prior is uniform, and the posterior favours concepts with few mistakes.
    """

    kind = "gibbs_concepts"
    run = "transferbounds.pipeline.kinds.finite_families.gaps:gibbs_concepts"
    gives = ("gibbs concepts",)

    sharpness: NonNegative = 0.5
    """Each mistake multiplies a concept's weight by exp(−sharpness)."""


class Compatibility(OnSources):
    """Measures each bias's compatibility error: how badly it can miss a concept of the subject.

    `err_p` is that error under one task's input distribution, and `err_o` is the error on the
    task's sample. `compatibility` is the mean of `err_p` over all tasks, and
    `empirical_compatibility` is the mean of `err_o` over the source tasks. It also measures both
    means for a Gibbs posterior over biases.

    On sparse sets the subject is chosen after the sample is drawn, which is the counter-example to
    Galanti et al.'s Theorem 5.
    """

    kind = "compatibility"
    run = "transferbounds.pipeline.kinds.finite_families.compatibility:compatibility"
    gives = ("compatibility",)
    families = ("finite family", "disks", "sparse sets")
    extra_columns = ("bias",)

    sharpness: NonNegative = 10.0
    """The posterior weight of a bias is proportional to exp(−sharpness ·
    `empirical_compatibility`)."""
    listed: Natural = 1
    """The number of source tasks for which `err_p` and `err_o` are listed."""


class MutualErrors(OnSources):
    """Measures the exact left sides of Galanti et al.'s Equations 9 to 11.

    On the first source task, it compares the true disagreement of two concepts with that on the
    sample. `pair_gap` is the largest gap between a concept of one bias and a concept of the
    subject, and `pair_excess` is the largest for any two concepts. It also measures the
    compatibility error of a Gibbs posterior over biases, averaged over all tasks and over the
    source tasks' distributions.

    On sparse sets the bias is the whole class, the subject is the zero function, and only
    `pair_gap` is measured.
    """

    kind = "mutual_errors"
    run = "transferbounds.pipeline.kinds.finite_families.compatibility:mutual_errors"
    gives = ("mutual errors",)
    families = ("finite family", "sparse sets")

    sharpness: NonNegative = 10.0
    """The posterior weight of a bias is proportional to exp(−sharpness · its mean compatibility
    error under the source tasks' distributions)."""


Counted = Literal["vc_dimension", "growth", "transfer_growth", "adversary_growth", "w_candidate"]


class Counts(OnSources):
    """Counts exact dimensions and growth functions of a finite family, at the factory's k and m.

    `growth` is the most labellings that the class gives to m points. `transfer_growth` and
    `adversary_growth` are the counts in Galanti et al.'s Theorems 7 and 4. They assume that ERM
    returns the first best concept in lexical order. `w_candidate` is the least n ≥ 1 for which k
    labelled source sets of m distinct points always rule out some labelling of any n target points.

    The search for the growth function at m reads C(points, m) × concepts × m labels, unless a
    greedy choice of points already shows every possible labelling. The VC dimension is searched one
    size at a time, and each size must be within the limit. Past the limit, bounds use the number of
    concepts or biases in place of a growth function. That keeps them valid, and Theorem 7's rows
    then have `exact_growth` false.
    """

    kind = "counts"
    run = "transferbounds.pipeline.kinds.finite_families.counts:run"

    of: Grid[Counted] = ("vc_dimension",)
    """What to count. A search of more than 10^8 steps is refused."""

    def provides(self) -> set[str]:
        return set(self.of)
