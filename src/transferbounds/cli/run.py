"""`transferbounds run`: Snakemake on the packaged workflow, with every option passed through."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from transferbounds.core.paths import workflow_root
from transferbounds.pipeline.snakemake.launch import snakemake_command


def run(options: Sequence[str]) -> NoReturn:
    words = list(options)
    for index, word in enumerate(words[1:], 1):
        # So that `--workflow-profile profiles/slurm` works where `init` has not copied it.
        packaged = workflow_root() / word
        if (
            words[index - 1] == "--workflow-profile"
            and not Path(word).exists()
            and packaged.exists()
        ):
            words[index] = str(packaged)
    command = snakemake_command(words)
    os.execv(command[0], command)
