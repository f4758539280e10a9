"""`transferbounds init`: an editable copy of the packaged config, studies and Slurm profile."""

import argparse
import shlex
import shutil
from pathlib import Path

from transferbounds.core.errors import InputError
from transferbounds.core.paths import workflow_root


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", type=Path, metavar="DIR", help="made if it does not exist")


def run(args: argparse.Namespace) -> None:
    root = workflow_root()
    copies = {
        args.directory / path.relative_to(root): path
        for folder in ("config", "profiles/slurm")
        for path in sorted((root / folder).rglob("*"))
        if path.is_file()
    }
    for copy, original in copies.items():
        if copy.exists() and copy.read_bytes() != original.read_bytes():
            raise InputError(
                f"{copy} exists and differs from the packaged file, so nothing was written. "
                "Choose another directory, or move that file away."
            )
    for copy, original in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
    studies = sum(copy.parent.name == "studies" for copy in copies)
    print(f"Wrote config/config.yaml and {studies} studies. To run one:")
    print(f"  cd {shlex.quote(str(args.directory))}")
    print("  transferbounds run --config 'studies=[label_efficiency]'")
