"""The files that `certify` and `fewshot` both write to a run's folder, in a safe order."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from transferbounds.core.artifacts.files import write_table
from transferbounds.results.evaluation_file import EvaluationFile
from transferbounds.results.folder import EVALUATION, REPORT, SUMMARY, TASKS, Folder
from transferbounds.results.result import RunResult


@dataclass(frozen=True)
class RunFiles:
    certificate: RunResult
    page: str
    write_model: Callable[[], None]
    task_losses: pd.DataFrame
    key: str
    """Stands for the input and the settings. A later run with the same key reuses `findings`."""
    findings: Any
    record: Mapping[str, Any]
    """What else the evaluation's file keeps."""

    def write(self, folder: Folder) -> None:
        # The old evaluation goes first, so that a crash cannot leave it beside a new model.
        folder.check(folder.path / EVALUATION)
        (folder.path / EVALUATION).unlink(missing_ok=True)
        self.write_model()
        with folder.writing(folder.path / TASKS) as temporary:
            write_table(temporary, self.task_losses, {})
        folder.write_json(SUMMARY, self.certificate.shared_fields())
        folder.write_text(REPORT, self.page)
        with folder.writing(folder.path / EVALUATION) as temporary:
            EvaluationFile(temporary).write(self.key, self.findings, self.record)
