"""Where a figure stands in the page that `snakemake --report` writes."""

import sys
from collections.abc import Callable
from typing import Any

from transferbounds.pipeline.planner.planned import PlannedJob

# Snakemake would take a word in braces for a wildcard.
_BRACES = str.maketrans("{}", "()")


def is_only_reporting() -> bool:
    """Whether this is `snakemake --report`, which runs no job and needs every figure it is given.

    Snakemake does not tell a Snakefile, so this reads the command line.
    """
    options = {word.partition("=")[0] for word in sys.argv}
    return "--report" in options and "--report-after-run" not in options


def report_labels(job_of: Callable[[Any], PlannedJob]) -> dict[str, Callable[[Any], Any]]:
    """Arguments of Snakemake's `report`. `job_of` finds a figure's job by its wildcards."""

    def text(wildcards: Any, key: str) -> str:
        return str(job_of(wildcards).params[key]).translate(_BRACES)

    return {
        "category": lambda wildcards: text(wildcards, "subject") or "Other studies",
        "labels": lambda wildcards: {key: text(wildcards, key) for key in ("study", "question")},
    }
