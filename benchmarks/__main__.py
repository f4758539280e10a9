"""Measures speed and memory on one thread, stores each group's table, and rewrites their page."""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import torch
from threadpoolctl import threadpool_limits

from benchmarks import page
from benchmarks.record import cpu_seconds, record
from benchmarks.timing import Row


class Group(NamedTuple):
    function: str
    """The module and the function that yields its rows. It is imported only if it is run."""
    title: str
    method: str


_TURNS = "The two sides take turns, and the least CPU time of each counts."
GROUPS = {
    "heads": Group(
        "heads.measure",
        "Fitting many heads at once",
        "One batched solver fits a logistic regression to each of many random tasks. It is "
        "compared with a loop over the fastest of five solvers of scikit-learn, and must reach "
        f"as low an objective. {_TURNS}",
    ),
    "networks": Group(
        "networks.measure",
        "Training on many tasks at once",
        "Batched training is compared with the same arithmetic in a torch loop over the tasks, "
        f"and must give the same losses or weights. {_TURNS}",
    ),
    "posterior_step": Group(
        "posterior_step.measure",
        "Training a posterior",
        "The ratio is the time of a training step of `certify_network` over that of a plain "
        f"step of Adam on the same network. {_TURNS}",
    ),
    "stability": Group(
        "stability.measure",
        "Measuring stability",
        "The change in a ridge model when one row is replaced is found by rank-two updates. That "
        f"is compared with fitting each model afresh, and must give the same result. {_TURNS}",
    ),
    "easyfsl": Group(
        "episode_scoring.measure",
        "Scoring few-shot tasks, beside easyfsl",
        "Both sides classify by the nearest class mean, on the same random features and tasks, "
        f"and must make the same predictions. {_TURNS}",
    ),
    "setfit": Group(
        "new_intents.measure",
        "Learning new intents, beside SetFit",
        "Both sides get the same tasks of unseen intents of CLINC150, and the encoder MiniLM, "
        "which SetFit fine-tunes for each task. The time covers learning a task and labelling 75 "
        "sentences, embedding included. It leaves out what we learn once from other intents.",
    ),
    "certify": Group(
        "certify_scaling.measure",
        "How certify grows",
        "Each ratio is the cost with ten times the size over that with the original size, on "
        "synthetic tables. Each run is a fresh process. Its time leaves out the imports, and its "
        "memory includes the libraries.",
    ),
    "scaling": Group(
        "workflow.scaling",
        "How the pipeline grows",
        "Each ratio is the cost of a study of ten times the size over that of the original, "
        "which has 2,000 tasks or 1,000 jobs.",
    ),
    "streaming": Group(
        "workflow.streaming",
        "A study that does not fit in memory",
        "The study draws 100,000 tasks of 1,000 samples, and trains on them from the disk.",
    ),
    "full_scale": Group(
        "full_scale.measure",
        "The full scale",
        "Each subject's heaviest cell runs at its full size with few replicates, and its time is "
        "scaled up. The ratio is the largest share that a job uses of the memory or the time "
        "that it would ask a cluster for.",
    ),
    "default_run": Group(
        "workflow.default_run",
        "The default run",
        "Every study that needs no download runs in an empty folder. The first ratio is the "
        "share of the CPU time that is spent outside the jobs' own work. The second compares a "
        "run that finds nothing to do with an empty Snakefile.",
    ),
}


def store(name: str, rows: list[Row], started: float) -> None:
    missed = [f"{row.work}: {row.shortfall}." for row in rows if row.shortfall]
    record(
        name,
        [row.shown() for row in rows],
        title=GROUPS[name].title,
        method=GROUPS[name].method,
        command=f"python -m benchmarks --only {name}",
        remarks=" ".join(["**Short of our aim.**", *missed]) if missed else "",
        started=started,
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="*", choices=list(GROUPS), default=list(GROUPS))
    parser.add_argument("--keep", type=Path, help="a new folder for the default run's results")
    parser.add_argument("--data", type=Path, help="a folder that has clinc150.json")
    given = parser.parse_args()
    if given.keep:
        given.keep.mkdir(parents=True)
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        arguments = {"setfit": [given.data], "default_run": [given.keep or Path(scratch)]}
        for name in given.only:
            started = cpu_seconds()
            module, function = GROUPS[name].function.split(".")
            measure = getattr(import_module(f"benchmarks.{module}"), function)
            with threadpool_limits(1):
                rows = list(measure(*arguments.get(name, [])))
            store(name, rows, started)
            for row in rows:
                print(*row.shown().values(), row.shortfall, sep="\n    ", flush=True)
    page.write()


if __name__ == "__main__":
    main()
