"""Narrowing (Definition 6), and the learners and measurements of families with exact risks."""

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
    """C-ERM on a finite family: the first bias whose best concepts make the fewest mistakes.

    On the families of Lemma 3 and Theorem 6 it is the procedure of their proofs.
    """

    kind = "class_erm"
    run = "transferbounds.pipeline.kinds.finite_families.class_erm:run"
    needs = ("finite family",)
    gives = ("narrowing", "one bias")


class TiedBiases(SourceSpec):
    """The union of all biases that make the fewest mistakes. Without noise it keeps the target."""

    kind = "tied_biases"
    run = "transferbounds.pipeline.kinds.finite_families.tied_biases:run"
    needs = ("finite family",)
    gives = ("narrowing",)


class PositiveSpan(SourceSpec):
    """Lemma 4: the disks within the span of the positive points, a plane, a line or nothing."""

    kind = "positive_span"
    run = "transferbounds.pipeline.kinds.finite_families.positive_span:run"
    needs = ("disks",)
    gives = ("narrowing",)


class OtherMember(SourceSpec):
    """Lemma 2: tells which member of its pair the sources are, and keeps the other."""

    kind = "other_member"
    run = "transferbounds.pipeline.kinds.finite_families.other_member:run"
    needs = ("sines", "distinct target")
    gives = ("narrowing",)


class ExactTarget(TargetSpec):
    """Risks are computed, so no queries are drawn."""

    roles: ClassVar[tuple[Role, ...]] = ("truth",)

    queries: Natural = 0
    """Not needed: risks are exact."""

    def within(self, cell: Upstream) -> Self:
        if "truth" in self.roles and not self.tasks.truth:
            raise ValueError("It measures on truth tasks. Set `tasks: {truth: N}` above 0")
        return self


class Erm(ExactTarget):
    """ERM over the whole class, which ignores the sources.

    Measures `risk`, `excess_risk` and, unless its search is past the limit of `counts`, the
    `vc_dimension` of the class.
    """

    kind = "erm"
    run = "transferbounds.pipeline.kinds.finite_families.family_erm:run"
    needs: ClassVar[tuple[str, ...]] = ("exact risks",)
    gives = ("excess risk",)
    uses_source = False

    ties: Literal["first", "worst"] = "first"
    """Among equally good fits: the first, with fewest leading positives, or the riskiest, which
    is what a guarantee for any ERM must cover."""


class TErm(Erm):
    """T-ERM (Algorithm 1): ERM within the narrowed class.

    Measures what `erm` does, and `narrowing_loss`: the excess risk of the best concept kept.
    """

    kind = "t_erm"
    needs = ("exact risks", "narrowing")
    uses_source = True


class GuessedSources(ExactTarget):
    """A learner made from T-ERM, with no source label: it runs C-ERM on every labelling.

    Each result is fitted on the first half of the target's labels, and the rest choose one. The
    sources may have at most 20 labels in all.
    """

    kind = "guessed_sources"
    run = "transferbounds.pipeline.kinds.finite_families.guessed_sources:run"
    roles = ("source", "truth")
    needs = ("finite family",)
    gives = ("excess risk",)
    uses_source = False

    def within(self, cell: Upstream) -> Self:
        assert cell.factory is not None
        if (guessed := cell.factory.tasks * cell.factory.samples) > 20:
            raise ValueError(
                f"It tries 2^{guessed} labellings, and the limit is 2^20. Keep factory.tasks × "
                "factory.samples at 20 or less"
            )
        return super().within(cell)


class PairCases(ExactTarget):
    """The procedure in the proof of Lemma 2, case by case as printed, on waves paired with lines.

    Two different samples of one source tell a wave from a line. Samples that fit no case count as
    a wave's, and without two it answers the target's first label everywhere.
    """

    kind = "pair_cases"
    run = "transferbounds.pipeline.kinds.finite_families.pair_cases:run"
    roles = ("source", "truth")
    needs = ("sines", "distinct target")
    gives = ("excess risk",)
    uses_source = False

    negative: Literal[-1, 0] = 0
    """The lower value of a wave: −1 as the paper defines sign, or 0 as the proof takes it."""

    def within(self, cell: Upstream) -> Self:
        if getattr(getattr(cell.factory, "family", None), "partner", "line") != "line":
            raise ValueError("Its cases are for lines. Remove the family's `partner`")
        return super().within(cell)


class OnSources(ExactTarget):
    """A measurement of the source tasks themselves."""

    roles = ("source",)
    uses_source = False
    # It works on the families that give one of these words.
    families: ClassVar[tuple[str, ...]] = ("finite family",)

    def within(self, cell: Upstream) -> Self:
        if cell.factory is None or cell.factory.provides().isdisjoint(self.families):
            raise ValueError(f"It needs {' or '.join(map(repr, self.families))}. Change the family")
        return self


class TransferRisk(OnSources):
    """The exact transfer risk ε_D of the chosen bias, and its excess over the best bias."""

    kind = "transfer_risk"
    run = "transferbounds.pipeline.kinds.finite_families.transfer_risk:run"
    needs = ("one bias", "random concepts")
    uses_source = True


class SourceExcess(OnSources):
    """Lemma 9: the chosen bias's excess risk on the source tasks, and their samples' worst gap."""

    kind = "source_excess"
    run = "transferbounds.pipeline.kinds.finite_families.source_excess:run"
    needs = ("one bias",)
    gives = ("source excess",)
    uses_source = True


class WorstGap(OnSources):
    """For the first task: the largest |true − training error| in the class, and ERM's errors."""

    kind = "worst_gap"
    run = "transferbounds.pipeline.kinds.finite_families.worst_gap:run"
    gives = ("worst gap",)
    families = ("finite family", "sparse sets")


class WorstTransferGap(OnSources):
    """The largest |transfer risk − training error| over biases, and C-ERM's errors."""

    kind = "worst_transfer_gap"
    run = "transferbounds.pipeline.kinds.finite_families.worst_transfer_gap:run"
    needs = ("random concepts",)
    gives = ("worst transfer gap",)
    families = ("finite family", "sparse sets")


class GibbsConcepts(OnSources):
    """For the first task: the exact risk of a Gibbs posterior over concepts, from a flat prior."""

    kind = "gibbs_concepts"
    run = "transferbounds.pipeline.kinds.finite_families.gibbs_concepts:run"
    gives = ("gibbs concepts",)

    sharpness: NonNegative = 0.5
    """Each mistake multiplies a concept's weight by exp(−sharpness)."""


class Compatibility(OnSources):
    """err_p, err_o, E and E_O of every bias with the subject, and of a Gibbs posterior on biases.

    On sparse sets the subject is chosen after the sample, as the counter-example to Theorem 5.
    """

    kind = "compatibility"
    run = "transferbounds.pipeline.kinds.finite_families.compatibility:run"
    gives = ("compatibility",)
    families = ("finite family", "disks", "sparse sets")
    extra_columns = ("bias",)

    sharpness: NonNegative = 10.0
    """The posterior weight of a bias is proportional to exp(−sharpness · E_O)."""
    listed: Natural = 1
    """For how many tasks err_p and err_o are listed."""


class MutualErrors(OnSources):
    """The left sides of Equations 9 to 11, exactly.

    On the first task: the worst gap in disagreement between a bias and the subject, and between
    any two concepts. Over all tasks: E and E_U of a Gibbs posterior on biases. On sparse sets the
    bias is the whole class and the subject the zero function, and only the first is measured.
    """

    kind = "mutual_errors"
    run = "transferbounds.pipeline.kinds.finite_families.mutual_errors:run"
    gives = ("mutual errors",)
    families = ("finite family", "sparse sets")

    sharpness: NonNegative = 10.0
    """The posterior weight of a bias is proportional to exp(−sharpness · E_U)."""


Counted = Literal["vc_dimension", "growth", "transfer_growth", "adversary_growth", "w_candidate"]


class Counts(OnSources):
    """Exact counts of a finite family, at the factory's numbers of tasks and samples.

    `w_candidate` is the least n ≥ 1 for which no O of sizes (k, m, n) is transfer shattered, with
    distinct points in each set. The two transfer growth functions take ERM to return the first
    minimiser in lexical order.

    A search for the growth function at m reads C(points, m) × concepts × m labels, unless a greedy
    choice of points already shows every pattern possible. The VC dimension is searched one size at
    a time, each within the limit. Past it, bounds take the number of concepts or biases in place
    of the growth function, which keeps them valid; Theorem 7's rows say so in `exact_growth`.
    """

    kind = "counts"
    run = "transferbounds.pipeline.kinds.finite_families.counts:run"

    of: Grid[Counted] = ("vc_dimension",)
    """What to count. A search past 10^8 steps is refused."""

    def provides(self) -> set[str]:
        return set(self.of)
