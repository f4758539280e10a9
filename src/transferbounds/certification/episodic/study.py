"""The study that `fewshot` writes: a case for each encoder and learner."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from transferbounds.certification.episodic.intake import ClassIntake
from transferbounds.features.pretrained.stored import own_folder

FROZEN = ("frozen_mean", "frozen_logistic")
DESCRIPTIONS = {
    "frozen_mean": "takes the class whose examples' mean is nearest",
    "frozen_logistic": "fits a logistic regression to the examples",
    "learned_metric": "learns which differences matter, then compares a row with each class",
    "protonet": "trains a network to bring each class together, then takes the nearest class",
}
# With so many, the bound on the held-out classes lies within a point of the measured error.
TASKS = {"validation": 600, "certificate": 2000, "truth": 0}
# Its settings beyond the defaults. It trains for one shot, which serves any number.
PROTONET: dict[str, Any] = {}


def queries(ways: int) -> int:
    """Of a task, so that each class has as many."""
    return ways * math.ceil(75 / ways)


class Contender(NamedTuple):
    encoder: str
    learner: str


def contenders(intake: ClassIntake) -> Iterator[Contender]:
    """The simple ones first, since the first wins a tie."""
    for name, model in intake.encoders.items():
        has_pixels = model is None and intake.examples.medium == "image"
        for learner in (*FROZEN, "learned_metric", *["protonet"] * has_pixels):
            yield Contender(name, learner)


def fewshot_study(intake: ClassIntake) -> dict[str, Any]:
    o = intake.options
    return {
        "question": f"How often does each learner err on {o.ways} classes that it never saw?",
        "factory": {
            "kind": "n_way",
            "examples": intake.settings,
            "ways": o.ways,
            "min_examples": o.shots + 1,
            "tasks": 1,
        },
        "target": {
            "shots": [o.shots],
            "queries": queries(o.ways),
            "tasks": TASKS,
        },
        "bounds": {"kinds": ["chosen_on_classes"], "delta": o.delta, "method": o.bound},
        "cases": dict(_case(intake, each) for each in contenders(intake)),
        "replicates": 1,
        "seed": o.seed,
        "figure": {
            "kind": "intervals",
            "rows": "case",
            "xlabel": "error on the held-out classes",
            "guess": False,
            "series": [{"measured": {"role": "certificate", "quantity": "risk"}, "label": ""}],
        },
    }


def _case(intake: ClassIntake, each: Contender) -> tuple[str, dict[str, Any]]:
    case: dict[str, Any] = {"target.kinds": [each.learner if each.learner in FROZEN else "adapted"]}
    if each.learner == "protonet":
        case["source"] = {"kind": "protonet", **PROTONET}
    elif each.learner not in FROZEN:
        case["source"] = {"kind": each.learner, "shots": intake.options.shots}
    if model := intake.encoders[each.encoder]:
        case["factory.encoder"] = own_folder(model) or model.name
    several = len(intake.encoders) > 1
    return f"{each.learner} on {each.encoder}" if several else each.learner, case
