"""Gives the current results their fixed names. It runs every time, so doing nothing is cheap."""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from transferbounds.core.atomic import replacing
from transferbounds.core.paths import FIGURE_FILES
from transferbounds.pipeline.figures.scope import Scope

logger = logging.getLogger("snakemake.logging")
_PACKAGE = Path(__file__).parents[2]
# An edit to any of these rewrites the exports and the summaries.
_CODE = (
    "pipeline/snakemake/publish.py",
    "pipeline/snakemake/measurements.py",
    "data/write.py",
    "pipeline/figures/*.*",
)
_SUMMARIES = ("bounds.parquet", "claims.parquet", "numbers.csv", "index.html")
_FIGURE_TABLES = (".parquet", ".bounds.parquet")
_COPIED = (".parquet", ".png", ".pdf", ".txt")
_EXPORTS = ("tables/{}.csv", "tables/{}.tex", "figures/{}.tex")


def publish(
    root: Path,
    keys: Mapping[str, str],
    scale: str,
    planned: Iterable[str] = (),
    skipped: Iterable[str] = (),
) -> list[str]:
    """Copies the figures, and writes their exports, the joined tables and the page.

    Args:
        root: The folder of results.
        keys: The key of each study's figure.
        scale: The scale of the run, which the page names.
        planned: All valid studies. The page names those that have no current figure.
        skipped: The studies that were not run because they need a download.

    Returns:
        The current studies, which are those whose figure is stored.
    """
    current = {
        study: root / "figure" / key
        for study, key in keys.items()
        if all((root / "figure" / f"{key}{ending}").exists() for ending in FIGURE_FILES)
    }
    for table in (root / "figures").glob("*.parquet"):
        if table.stem not in current and _was_published(table):
            _withdraw(root, table.stem)
    for study, stem in current.items():
        copy_figure(root, study, stem)
    skipped = [study for study in skipped if study not in current]
    missing = [study for study in planned if study not in current and study not in skipped]
    _write_derived_files(root, current, Scope(scale, skipped, missing))
    return list(current)


def _was_published(table: Path) -> bool:
    """Tells a figure's table from a file that the user put in the same folder."""
    from transferbounds.core.artifacts.files import read_record

    with suppress(ValueError):
        return bool(read_record(table).get("params", {}).get("study") == table.stem)
    return False


def _withdraw(root: Path, study: str) -> None:
    for name in _EXPORTS:
        (root / name.format(study)).unlink(missing_ok=True)
    # The table goes last, since it is what marks the other files as ours.
    for ending in reversed(_COPIED):
        (root / "figures" / f"{study}{ending}").unlink(missing_ok=True)


def copy_figure(root: Path, study: str, stem: Path) -> None:
    """Gives a figure its fixed name. `stem` is its keyed path without an ending."""
    for ending in _COPIED:
        original, copy = Path(f"{stem}{ending}"), root / "figures" / f"{study}{ending}"
        if not copy.is_file() or copy.read_bytes() != original.read_bytes():
            with replacing(copy) as temporary:
                shutil.copyfile(original, temporary)


def _digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class _Stamps:
    """Remembers from what each derived file was last written, and how it then looked."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._path = root / ".published"
        self._code = [_digest(path) for name in _CODE for path in sorted(_PACKAGE.glob(name))]
        self._old = self._path.read_text().split() if self._path.is_file() else []
        self._new: list[str] = []

    def _stamp(self, inputs: object, outputs: Iterable[str]) -> str:
        text = json.dumps([self._code, inputs, [_digest(self._root / name) for name in outputs]])
        return hashlib.sha256(text.encode()).hexdigest()

    def is_current(self, inputs: object, outputs: Iterable[str]) -> bool:
        return self._stamp(inputs, outputs) in self._old

    def add(self, inputs: object, outputs: Iterable[str]) -> None:
        self._new.append(self._stamp(inputs, outputs))

    def save(self) -> None:
        if self._new != self._old:
            self._path.write_text("\n".join(self._new))


def _write_derived_files(root: Path, current: Mapping[str, Path], scope: Scope) -> None:
    """Writes those that are out of date. Their writers import pandas, so only then."""
    stamps = _Stamps(root)
    # By content, since a job that is run again, say on another device, keeps its name.
    tables = {
        study: [_digest(Path(f"{stem}{ending}")) for ending in _FIGURE_TABLES]
        for study, stem in current.items()
    }
    for study, stem in current.items():
        exports = [name.format(study) for name in _EXPORTS]
        if not stamps.is_current(tables[study], exports):
            from transferbounds.pipeline.figures.summary import export

            export(root, study, Path(f"{stem}.parquet"))
        stamps.add(tables[study], exports)

    if not stamps.is_current([scope, tables], _SUMMARIES):
        from transferbounds.pipeline.figures.summary import write_summaries

        write_summaries(root, current, scope)
    stamps.add([scope, tables], _SUMMARIES)

    left_out = []
    if not stamps.is_current(tables, ["measurements.parquet"]):
        from transferbounds.pipeline.snakemake.measurements import write_measurements

        figures = {study: Path(f"{stem}.parquet") for study, stem in current.items()}
        left_out = write_measurements(root, figures)
    if left_out:
        logger.warning(
            f"measurements.parquet leaves out {', '.join(left_out)}: not all of their targets' "
            f"artifacts are whole in {root / 'target'}."
        )
    else:
        stamps.add(tables, ["measurements.parquet"])
    stamps.save()
