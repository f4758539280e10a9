"""Starts the packaged workflow."""

import sys
from collections.abc import Sequence

from transferbounds.core.paths import SNAKEFILE


def snakemake_command(options: Sequence[str]) -> list[str]:
    return [sys.executable, "-P", "-m", "snakemake", "--snakefile", SNAKEFILE, *options]
