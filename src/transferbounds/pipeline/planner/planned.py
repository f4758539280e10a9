"""What planning makes: a study of validated cells, and then its jobs."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from transferbounds.core.paths import artifact_path
from transferbounds.core.specs import BoundsSpec, Cost, FactorySpec, SourceSpec, Spec, TargetSpec
from transferbounds.pipeline.planner.code import Code
from transferbounds.pipeline.planner.presentation import Presentation


@dataclass(frozen=True)
class CellSpec:
    """One case at one point of the sweep, with the validated spec of each of its kinds."""

    case: str
    params: dict[str, Any]
    replicates: int
    seed: int
    factory: FactorySpec | None
    source: SourceSpec | None
    targets: dict[str, TargetSpec]
    bounds: dict[str, BoundsSpec]
    # By the name of a bound, the cell of another case that it reads too.
    partners: dict[str, "CellSpec"] = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    name: str
    cells: list[CellSpec]
    presentation: Presentation


@dataclass(frozen=True, eq=False)
class PlannedJob:
    """One job of one stage. Its key is a digest of all that decides its result."""

    stage: str
    key: str
    # The readable part of the key that later jobs repeat in theirs.
    hint: str
    specs: tuple[Spec, ...]
    # Keyed values: `settings` of its kind, and whatever else the stage hands it.
    params: dict[str, Any]
    inputs: dict[str, "PlannedJob"]
    code: Code
    # The digest of each path among its settings.
    data: dict[str, str]
    cost: Cost

    @property
    def path(self) -> Path:
        return artifact_path(self.stage, self.key)

    @property
    def trains(self) -> bool:
        return any(spec.trains for spec in self.specs)
