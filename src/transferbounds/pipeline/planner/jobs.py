"""Turns a study's cells into jobs, each named by a digest of all that decides its result."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from pathlib import Path, PurePath
from typing import Any

from pydantic_core import to_jsonable_python

from transferbounds.core.contents import content_digest
from transferbounds.core.examples import Embedding, Examples
from transferbounds.core.paths import FORMAT, STAGE_CODE
from transferbounds.core.specs import (
    BoundsSpec,
    Cost,
    FactorySpec,
    Size,
    Spec,
    TargetSpec,
    Upstream,
)
from transferbounds.pipeline.planner.code import Code, CodeDigests
from transferbounds.pipeline.planner.columns import check_columns
from transferbounds.pipeline.planner.documents import KeyProblem
from transferbounds.pipeline.planner.planned import CellSpec, PlannedJob, Study
from transferbounds.pipeline.planner.settings import Limits

_WORKER = "transferbounds.pipeline.worker.execute"
# The time that it takes to draw a task, however few its samples.
_TASK_SECONDS = 1e-3


def _slug(*parts: str) -> str:
    """The readable start of a key, which is safe in a file's name."""
    text = "-".join(part for part in parts if part)
    return re.sub(r"[^A-Za-z0-9_]+", "-", text)[:80].strip("-")


def too_many_jobs(what: str, most: int) -> KeyProblem:
    fix = "Sweep fewer values, or raise limits.jobs in config/config.yaml."
    return KeyProblem("sweep", f"{what} the limit of {most:,} jobs. {fix}")


def hidden_settings(spec: Spec, role: str) -> tuple[str, ...]:
    """The settings that a job is not given: a factory's `source_only`, for a held-out role."""
    return spec.source_only if isinstance(spec, FactorySpec) and role != "source" else ()


def _with_image_files(specs: Iterable[Spec]) -> list[Examples]:
    values = (value for spec in specs for value in vars(spec).values())
    return [value for value in values if isinstance(value, Examples) and value.image]


def _image_files(examples: Examples) -> list[Path]:
    """The one case in which planning reads rows: a key covers the files that a column names."""
    from transferbounds.data.examples import listed_images

    return listed_images(examples)


class JobMaker:
    """Makes jobs, and makes each only once however many studies need it."""

    def __init__(self, limits: Limits) -> None:
        self.code = CodeDigests()
        self.jobs: dict[tuple[str, str], PlannedJob] = {}
        self._limits = limits
        self._content_digest = cache(content_digest)
        self._image_files = cache(_image_files)
        # By identity, since a spec need not be hashable; each entry keeps its spec alive.
        self._dumps: dict[int, tuple[Spec, dict[str, Any]]] = {}

    def _dump(self, spec: Spec, without: Collection[str]) -> dict[str, Any]:
        if id(spec) not in self._dumps:
            self._dumps[id(spec)] = spec, spec.model_dump()
        return {k: v for k, v in self._dumps[id(spec)][1].items() if k not in without}

    def _with_digests(self, value: Any, data: dict[str, str]) -> Any:
        """The value as JSON, with a digest of the content for each path. `data` collects those."""
        if value is None or type(value) in (bool, int, float, str):
            return value
        if isinstance(value, PurePath):
            return data.setdefault(str(value), self._content_digest(Path(value)))
        if isinstance(value, dict):
            return {
                str(to_jsonable_python(k)): self._with_digests(v, data) for k, v in value.items()
            }
        if isinstance(value, list | tuple):
            return [self._with_digests(item, data) for item in value]
        if isinstance(value, set | frozenset):
            return sorted((self._with_digests(item, data) for item in value), key=json.dumps)
        return to_jsonable_python(value)

    def _settings(self, spec: Spec | None, without: Collection[str] = ()) -> dict[str, Any]:
        if spec is None:
            return {}
        return {"kind": spec.kind, **self._with_digests(self._dump(spec, without), {})}

    def _code(self, stage: str, specs: Sequence[Spec]) -> Code:
        """All the code that a job runs. Its `libraries` are the kinds' own, to load in advance."""
        entries = [STAGE_CODE[stage], *(spec.function() for spec in specs)]
        entries += [f"{file.resolve()}:" for spec in specs for file in spec.users_files()]
        settings = [type(spec).__module__ for spec in specs if not spec.plugin_file()]
        code = self.code.of([_WORKER, *entries, *settings])
        return code._replace(libraries=self.code.of(entries).libraries)

    def _job(
        self,
        stage: str,
        name: str,
        specs: Iterable[Spec],
        *,
        hint: str,
        params: dict[str, Any],
        inputs: dict[str, PlannedJob],
        cost: Cost,
    ) -> PlannedJob:
        specs = tuple(specs)
        code = self._code(stage, specs)
        data: dict[str, str] = {}
        for spec in specs:
            self._with_digests(
                self._dump(spec, hidden_settings(spec, params.get("role", "source"))), data
            )
            inputs |= {f"embedding/{k}": self.embedding(v) for k, v in spec.embeddings().items()}
        keys: dict[str, str] = {name: job.key for name, job in inputs.items()}
        for place, examples in enumerate(_with_image_files(specs)):
            digests = self._with_digests(self._image_files(examples), data)
            keys[f"images/{place}"] = hashlib.sha256(json.dumps(digests).encode()).hexdigest()
        # Settings come in their spec's order, and the order of cells and panels matters.
        text = json.dumps([FORMAT, stage, params, keys, code.digest])
        key = f"{_slug(name, hint)}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"
        if cost.memory_mb > self._limits.memory_mb:
            raise KeyProblem(
                f"{stage} {name}",
                f"would need about {cost.memory_mb:,.0f} MB, past the limit of "
                f"{self._limits.memory_mb:,}. Use fewer tasks, samples or weights, or raise "
                "limits.memory_mb in config/config.yaml.",
            )
        job = PlannedJob(
            stage=stage,
            key=key,
            hint=hint,
            specs=specs,
            params=params,
            inputs=inputs,
            code=code,
            data=data,
            cost=cost,
        )
        return self.jobs.setdefault((stage, key), job)

    def embedding(self, spec: Spec) -> PlannedJob:
        """Its key covers the model's files, and not the name by which they were found."""
        assert isinstance(spec, Embedding)
        settings = self._settings(spec)
        del settings["encoder"]["name"]
        params = {"settings": settings, "seed": 0, "replicates": 1}
        hint = spec.encoder.medium
        return self._job(
            spec.stage,
            spec.kind,
            [spec],
            hint=hint,
            params=params,
            inputs={},
            cost=spec.cost(0, 0, 1),
        )

    def _factory(self, cell: CellSpec, role: str, size: Size) -> PlannedJob:
        spec = _factory_of(cell)
        if (samples := size.rows * cell.replicates) > self._limits.samples:
            raise KeyProblem(
                "factory.tasks" if role == "source" else f"target.tasks.{role}",
                f"{cell.replicates:,} replicates of {size.tasks:,} tasks are {samples:,} samples, "
                f"past the limit of {self._limits.samples:,}. Use fewer, or raise limits.samples "
                "in config/config.yaml.",
            )
        params = {
            "settings": self._settings(spec, hidden_settings(spec, role)),
            "seed": cell.seed,
            "replicates": cell.replicates,
            "role": role,
            "size": size,
        }
        hint = _slug(role, f"{size.tasks}x{size.support}")
        memory_mb, seconds = spec.cost(size.rows, spec.width(), cell.replicates)
        cost = Cost(memory_mb, seconds + _TASK_SECONDS * size.tasks * cell.replicates)
        return self._job(
            "factory", spec.kind, [spec], hint=hint, params=params, inputs={}, cost=cost
        )

    def _learner(self, cell: CellSpec, spec: Spec, model: PlannedJob | None) -> PlannedJob:
        """A source job, or a target job."""
        factory = _factory_of(cell)
        sizes: dict[Any, Size] = {"source": Size(factory.tasks, factory.samples)}
        if isinstance(spec, TargetSpec):
            sizes = (sizes if "source" in spec.roles else {}) | spec.draws()
        inputs = {role: self._factory(cell, role, size) for role, size in sizes.items()}
        if model is not None:
            inputs["model"] = model
        reads_source = model is not None or "source" in sizes
        hint = _slug(factory.kind, f"{factory.tasks}x{factory.samples}" if reads_source else "")
        params = {
            "settings": self._settings(spec),
            "seed": cell.seed,
            "replicates": cell.replicates,
        }
        before, rows = Upstream(factory, cell.source, {}), sum(s.rows for s in sizes.values())
        cost = spec.cost_after(before, rows, factory.width(), cell.replicates)
        return self._job(
            spec.stage, spec.kind, [spec], hint=hint, params=params, inputs=inputs, cost=cost
        )

    def _learners(self, cell: CellSpec) -> dict[str, PlannedJob]:
        source = self._learner(cell, cell.source, None) if cell.source else None
        targets = {
            f"target/{name}": self._learner(cell, spec, source if spec.uses_source else None)
            for name, spec in cell.targets.items()
        }
        return ({"source": source} if source else {}) | targets

    def _cell_fields(self, cell: CellSpec, learners: Iterable[str], named: bool) -> dict[str, Any]:
        """The fields of a `job.Cell`, all but its paths."""
        return {
            "factory": self._settings(cell.factory),
            "source": self._settings(cell.source),
            "targets": {name: self._settings(cell.targets[name]) for name in learners},
            "gives": {name: sorted(cell.targets[name].provides()) for name in learners},
            "replicates": cell.replicates,
            **({"case": cell.case, "params": cell.params} if named else {}),
        }

    def _bounds(
        self,
        spec: BoundsSpec,
        cells: list[tuple[CellSpec, dict[str, PlannedJob]]],
        partner: CellSpec | None = None,
    ) -> PlannedJob:
        read = [(cell, jobs, spec.learners or tuple(cell.targets)) for cell, jobs in cells]
        if partner:
            read.append((partner, self._learners(partner), tuple(partner.targets)))
        views, inputs = [], {}
        for index, (cell, jobs, learners) in enumerate(read):
            views.append(self._cell_fields(cell, learners, named=spec.scope == "study"))
            for name in ("source", *(f"target/{learner}" for learner in learners)):
                if name in jobs:
                    inputs[f"{index}/{name}"] = jobs[name]
        first, first_jobs = cells[0]
        if spec.reads_source_tasks and spec.scope == "cell":
            for learner_job in first_jobs.values():
                if "source" in learner_job.inputs:
                    inputs["source"] = learner_job.inputs["source"]
        params = {
            "settings": self._settings(spec),
            "seed": first.seed,
            "replicates": first.replicates,
            "cells": views,
        }
        hint = next((job.hint for job in inputs.values()), "")
        cost = spec.cost(0, 0, sum(cell.replicates for cell, _ in cells))
        return self._job(
            "bounds", spec.kind, [spec], hint=hint, params=params, inputs=inputs, cost=cost
        )

    def of_cell(self, cell: CellSpec) -> dict[str, PlannedJob]:
        """Its learners, and the bounds that do not read the whole study."""
        jobs = self._learners(cell)
        return jobs | {
            f"bounds/{name}": self._bounds(spec, [(cell, jobs)], cell.partners.get(name))
            for name, spec in cell.bounds.items()
            if spec.scope == "cell"
        }

    def figure(self, study: Study) -> PlannedJob:
        """The last job of a study; the others are its ancestors."""
        inputs: dict[str, PlannedJob] = {}
        study_wide: dict[str, tuple[BoundsSpec, list[tuple[CellSpec, dict[str, PlannedJob]]]]] = {}
        before = len(self.jobs)
        for index, cell in enumerate(study.cells):
            jobs = self.of_cell(cell)
            inputs |= {f"{index}/{name}": job for name, job in jobs.items()}
            for spec in cell.bounds.values():
                if spec.scope == "study":
                    study_wide.setdefault(repr(spec), (spec, []))[1].append((cell, jobs))
            if len(self.jobs) - before > self._limits.jobs:
                raise too_many_jobs("the study passes", self._limits.jobs)
        for index, (spec, cells) in enumerate(study_wide.values()):
            inputs[f"study/bounds/{index}"] = self._bounds(spec, cells)
        shown = study.presentation
        claims: dict[str, dict[str, Any]] = {}
        for name, claim in shown.claims.items():
            claims[name] = dict(claim.words)
            for part, checks in claim.parts.items():
                claims[name][part] = [self._settings(check) for check in checks]
        params = {
            "study": study.name,
            **shown.words,
            "panels": [self._settings(panel) for panel in shown.panels],
            "claims": claims,
            "finding_checks": [self._settings(check) for check in shown.finding_checks],
            "cells": [self._cell_fields(cell, cell.targets, named=True) for cell in study.cells],
        }
        checks = [check for claim in shown.claims.values() for check in claim.checks]
        cost = Cost(1000, 20 + 0.1 * len(inputs))
        specs = [*shown.panels, *checks, *shown.finding_checks]
        job = self._job(
            "figure", study.name, specs, hint="", params=params, inputs=inputs, cost=cost
        )
        check_columns(job)
        return job


def _factory_of(cell: CellSpec) -> FactorySpec:
    assert cell.factory is not None, "a cell with a learner has a factory"
    return cell.factory


def ancestry(jobs: Iterable[PlannedJob]) -> list[PlannedJob]:
    """These jobs and all that they are made from, each after its inputs."""
    found: dict[PlannedJob, None] = {}

    def visit(job: PlannedJob) -> None:
        if job not in found:
            for each in job.inputs.values():
                visit(each)
            found[job] = None

    for job in jobs:
        visit(job)
    return list(found)
