"""A user's kinds, small enough to run many times in this process."""

import textwrap

from in_process import run_jobs
from workspace import write_study

from transferbounds.core.paths import RESULTS
from transferbounds.pipeline.planner.plan import make_plan
from transferbounds.pipeline.planner.settings import RunSettings

_HEADER = "from pathlib import Path\nimport numpy as np\nfrom transferbounds import extend\n"
_STUDY = {
    "question": "Does it run?",
    "factory": {"kind": "teacher", "inputs": 3, "tasks": 4, "samples": 6},
    "replicates": 2,
    "figure": {"kind": "curves", "x": "labels"},
}
TARGET = {"labels": [2], "queries": 4, "tasks": {"validation": 0, "certificate": 10, "truth": 5}}


def write(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))
    return path


def write_plugin(folder, code, **sections):
    """`mine.py`, whose own code starts at line 4, and a study with these sections."""
    write(folder, "mine.py", _HEADER + textwrap.dedent(code).lstrip("\n"))
    write(folder, "config/config.yaml", "plugins: [mine.py]")
    write_study(folder, "mine", _STUDY | sections)


def write_formula(folder, **studies):
    """The lightest studies: a bound for each listed number, which fails if that is negative."""
    code = """
    import math
    import sys

    @extend("bounds")
    def root(job, *, of: float):
        print("under", sys.executable, np.__file__)
        yield {"bound": "root", "quantity": "risk", "labels": of**2, "value": math.sqrt(of)}
    """
    write(folder, "mine.py", _HEADER + textwrap.dedent(code))
    write(folder, "config/config.yaml", "plugins: [mine.py]")
    for name, values in studies.items():
        study = {
            "question": "Does it run?",
            "bounds": {"kinds": ["root"], "of": 1},
            "sweep": {"bounds.of": values},
            "figure": {"kind": "curves", "x": "labels", "series": [{"bounds": {}}]},
        }
        write_study(folder, name, study)


def last_jobs():
    """What the figure of the working directory's study reads."""
    return list(make_plan({}).figures["mine"].inputs.values())


def run(jobs):
    """Returns the path of the last."""
    run_jobs(jobs, RESULTS, RunSettings())
    return jobs[-1].path
