"""The workflow as a whole: how it grows, and what Snakemake and start-up cost."""

import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from benchmarks.timing import Row, Usage, at_most, usage
from transferbounds.cli.workflow import snakemake_command


def _work(folder: Path) -> float:
    """CPU seconds inside kinds, from after their imports until their files are written."""
    logs = (path.read_text() for path in folder.glob("results/logs/*/*.log"))
    return sum(float(seconds) for log in logs for seconds in re.findall(r"^work: (\S+)", log, re.M))


def _run(study: dict[str, Any], *options: str) -> tuple[Usage, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "config/studies").mkdir(parents=True)
        (folder / "config/studies/timed.yaml").write_text(yaml.safe_dump(study))
        return usage(snakemake_command(["--cores", "1", *options]), folder), _work(folder)


def _study(tasks: int, samples: int, new_tasks: int, **source: Any) -> dict[str, Any]:
    return {
        "question": "How long does it take?",
        "factory": {"kind": "teacher", "inputs": 8, "tasks": tasks, "samples": samples},
        "source": {"kind": "joint_erm", "network": {"hidden": [4], "activation": "tanh"}, **source},
        "target": {"kinds": ["frozen"], "tasks": {"certificate": new_tasks, "truth": new_tasks}},
        "bounds": {"kinds": ["heldout_mean"]},
        "replicates": 1,
        "figure": {"kind": "curves", "x": "labels"},
    }


def scaling() -> Iterator[Row]:
    (usual, usual_work), (larger, larger_work) = (_run(_study(k, 100, k)) for k in (2000, 20_000))
    detail = f"{larger_work:.1f} against {usual_work:.1f} CPU s of work, start-up left out"
    yield at_most("Ten times the tasks: time", larger_work / usual_work, 12, detail)
    detail = f"{larger.peak_mb:.0f} against {usual.peak_mb:.0f} MB"
    yield at_most("Ten times the tasks: memory", larger.peak_mb / usual.peak_mb, 10, detail)
    small, large = (
        _run(_study(8, 10, 10) | {"sweep": {"factory.tasks": list(range(1, jobs // 4 + 1))}}, "-n")[
            0
        ]
        for jobs in (1000, 10_000)
    )
    detail = f"{large.cpu:.1f} against {small.cpu:.1f} CPU s"
    yield at_most("A dry run of 10,000 jobs against 1,000", large.cpu / small.cpu, 10, detail)


def streaming() -> Iterator[Row]:
    study = _study(100_000, 1000, 200, steps=20, passes=2, batch=100_000, head_learning_rate=0.3)
    used, _ = _run(study)
    detail = f"peak {used.peak_mb:.0f} MB, {used.cpu:.0f} CPU s"
    yield at_most(
        "100 million samples, written and trained on: memory over 2 GB",
        used.peak_mb / 2000,
        1,
        detail,
    )


def default_run(folder: Path) -> Iterator[Row]:
    """Runs every study in `folder`, which must have no results yet."""
    whole = usage(snakemake_command([]), folder)
    overhead = whole.cpu - _work(folder)
    detail = (
        f"{overhead:.0f} of {whole.cpu:.0f} CPU s; the run took "
        f"{whole.wall / 60:.1f} minutes, and its largest process {whole.peak_mb:.0f} MB"
    )
    yield at_most("Start-up and scheduling in the default run", overhead / whole.cpu, 1 / 3, detail)
    with tempfile.TemporaryDirectory() as name:
        Path(name, "Snakefile").touch()
        empty = [sys.executable, "-m", "snakemake", "--cores", "all"]
        pairs = [(usage(snakemake_command([]), folder), usage(empty, Path(name))) for _ in range(5)]
    idle, bare = (min(used.cpu for used in side) for side in zip(*pairs, strict=True))
    detail = f"{idle:.2f} against {bare:.2f} CPU s for an empty Snakefile"
    yield at_most("A run with nothing to do", idle / bare, 3, detail)
