"""Gives the current results their fixed names. It runs every time, so doing nothing is cheap."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from transferbounds.core.atomic import replacing
from transferbounds.core.paths import FIGURE_FILES
from transferbounds.pipeline.figures.scope import Scope

_PACKAGE = Path(__file__).parents[2]
_REPORT = ("summary.py", "front_page.py", "latex.py", "tally.py", "index.html")
_CODE = (
    "pipeline/snakemake/publish.py",
    "data/write.py",
    *(f"pipeline/figures/{name}" for name in _REPORT),
)
_SUMMARIES = ("bounds.parquet", "claims.parquet", "numbers.csv", "index.html")
_JOINED = (".parquet", ".bounds.parquet")
_COPIED = (".parquet", ".png", ".pdf", ".txt")
_EXPORTED = ("tables/{}.csv", "tables/{}.tex", "figures/{}.tex")


def _digest(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None


def _is_ours(path: Path) -> bool:
    """Whether a figure's table was published, even if the record of that has been lost."""
    from transferbounds.core.artifacts.files import read_record

    with suppress(ValueError):
        return bool(read_record(path).get("params", {}).get("study") == path.stem)
    return False


def _derive(root: Path, current: Mapping[str, Path], scope: Scope) -> None:
    """Writes the exports and the summaries, unless they and their inputs are as they last were."""
    stamp, code = root / ".published", [_digest(_PACKAGE / name) for name in _CODE]
    before, after = stamp.read_text().split() if stamp.is_file() else [], []

    def state(inputs: object, outputs: Iterable[str]) -> str:
        text = json.dumps([code, inputs, [_digest(root / name) for name in outputs]])
        return hashlib.sha256(text.encode()).hexdigest()

    # By content, since a job that is run again, say on another device, keeps its name.
    tables = {s: [_digest(Path(f"{stem}{end}")) for end in _JOINED] for s, stem in current.items()}
    for study, stem in current.items():
        exported = [name.format(study) for name in _EXPORTED]
        if state(tables[study], exported) not in before:
            from transferbounds.pipeline.figures.summary import export

            export(root, study, Path(f"{stem}.parquet"))
        after.append(state(tables[study], exported))
    if state([scope, tables], _SUMMARIES) not in before:
        from transferbounds.pipeline.figures.summary import write_summaries

        write_summaries(root, current, scope)
    after.append(state([scope, tables], _SUMMARIES))
    if after != before:
        stamp.write_text("\n".join(after))


def publish(
    root: Path,
    keys: Mapping[str, str],
    scale: str,
    planned: Iterable[str] = (),
    skipped: Iterable[str] = (),
) -> list[str]:
    """`keys` has the key of every study's figure. Returns the current studies: those with files.

    The page names those of the `planned` studies, and those `skipped` for a download, that are not.
    """
    current = {
        study: root / "figure" / key
        for study, key in keys.items()
        if all((root / "figure" / f"{key}{ending}").exists() for ending in FIGURE_FILES)
    }
    copies = {
        root / "figures" / f"{study}{ending}": Path(f"{stem}{ending}")
        for study, stem in current.items()
        for ending in _COPIED
    }
    for table in (root / "figures").glob("*.parquet"):
        if table not in copies and _is_ours(table):
            for name in _EXPORTED:
                (root / name.format(table.stem)).unlink(missing_ok=True)
            for ending in reversed(_COPIED):
                table.with_suffix(ending).unlink(missing_ok=True)
    for copy, original in copies.items():
        if not copy.is_file() or copy.read_bytes() != original.read_bytes():
            with replacing(copy) as temporary:
                shutil.copyfile(original, temporary)

    skipped = [study for study in skipped if study not in current]
    scope = Scope(scale, skipped, [study for study in planned if study not in (*current, *skipped)])
    _derive(root, current, scope)
    return list(current)
