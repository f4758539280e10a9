"""Reads a finished run of `certify` back for `plan`, with its table, which must be unchanged."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import TypeAdapter

from transferbounds.core.artifacts.files import read_frame
from transferbounds.core.errors import InputError
from transferbounds.data.checks import CHECKS
from transferbounds.data.given import Location
from transferbounds.data.table_columns import TableColumns
from transferbounds.evaluation.sizing.refits import FinishedRun
from transferbounds.evaluation.tables.checked_input import CheckedInput, Settings, check_input
from transferbounds.results import study
from transferbounds.results.evaluation_file import EvaluationFile
from transferbounds.results.folder import EVALUATION, MODEL, TASKS, digest
from transferbounds.results.model_file import ModelFile
from transferbounds.results.tables.certificate import Certificate
from transferbounds.results.tables.model import ModelFacts


def read_run(run: Certificate | Location, table: Any = None) -> FinishedRun:
    """`table` is the run's table, a DataFrame or a file, if the run cannot find it by itself."""
    path = run.out if isinstance(run, Certificate) else Path(run).expanduser()
    path = path.parent if path.name == MODEL else path
    file = ModelFile.open(path / MODEL)
    if file.kind != "table":
        raise InputError(f"{path} holds no run of `certify`, and `plan` works from no other.")
    facts = ModelFacts.read(file)
    if isinstance(run, Certificate) and run.shared_fields() != facts.certificate:
        raise InputError(f"{path} holds a later run's model. Pass that folder or its result.")
    for column in facts.embedded:
        column.encoder()

    if file.version < 4:
        checked, curve = _input_of_an_earlier_release(path, file), {}
    else:
        record = EvaluationFile(path / EVALUATION).record()
        curve = {int(labels): loss for labels, loss in record["curve"].items()}
        checked = _input(path, record, table, run._input if isinstance(run, Certificate) else None)
    if not facts.outcome.classes and checked.columns.target_range is None:
        raise InputError(
            "`plan` forecasts the guarantee on the mean, which a numeric target gets only with a "
            "range. Certify again with --target-range LOW HIGH, a range that must be known "
            "beforehand and never read off the table."
        )
    encoders = [each.name for each in facts.embedded]
    return FinishedRun(checked, facts.certificate, read_frame(path / TASKS), curve, encoders)


def _input(
    folder: Path, record: dict[str, Any], table: Any, in_memory: CheckedInput | None
) -> CheckedInput:
    if table is None and in_memory is not None:
        checked, name = in_memory, "The table"
    else:
        table = _find_table(folder, record["table"]) if table is None else table
        settings = TypeAdapter(Settings).validate_python(record["settings"] | {"learners": []})
        checked = check_input(table, settings)
        name = "The table" if checked.path is None else str(checked.path)
    if checked.digest() != record["table_digest"]:
        what = "a cell or an image" if checked.columns.image else "a cell or a row"
        raise InputError(
            f"{name} is not the one that was certified: {what} has changed. Give the certified "
            "table with --table, or run certify again."
        )
    return checked


def _find_table(folder: Path, original: str | None) -> Path:
    if original and Path(original).is_file():
        return Path(original)
    if (folder / study.TABLE).is_file():
        return folder / study.TABLE
    where = f"is no longer at {original}" if original else "was a DataFrame"
    raise InputError(
        f"The run's folder keeps no copy of its table, which {where}. Give it with --table FILE, "
        "or pass the certificate that `certify` returned."
    )


def _input_of_an_earlier_release(folder: Path, file: ModelFile) -> CheckedInput:
    """Before model version 4, a folder held a copy of the table and a study of it."""
    for name, certified in file.description["inputs"].items():
        if not (folder / name).is_file() or digest(folder / name) != certified:
            raise InputError(
                f"{folder / name} is not the one that was certified. Run certify again."
            )
    stored = yaml.safe_load((folder / study.exported_files("certify")[-1]).read_bytes())
    factory, certificate = stored["factory"], file.description["certificate"]
    embedded = file.description.get("embedded", [])
    columns = TableColumns(
        task=[factory["task"]] if isinstance(factory["task"], str) else factory["task"],
        target=factory["target"],
        features=factory["features"],
        categorical=factory["categorical"],
        target_type=factory["target_type"],
        target_range=factory["target_range"] and tuple(factory["target_range"]),
        order=factory.get("order"),
        predictions=file.description.get("predictions"),
        text=[each["column"] for each in embedded if each["medium"] == "text"],
        image=[each["column"] for each in embedded if each["medium"] == "image"],
    )
    settings = Settings(
        columns,
        certificate["labels"],
        loss=certificate["loss"],
        holdout=factory.get("holdout", []),
        encoders=[each["folder"] or each["name"] for each in embedded],
        # The table is read as it was then, when no check stopped a run.
        allow=list(CHECKS),
        seed=stored["seed"],
    )
    return check_input(folder / study.TABLE, settings)
