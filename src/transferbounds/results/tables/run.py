"""The folder of one run of `certify`: what it may reuse there, and what it writes."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.core.lock import locked
from transferbounds.evaluation.tables.checked_input import CheckedInput
from transferbounds.evaluation.tables.findings import Findings
from transferbounds.results import study
from transferbounds.results.evaluation_file import EvaluationFile, run_key
from transferbounds.results.folder import EVALUATION, FILES, MODEL, Folder
from transferbounds.results.run_files import RunFiles
from transferbounds.results.spread_sentences import calibration_warning
from transferbounds.results.tables.certificate import Certificate
from transferbounds.results.tables.model import CertifiedModel
from transferbounds.results.tables.private_file import PRIVATE
from transferbounds.results.tables.report import Report
from transferbounds.results.tables.study import table_study
from transferbounds.results.wording import TaskWord


@dataclass(frozen=True)
class TableRun:
    folder: Folder
    checked: CheckedInput
    exports_study: bool

    @classmethod
    def open(cls, out: Path | str | None, checked: CheckedInput, export: bool) -> "TableRun":
        """Refuses a folder in which the run would replace something of the user's."""
        if export and checked.has_own_model:
            raise InputError(
                "A study is a file, and cannot hold the Python object that you gave as `model`. "
                "Leave out export_study, or certify the model's `predictions`."
            )
        files = [*FILES, *(study.exported_files("certify") if export else ())]
        if checked.has_own_model:
            files.append(PRIVATE)
        return cls(Folder.for_run(out, "certify", files), checked, export)

    @cached_property
    def table_digest(self) -> str:
        return self.checked.digest()

    @cached_property
    def key(self) -> str:
        encoders = [each.digest() for some in self.checked.encoders.values() for each in some]
        dates = {name: times.tolist() for name, times in self.checked.dates.items()}
        notes = self.checked.checks.notes
        return run_key(self.table_digest, asdict(self.checked.settings), encoders, dates, notes)

    def stored_result(self) -> tuple[Findings, CertifiedModel] | None:
        """What an earlier run here found on the same table, with the same settings and code.

        A model of the user's is an object with no content to compare, so it is always fitted anew.
        """
        if self.checked.has_own_model or not (self.folder.path / MODEL).is_file():
            return None
        findings = EvaluationFile(self.folder.path / EVALUATION).findings(self.key, Findings)
        if findings is None:
            return None
        return findings, CertifiedModel.load(self.folder.path / MODEL)

    def write(
        self, certificate: Certificate, findings: Findings, model: CertifiedModel, worst: int
    ) -> Certificate:
        """Writes every file, and gives the certificate its sentences and its table."""
        folder, checked = self.folder, self.checked
        warnings = [*_calibration_warnings(findings), *certificate.warnings, *model.warnings]
        with locked(folder.path):
            if not self.exports_study:
                warnings += study.remove_export(folder, given=checked.path)
            certificate = replace(certificate, warnings=warnings)
            report = Report(certificate, findings, worst)
            RunFiles(
                certificate=certificate,
                page=report.page(),
                write_model=partial(
                    model.with_certificate(certificate.shared_fields()).write, folder
                ),
                task_losses=_task_table(findings),
                key=self.key,
                findings=findings,
                record=self._for_plan(findings),
            ).write(folder)
            if self.exports_study:
                study.export(folder, table_study(checked, findings, certificate), checked.frame)
        held = model.fit.model if model.facts.held else None
        return replace(certificate, _summary=report.summary(), _input=checked, _model=held)

    def _for_plan(self, findings: Findings) -> dict[str, object]:
        """What `plan` needs to find the table again, know it, and read it alike."""
        chosen_encoders = [each.name for each in findings.reading.encoders.values()]
        return {
            "settings": asdict(replace(self.checked.settings, encoders=chosen_encoders)),
            "table": None if self.checked.path is None else str(self.checked.path),
            "table_digest": self.table_digest,
            "curve": findings.details.curves.get(findings.learner, {}),
        }


def _calibration_warnings(findings: Findings) -> list[str]:
    event, task = findings.details.event, TaskWord.of(findings.settings.columns.task)
    if event is None or event.calibration is None:
        return []
    warning = calibration_warning(event.calibration, task.one, repr(event.name))
    return [] if warning is None else [warning]


def _task_table(findings: Findings) -> pd.DataFrame:
    """Each task's name, role and labelled rows, with its loss if it certifies."""
    parts = [
        pd.DataFrame({"task": names, "role": role, "rows": findings.sizes[role]})
        for role, names in findings.names.items()
        if names
    ]
    table = pd.concat(parts, ignore_index=True)
    return table.assign(loss=table["task"].map(findings.by_task()))
