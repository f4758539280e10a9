"""Runs the workflow in a folder of its own, for tests."""

import os
import subprocess
from pathlib import Path

import yaml

from transferbounds.launch import snakemake_command

REPOSITORY = Path(__file__).resolve().parents[1]


def write_study(folder, name, study):
    path = folder / "config/studies" / f"{name}.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(study if isinstance(study, str) else yaml.safe_dump(study, sort_keys=False))
    return path


def snakemake(folder, *options, check=True, env=None):
    done = subprocess.run(
        snakemake_command(options),
        cwd=folder,
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert not check or done.returncode == 0, done.stdout[-4000:]
    return done
