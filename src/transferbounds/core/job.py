"""What a kind's function is given: its settings, its inputs and its random streams."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar, get_args

import numpy as np
import pandas as pd

from transferbounds.core.artifacts.arrays import Checkpoint, Model, read_model
from transferbounds.core.artifacts.embeddings import read_embedding
from transferbounds.core.artifacts.files import read_frame, read_record
from transferbounds.core.artifacts.tasks import Samples, Task, TaskFile, TaskSampler
from transferbounds.core.errors import InputError, suggest
from transferbounds.core.metadata import meta_of, metadata
from transferbounds.core.specs import Role, Size, Spec
from transferbounds.core.streams import stream

__all__ = ["Cell", "Job", "Measurements", "Model", "Samples", "Task", "TaskFile", "TaskSampler"]

S = TypeVar("S", bound=Spec, covariant=True)


@dataclass(frozen=True)
class Measurements:
    """What a target returns, where it has JSON values to go with its table."""

    table: pd.DataFrame
    meta: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Cell:
    """One case at one point of the sweep, as bounds and figures see it."""

    # Settings with their `kind`; empty where the study has no such section.
    factory: dict[str, Any]
    source: dict[str, Any]
    targets: dict[str, dict[str, Any]]
    replicates: int
    # Result files, by "source" and by "target/<learner>".
    paths: Mapping[str, Path]
    # Known to figures and to bounds of study scope only, so that other jobs can be shared.
    case: str = ""
    params: dict[str, Any] = field(default_factory=dict)
    # The capabilities that each target gives.
    gives: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def giving(self, capability: str) -> list[str]:
        """The targets that give this capability, whether they are built in or a user's."""
        return [name for name in self.targets if capability in self.gives.get(name, ())]

    @cached_property
    def measurements(self) -> pd.DataFrame:
        """The rows of every target, with a `learner` column."""
        frames = [
            read_frame(self.paths[f"target/{name}"]).assign(learner=name) for name in self.targets
        ]
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()

    @cached_property
    def model(self) -> Model:
        """What the source learned."""
        if "source" not in self.paths:
            raise InputError("This bound reads what a source learned. Add a `source` to the study.")
        return read_model(self.paths["source"])

    @cached_property
    def factory_meta(self) -> dict[str, Any]:
        """The factory's `meta`, such as `trivial`; of a held-out role if one was read."""
        for name in (*(f"target/{name}" for name in self.targets), "source"):
            if name in self.paths:
                return self._factory_meta_in(name)
        return {}

    @cached_property
    def source_factory_meta(self) -> dict[str, Any]:
        """The same for the source role, which alone sees the factory's `source_only` settings."""
        return self._factory_meta_in("source")

    def _factory_meta_in(self, reader: str) -> dict[str, Any]:
        meta = read_record(self.paths[reader])["factory_meta"]
        return metadata(meta, f"factory {self.factory.get('kind')}", "`meta` entry")

    @cached_property
    def source_meta(self) -> dict[str, Any]:
        return meta_of(read_record(self.paths["source"])) if self.source else {}

    def target_meta(self, learner: str) -> dict[str, Any]:
        return meta_of(read_record(self.paths[f"target/{learner}"]))


@dataclass(frozen=True)
class Job(Generic[S]):
    """The one argument of a kind's function."""

    spec: S
    seed: int = 0
    replicates: int = 1
    # Result files, by role and by "model".
    paths: Mapping[str, Path] = field(default_factory=dict)
    # For a factory: what to draw.
    role: Role = "source"
    size: Size = Size(0, 0)  # noqa: RUF009 (immutable)
    # For bounds: the one cell, then that of `other_case` if any; or all of them at study scope.
    cells: tuple[Cell, ...] = ()
    # "cpu" or "cuda", for a kind that trains.
    device: str = "cpu"
    checkpoint: Checkpoint | None = None
    # The replicates before this one are taken from an earlier job; see `new_replicates`.
    first_new_replicate: int = 0

    @property
    def new_replicates(self) -> range:
        """The replicates to compute: all, unless the kind has `separate_replicates`."""
        return range(self.first_new_replicate, self.replicates)

    def rng(self, *names: object) -> np.random.Generator:
        """The stream of these names, such as `(job.role, replicate, task)`."""
        return stream(self.seed, *names)

    @property
    def roles(self) -> list[str]:
        """The held-out roles that this job has tasks for."""
        return [role for role in ("validation", "certificate", "truth") if role in self.paths]

    def tasks(self, role: str = "source") -> TaskFile:
        """The tasks of one role, in every replicate."""
        if role not in self.paths or role not in get_args(Role):
            raise InputError(self._why_no_tasks(role))
        if role not in self._opened:
            self._opened[role] = TaskFile(self.paths[role])
        return self._opened[role]

    def _why_no_tasks(self, role: str) -> str:
        if role not in get_args(Role):
            return f"There is no role {role!r}. {suggest(role, get_args(Role))}"
        start = f"The {self.spec.stage} {self.spec.kind} has no {role} tasks"
        if self.spec.stage == "bounds" and role == "source":
            return f"{start}, because no kind in its cell learns from them. Add a `source`."
        if self.spec.stage == "bounds":
            return (
                f"{start}, since each target draws its own. Measure them in a target, and read "
                "`job.cell.measurements` here."
            )
        if self.spec.stage == "target" and role != "source":
            return f"{start}. Set `target.tasks.{role}` above 0, or loop over `job.roles`."
        if self.spec.stage == "target":
            return f"{start}. Have the source return what it needs, and read `job.model` here."
        return f"{start}: a factory reads no tasks, and a source only the source tasks."

    def embedding(self, name: str) -> np.ndarray:
        """The features (rows, width) that the spec's `embeddings` asked for under this name."""
        return read_embedding(self.paths[f"embedding/{name}"])

    def texts_cut(self, name: str) -> int:
        """How many texts of that embedding were longer than its model reads."""
        return int(read_record(self.paths[f"embedding/{name}"])["meta"]["cut"])

    @cached_property
    def _opened(self) -> dict[str, TaskFile]:
        return {}

    @cached_property
    def model(self) -> Model:
        """What the source learned."""
        if self.spec.stage == "bounds":
            return self.cell.model
        if "model" not in self.paths:
            raise InputError(
                f"The {self.spec.stage} {self.spec.kind} has no `job.model`. Only bounds, and "
                "targets with `uses_source`, read what the source learned."
            )
        return read_model(self.paths["model"])

    @property
    def cell(self) -> Cell:
        (cell,) = self.cells
        return cell
