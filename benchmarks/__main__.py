"""Runs the benchmarks on one thread and writes `results/benchmarks.parquet`."""

import argparse
import platform
import tempfile
from importlib import import_module
from pathlib import Path

import pandas as pd
import torch
from threadpoolctl import threadpool_limits

from benchmarks import certify_scaling, full_scale, heads, networks, stability, workflow
from transferbounds.core.artifacts.files import write_table


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        groups = {
            "heads": heads.measure,
            "networks": networks.measure,
            "stability": stability.measure,
            "certify": certify_scaling.measure,
            # These peers take long to import, so only their own groups do.
            "easyfsl": lambda: import_module("benchmarks.episode_scoring").measure(),
            "setfit": lambda: import_module("benchmarks.new_intents").measure(args.data),
            "scaling": workflow.scaling,
            "streaming": workflow.streaming,
            "full_scale": full_scale.measure,
            "default_run": lambda: workflow.default_run(args.keep or Path(scratch)),
        }
        parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
        parser.add_argument("--only", nargs="+", choices=list(groups), default=list(groups))
        parser.add_argument("--keep", type=Path, help="a new folder for the default run's results")
        parser.add_argument("--data", type=Path, help="a folder that has clinc150.json")
        args: argparse.Namespace = parser.parse_args()
        if args.keep:
            args.keep.mkdir(parents=True)
        torch.set_num_threads(1)
        rows = []
        with threadpool_limits(1):
            for row in (row for name in args.only for row in groups[name]()):
                rows.append(row)
                verdict = "met" if row["met"] else "MISSED"
                print(f"{row['work']}: {row['ratio']:.3g}, target {row['target']:.3g}, {verdict}")
                print(f"    {row['detail']}", flush=True)
    machine = {"meta": {"platform": platform.platform(), "torch": torch.__version__}}
    write_table(Path("results/benchmarks.parquet"), pd.DataFrame(rows), machine)


main()
