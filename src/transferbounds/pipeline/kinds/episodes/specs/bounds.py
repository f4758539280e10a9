"""Bounds that speak of classes which nobody has seen."""

from typing import Literal, Self

from transferbounds.core.specs import BoundsSpec, Upstream


class NewClassesMean(BoundsSpec):
    """The mean error on classes like the held-out ones, if classes are independent draws.

    Its sample is one split of the held-out classes into tasks that share none, so it is small.
    Its truth is not known.
    """

    kind = "new_classes_mean"
    run = "transferbounds.pipeline.kinds.episodes.class_bounds:each"
    needs = ("groups",)
    needed_quantities = {"groups": ("group_risk",)}
    needed_role = "certificate"

    method: Literal["gaffke", "betting", "kl"] = "gaffke"
    """As in `heldout_mean`."""


class ChosenOnClasses(NewClassesMean):
    """Chooses the case and learner with the least validation error, and certifies that alone.

    It makes the statements of `fewshot`, and shares δ as that does. The one on an added class
    needs `target.added_class`. A single case and learner needs no validation tasks.
    """

    kind = "chosen_on_classes"
    run = "transferbounds.pipeline.kinds.episodes.class_bounds:chosen"
    scope = "study"

    def within(self, cell: Upstream) -> Self:
        for name, target in cell.targets.items():
            if not target.tasks.certificate or len(target.labels) > 1:
                raise ValueError(f"give {name} certificate tasks, and one `shots`")
        return self
