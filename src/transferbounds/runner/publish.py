"""Gives the current results their fixed names. It runs every time, so doing nothing is cheap."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from transferbounds.core.atomic import replacing
from transferbounds.core.paths import FIGURE_FILES
from transferbounds.report.scope import Scope

_PACKAGE = Path(__file__).parents[1]
_REPORT = ("summary.py", "front_page.py", "latex.py", "tally.py", "index.html")
_CODE = ("runner/publish.py", "tables/write.py", *(f"report/{name}" for name in _REPORT))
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

    # By content, since a job that is run again, say on another device, keeps its name.
    joined = [Path(f"{stem}{ending}") for stem in current.values() for ending in _JOINED]
    inputs = [*map(_digest, [*joined, *(_PACKAGE / name for name in _CODE)])]
    outputs = [*_SUMMARIES, *(name.format(study) for study in current for name in _EXPORTED)]
    skipped = [study for study in skipped if study not in current]
    scope = Scope(scale, skipped, [study for study in planned if study not in (*current, *skipped)])

    def state() -> str:
        return json.dumps([scope, inputs, [_digest(root / name) for name in outputs]])

    stamp = root / ".published.json"
    if not stamp.is_file() or stamp.read_text() != state():
        from transferbounds.report.summary import export, write_summaries

        for study, stem in current.items():
            export(root, study, Path(f"{stem}.parquet"))
        write_summaries(root, current, scope)
        stamp.write_text(state())
    return list(current)
