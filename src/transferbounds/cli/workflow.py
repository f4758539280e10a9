"""`transferbounds init` and `transferbounds run`: the workflow, for those with no checkout."""

import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from transferbounds.core.errors import InputError
from transferbounds.core.paths import SNAKEFILE, workflow_root


def init(directory: Path, /) -> None:
    """Write an editable config and studies, and the Slurm profile. No file is overwritten.

    Args:
        directory: Where to write them. It is made if it does not exist.
    """
    root = workflow_root()
    copies = {
        directory / path.relative_to(root): path
        for folder in ("config", "profiles/slurm")
        for path in sorted((root / folder).rglob("*"))
        if path.is_file()
    }
    for copy, original in copies.items():
        _check_nothing_is_lost(copy, original)
    for copy, original in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy)
    studies = sum(copy.parent.name == "studies" for copy in copies)
    # `cd` would take a name that starts with a hyphen for an option.
    destination = f"./{directory}" if str(directory).startswith("-") else str(directory)
    print(f"Wrote config/config.yaml and {studies} studies. To run one:")
    print(f"  cd {shlex.quote(destination)}")
    print("  transferbounds run --config 'studies=[label_efficiency]'")


def _check_nothing_is_lost(copy: Path, original: Path) -> None:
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


def run(*options: str) -> NoReturn:
    """Run the studies here.

    Args:
        options: Any of Snakemake's options, such as `--config scale=smoke`.
    """
    words = list(options)
    for index in range(1, len(words)):
        # So that `--workflow-profile profiles/slurm` works where `init` has not copied it.
        packaged = workflow_root() / words[index]
        is_profile = words[index - 1] == "--workflow-profile"
        if is_profile and not Path(words[index]).exists() and packaged.exists():
            words[index] = str(packaged)
    command = snakemake_command(words)
    os.execv(command[0], command)


def snakemake_command(options: Sequence[str]) -> list[str]:
    """The command line that runs the packaged workflow with this Python."""
    return [sys.executable, "-P", "-m", "snakemake", "--snakefile", SNAKEFILE, *options]
