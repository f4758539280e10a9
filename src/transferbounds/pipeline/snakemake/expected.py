"""The verdicts that the default scale should reach, and whether a run did.

`config/verdicts.csv` holds them, each with a digest of its study. A study that has been edited
or added is another experiment, and so is not compared.
"""

import csv
import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from transferbounds.core.errors import InputError
from transferbounds.pipeline.planner.documents import read_yaml

FILE = "verdicts.csv"
JUDGED = ("verdict", "origin", "severity")
COLUMNS = ("claim", "study", *JUDGED, "digest")
_NOT_IN_DIGEST = ("scales", "paper", "subject", "numbers", "finding")
Row = Mapping[str, str]


def study_digest(path: Path) -> str:
    """A digest of what a study says at the default scale, whatever its layout and comments."""
    document = {key: value for key, value in read_yaml(path).items() if key not in _NOT_IN_DIGEST}
    return hashlib.sha256(json.dumps(document, default=str).encode()).hexdigest()[:12]


def read_expected(config: Path) -> list[dict[str, str]]:
    """The rows of `verdicts.csv` in the folder `config`; none if there is no such file."""
    path = config / FILE
    if not path.is_file():
        return []
    rows = csv.DictReader(path.read_text("utf-8-sig", "replace").splitlines(), restval="")
    if missing := [column for column in COLUMNS if column not in (rows.fieldnames or ())]:
        raise InputError(f"{path} lacks the column {missing[0]!r}. Restore the file, or delete it.")
    return list(rows)


def _verdict_text(row: Row | None) -> str:
    if row is None:
        return "missing"
    return f"{row['verdict']} ({', '.join(filter(None, [row['origin'], row['severity']]))})"


def check_verdicts(claims: Iterable[Row], config: Path) -> str:
    """Compares a run's verdicts with the expected ones, and returns what to tell the user.

    Args:
        claims: The rows of the run's `claims.parquet`.
        config: The folder with `verdicts.csv` and the studies.

    Raises:
        InputError: A verdict is not the expected one.
    """
    found = {(row["study"], row["claim"]): row for row in claims}
    files = {path.stem: path for path in (config / "studies").glob("*.yaml")}
    digests = {study: study_digest(files[study]) for study in {s for s, _ in found} & files.keys()}
    expected = [row for row in read_expected(config) if row["digest"] == digests.get(row["study"])]
    pairs = [(row, found.pop((row["study"], row["claim"]), None)) for row in expected]
    differences = [
        f"{row['claim']} in {row['study']} is {_verdict_text(got)}, not {_verdict_text(row)}"
        for row, got in pairs
        if _verdict_text(got) != _verdict_text(row)
    ]
    if differences:
        raise InputError(
            f"{len(differences)} of {len(pairs)} verdicts differ from {config / FILE}: "
            f"{'; '.join(differences)}. Every result is written, and index.html has the evidence. "
            "Mend the cause, or if the new verdict is right, put it in that file."
        )
    sentences = [f"All {len(pairs)} verdicts are as {config / FILE} expects."] if pairs else []
    if found and (config / FILE).is_file():
        sentences.append(f"{len(found)} verdict(s) of edited or added studies have no expectation.")
    return " ".join(sentences)


def check_run(root: Path, config: Path) -> str:
    """`check_verdicts` for the run whose results are in `root`."""
    # Not through pandas, whose import would take longer than a run with nothing to do.
    from pyarrow.parquet import ParquetFile

    return check_verdicts(ParquetFile(root / "claims.parquet").read().to_pylist(), config)
