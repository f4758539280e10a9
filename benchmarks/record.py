"""The stored results of the benchmarks, from which `docs/reference/benchmarks.md` is written.

A benchmark ends with one call of `record`, which replaces its file in `benchmarks/results`.
"""

import json
import os
import platform
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "results"


@dataclass(frozen=True)
class Record:
    title: str
    method: str
    """Whole sentences of Markdown: what was measured, on what data, and against what."""
    rows: list[dict[str, str]]
    """The table, by its headings. A cell holds one figure, as it is to be shown."""
    remarks: str
    """What stands below the table, such as a target that was missed."""
    command: str
    machine: str
    commit: str
    cpu_seconds: int

    @classmethod
    def read(cls, path: Path) -> "Record":
        return cls(**json.loads(path.read_text("utf-8")))


def cpu_seconds() -> float:
    """Of this process and the children that have ended."""
    return sum(os.times()[:4])


def record(
    name: str,
    rows: Sequence[Mapping[str, object]],
    *,
    title: str,
    method: str,
    command: str,
    remarks: str = "",
    started: float = 0.0,
) -> None:
    """Stores a benchmark's table, with the machine, the commit and the CPU time since `started`."""
    stored = Record(
        title=title,
        method=" ".join(method.split()),
        rows=[{heading: str(cell) for heading, cell in row.items()} for row in rows],
        remarks=" ".join(remarks.split()),
        command=command,
        machine=_processor(),
        commit=_commit(),
        cpu_seconds=round(cpu_seconds() - started),
    )
    FOLDER.mkdir(exist_ok=True)
    text = json.dumps(asdict(stored), indent=1, ensure_ascii=False)
    (FOLDER / f"{name}.json").write_text(text + "\n", "utf-8")


def _processor() -> str:
    # On Linux, `platform.processor` gives only the architecture.
    about = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    name = re.sub(r"\((R|TM)\)", "", model[1]) if model else platform.processor()
    return f"{name}, {platform.system()}"


def _commit() -> str:
    command = ["git", "rev-parse", "--short", "HEAD"]
    found = subprocess.run(command, cwd=FOLDER.parent, capture_output=True, text=True)
    return found.stdout.strip() or "unknown"
