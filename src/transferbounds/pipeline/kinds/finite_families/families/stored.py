"""A setting as the JSON metadata of a factory, from which later stages rebuild it."""

from dataclasses import asdict
from typing import Any

from transferbounds.pipeline.kinds.finite_families.families.disks import Disks
from transferbounds.pipeline.kinds.finite_families.families.finite_tasks import FiniteTasks
from transferbounds.pipeline.kinds.finite_families.families.sines import Sines
from transferbounds.pipeline.kinds.finite_families.families.sparse import SparseSets

_PLAIN = {"disks": Disks, "sines": Sines, "sparse_sets": SparseSets}


def describe(setting: Any) -> dict[str, Any]:
    if isinstance(setting, FiniteTasks):
        return {"family": "finite", "setting": setting.to_json(), "trivial": 0.5}
    name = next(name for name, kind in _PLAIN.items() if isinstance(setting, kind))
    trivial = {} if name == "sines" else {"trivial": 0.5}
    return {"family": name, "setting": asdict(setting), **trivial}


def restore(meta: dict[str, Any]) -> Any:
    if meta["family"] == "finite":
        return FiniteTasks.from_json(meta["setting"])
    return _PLAIN[meta["family"]](**meta["setting"])
