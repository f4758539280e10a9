"""The folder of one run of `fewshot`: what it may reuse there, and what it writes."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.core.examples import Examples
from transferbounds.core.lock import locked
from transferbounds.evaluation.classes.checked_input import ClassInput
from transferbounds.evaluation.classes.evaluate import TASKS as TASK_COUNTS
from transferbounds.evaluation.classes.evaluate import Candidate, ClassEvaluation, Learned
from transferbounds.features.pretrained.embed import examples_digest
from transferbounds.features.pretrained.stored import own_folder
from transferbounds.learners.episodic.catalogue import FROZEN
from transferbounds.results import study
from transferbounds.results.evaluation_file import EvaluationFile, run_key
from transferbounds.results.fewshot.certificate import FewshotCertificate
from transferbounds.results.fewshot.model import FewshotModel
from transferbounds.results.fewshot.report import FewshotReport
from transferbounds.results.folder import EVALUATION, FILES, MODEL, Folder
from transferbounds.results.run_files import RunFiles


@dataclass(frozen=True)
class FewshotRun:
    folder: Folder
    checked: ClassInput
    exports_study: bool

    @classmethod
    def open(cls, out: Path | str | None, checked: ClassInput, export: bool) -> "FewshotRun":
        """Refuses a folder in which the run would replace something of the user's."""
        files = [*FILES, *(study.exported_files("fewshot") if export else ())]
        return cls(Folder.for_run(out, "fewshot", files), checked, export)

    @cached_property
    def key(self) -> str:
        checked = self.checked
        encoders = {name: each and each.digest() for name, each in checked.encoders.items()}
        examples = [examples_digest(checked.examples), checked.examples.classes]
        return run_key(examples, encoders, checked.candidates, checked.size, checked.seed)

    def stored_result(self) -> tuple[ClassEvaluation, Learned] | None:
        """What an earlier run here found on the same examples, with the same settings and code."""
        if not (self.folder.path / MODEL).is_file():
            return None
        found = EvaluationFile(self.folder.path / EVALUATION).findings(self.key, ClassEvaluation)
        if found is None:
            return None
        model = FewshotModel.load(self.folder.path / MODEL)
        assert model.calibration, "this very code wrote the model"
        return found, Learned(model.arrays, model.calibration)

    def write(
        self, certificate: FewshotCertificate, found: ClassEvaluation, learned: Learned
    ) -> FewshotCertificate:
        """Writes every file, and gives the certificate its sentences."""
        folder, checked = self.folder, self.checked
        with locked(folder.path):
            if not self.exports_study:
                left_behind = study.remove_export(folder, given=checked.path)
                certificate = replace(certificate, warnings=[*certificate.warnings, *left_behind])
            report = FewshotReport(certificate, checked, found)
            RunFiles(
                certificate=certificate,
                page=report.page(),
                write_model=partial(
                    self._write_model, FewshotModel.of(checked, learned, certificate)
                ),
                task_losses=_task_table(checked, found),
                key=self.key,
                findings=found,
                record={},
            ).write(folder)
            if self.exports_study:
                study.export(folder, _study(checked, certificate), _exported_table(checked))
        return replace(certificate, _summary=report.summary())

    def _write_model(self, model: FewshotModel) -> None:
        with self.folder.writing(self.folder.path / MODEL) as temporary:
            model.save(temporary)


def check_outside_data(out: Path | str | None, data: object) -> None:
    """Refuses a run's folder among the class folders, where it would be read as a class."""
    if out is None or not isinstance(data, str | PathLike):
        return
    folder = Path(data).expanduser().resolve()
    if folder.is_dir() and Path(out).expanduser().resolve().is_relative_to(folder):
        raise InputError(f"{out} lies inside the data. Choose a folder beside it.")


def _task_table(checked: ClassInput, found: ClassEvaluation) -> pd.DataFrame:
    """The chosen model's losses, under the name of the certificate's field that is made of them."""
    losses = found.chosen.losses
    samples = {
        "new_classes_upper": losses.groups,
        "added_class_upper": losses.added,
        "upper": losses.tasks,
        "next_task": losses.groups_once,
    }
    parts = {
        name: pd.DataFrame({"statement": name, "task": range(len(values)), "loss": values})
        for name, values in samples.items()
        if len(values)
    }
    if "added_class_upper" in parts:
        parts["added_class_upper"]["class"] = checked.names("certificate")
    return pd.concat(parts.values(), ignore_index=True)


def _exported_table(checked: ClassInput) -> pd.DataFrame | None:
    """The columns that were used, with absolute paths of images; None if there was no table."""
    examples = checked.examples
    if isinstance(checked.origin, Examples):
        return None
    table = checked.origin[list(examples.columns)]
    if examples.in_files:
        paths = [str(Path(file.name).absolute()) for file in examples.stored]
        return table.assign(**{examples.columns[1]: paths})
    return table


def _study(checked: ClassInput, certificate: FewshotCertificate) -> dict[str, Any]:
    """The study that gives the same numbers: a case for each encoder and learner."""
    size = checked.size
    factory = {
        "kind": "n_way",
        "examples": _examples_setting(checked),
        "ways": size.ways,
        "min_examples": size.shots + 1,
    }
    if checked.holds_out_all:
        factory["held_out"] = 1
    if certificate.allowed:
        factory["allow"] = certificate.allowed
    return {
        "question": f"How often does each learner err on {size.ways} classes that it never saw?",
        "factory": factory,
        "target": {
            "shots": [size.shots],
            "queries": size.queries,
            "tasks": TASK_COUNTS | {"truth": 0},
            "added_class": not checked.holds_out_all,
        },
        "bounds": {
            "kinds": ["chosen_on_classes"],
            "delta": certificate.delta,
            "method": certificate.bound,
        },
        "cases": dict(_case(checked, each) for each in checked.candidates),
        "replicates": 1,
        "seed": checked.seed,
        "figure": {
            "kind": "intervals",
            "rows": "case",
            "xlabel": "error on the held-out classes",
            "guess": False,
            "series": [{"measured": {"role": "certificate", "quantity": "risk"}, "label": ""}],
        },
    }


def _examples_setting(checked: ClassInput) -> dict[str, Any]:
    if isinstance(checked.origin, Examples):
        return checked.origin.model_dump(mode="json", exclude_none=True)
    examples = checked.examples
    setting = {"path": study.TABLE, "label": examples.columns[0]}
    if examples.medium != "numbers":
        setting[examples.medium] = examples.columns[1]
    return setting


def _case(checked: ClassInput, candidate: Candidate) -> tuple[str, dict[str, Any]]:
    learner, encoder = candidate.learner, checked.encoders[candidate.encoder]
    case: dict[str, Any] = {"target.kinds": [learner if learner in FROZEN else "adapted"]}
    if learner == "learned_metric":
        case["source"] = {"kind": learner, "shots": checked.size.shots}
    elif learner not in FROZEN:
        case["source"] = {"kind": learner}
    if encoder:
        case["factory.encoder"] = own_folder(encoder) or encoder.name
    return f"{learner} on {candidate.encoder}" if len(checked.encoders) > 1 else learner, case
