"""Gives the current results their fixed names. It runs every time, so doing nothing is cheap."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from transferbounds.core.atomic import replacing
from transferbounds.core.paths import FIGURE_FILES

_PACKAGE = Path(__file__).parents[1]
_CODE = ("runner/publish.py", "report/summary.py", "report/tally.py", "report/index.html")
_SUMMARIES = ("bounds.parquet", "claims.parquet", "numbers.csv", "index.html")
_JOINED = (".parquet", ".bounds.parquet")
_COPIED = (".parquet", ".png", ".pdf")


def _digest(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None


def _is_ours(path: Path) -> bool:
    """Whether a figure's table was published, even if the record of that has been lost."""
    from transferbounds.core.artifacts.files import read_record

    with suppress(ValueError):
        return bool(read_record(path).get("params", {}).get("study") == path.stem)
    return False


def publish(root: Path, keys: Mapping[str, str], scale: str) -> list[str]:
    """`keys` has the key of every study's figure. Returns the current studies: those with files."""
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
            for ending in reversed(_COPIED):
                table.with_suffix(ending).unlink(missing_ok=True)
    for copy, original in copies.items():
        if not copy.is_file() or copy.read_bytes() != original.read_bytes():
            with replacing(copy) as temporary:
                shutil.copyfile(original, temporary)

    # By content, since a job that is run again, say on another device, keeps its name.
    joined = [Path(f"{stem}{ending}") for stem in current.values() for ending in _JOINED]
    inputs = [*map(_digest, [*joined, *(_PACKAGE / name for name in _CODE)])]

    def state() -> str:
        return json.dumps([scale, inputs, [_digest(root / name) for name in _SUMMARIES]])

    stamp = root / ".published.json"
    if not stamp.is_file() or stamp.read_text() != state():
        from transferbounds.report.summary import write_summaries

        write_summaries(root, current, scale)
        stamp.write_text(state())
    return list(current)
