"""`transferbounds gc`: removes the artifacts that no study needs at any scale."""

import argparse
import sys
from collections import Counter

from transferbounds.core.errors import InputError
from transferbounds.pipeline.snakemake.inventory import config_pairs, job_files, key_of, users
from transferbounds.pipeline.snakemake.supervision import lock_directory


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="do not ask")
    parser.add_argument("--dry-run", action="store_true", help="list the files and remove none")
    parser.add_argument(
        "--config",
        nargs="+",
        default=[],
        metavar="key=value",
        help="as in `run`; with scale=NAME, only what that scale needs is kept",
    )


def run(args: argparse.Namespace) -> int:
    files = list(job_files())
    overrides = config_pairs(args.config)
    scales = [overrides["scale"]] if "scale" in overrides else ["smoke", "default", "full"]
    # A study that is too large to run here may have run elsewhere.
    overrides["limits"] = dict.fromkeys(("samples", "memory_mb"), 10**18)
    needed = {job for scale in scales if files for job in users(overrides | {"scale": scale})}
    unneeded = [(stage, path) for stage, path in files if (stage, key_of(path)) not in needed]
    if not unneeded:
        print("Nothing to remove.")
        return 0
    stages = ", ".join(f"{n} of {stage}" for stage, n in Counter(s for s, _ in unneeded).items())
    megabytes = sum(path.stat().st_size for _, path in unneeded) / 1e6
    summary = f"{len(unneeded)} files ({stages}; {megabytes:.1f} MB)"
    if args.dry_run:
        print(*(path for _, path in unneeded), f"Would remove {summary}.", sep="\n")
        return 0
    lock_directory()
    if not args.yes:
        print(f"No study needs {summary}. Remove them? [y/N] ", end="", file=sys.stderr, flush=True)
        answer = sys.stdin.readline()
        if not answer:
            raise InputError("there was no answer, so nothing was removed. Pass --yes to go ahead.")
        if answer.strip().lower() not in ("y", "yes"):
            print("Nothing was removed.")
            return 1
    for _, path in unneeded:
        path.unlink(missing_ok=True)
    print(f"Removed {summary}.")
    return 0
