"""`transferbounds init`: an editable copy of the packaged config, studies and Slurm profile."""

import argparse
import os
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
        for folder in copy.parents:
            if os.path.lexists(folder) and not folder.is_dir():
                raise InputError(
                    f"{folder} is not a folder, so nothing was written. Choose another directory, "
                    "or move that away."
                )
        is_same = copy.is_file() and copy.read_bytes() == original.read_bytes()
        if os.path.lexists(copy) and not is_same:
            raise InputError(
                f"{copy} exists and differs from the packaged file, so nothing was written. "
                "Choose another directory, or move that file away."
            )
    for copy, original in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
    studies = sum(copy.parent.name == "studies" for copy in copies)
    print(f"Wrote config/config.yaml and {studies} studies. To run one:")
    dot = "./" if str(args.directory).startswith("-") else ""
    print(f"  cd {shlex.quote(f'{dot}{args.directory}')}")
    print("  transferbounds run --config 'studies=[label_efficiency]'")
