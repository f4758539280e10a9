"""Stores an environment in a factory's `meta`, and rebuilds it there for the later stages."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from transferbounds.pipeline.kinds.finite_families.families.disks import Disks
from transferbounds.pipeline.kinds.finite_families.families.finite_tasks import FiniteTasks
from transferbounds.pipeline.kinds.finite_families.families.sines import Sines
from transferbounds.pipeline.kinds.finite_families.families.sparse import SparseSets

AnyEnvironment = FiniteTasks | Disks | Sines | SparseSets


def describe(environment: AnyEnvironment) -> dict[str, object]:
    """The factory's `meta`. Its entry `trivial` is the error of guessing, if labels are binary."""
    match environment:
        case FiniteTasks():
            return {"family": "finite", "setting": environment.to_json(), "trivial": 0.5}
        case Disks():
            return {"family": "disks", "setting": asdict(environment), "trivial": 0.5}
        case SparseSets():
            return {"family": "sparse_sets", "setting": asdict(environment), "trivial": 0.5}
        case Sines():
            return {"family": "sines", "setting": asdict(environment)}


def restore(meta: Mapping[str, Any]) -> AnyEnvironment:
    """Undoes `describe`."""
    if meta["family"] == "finite":
        return FiniteTasks.from_json(meta["setting"])
    classes: dict[str, type[Disks | Sines | SparseSets]] = {
        "disks": Disks,
        "sines": Sines,
        "sparse_sets": SparseSets,
    }
    return classes[meta["family"]](**meta["setting"])


def restore_finite(meta: Mapping[str, Any]) -> FiniteTasks:
    """As `restore`, for a kind that the planner runs only on a finite family."""
    return FiniteTasks.from_json(meta["setting"])
