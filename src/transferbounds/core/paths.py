"""Where results live, and the version of their format."""

from pathlib import Path

FORMAT = 2
STAGES = ("embedding", "factory", "source", "target", "bounds", "figure")
# The module that runs the jobs of each stage. A job's key covers that of its own stage alone.
STAGE_CODE = {stage: f"transferbounds.pipeline.worker.stages.{stage}" for stage in STAGES} | {
    "figure": "transferbounds.pipeline.figures.compose"
}
RESULTS = Path("results")
# What a figure job writes, by the endings of its files.
FIGURE_FILES = (".parquet", ".png", ".pdf", ".txt", ".bounds.parquet")


def artifact_path(stage: str, key: str, root: Path = RESULTS) -> Path:
    return root / stage / f"{key}.parquet"


def log_path(stage: str, key: str, root: Path = RESULTS) -> Path:
    return root / "logs" / stage / f"{key}.log"


def plugin_module(file: Path) -> str:
    """The name in `sys.modules` under which a user's file runs."""
    return f"transferbounds_plugin_{file.resolve().stem}"


def workflow_root() -> Path:
    """The folder with the Snakefile: inside an installed package, or else the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "_workflow" if (package / "_workflow").is_dir() else package.parents[1]


SNAKEFILE = str(workflow_root() / "Snakefile")
MANUAL = workflow_root() / "docs"
