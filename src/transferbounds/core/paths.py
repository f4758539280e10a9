"""Where results live, and the version of their format."""

from pathlib import Path

FORMAT = 1
STAGES = ("factory", "source", "target", "bounds", "figure")
RESULTS = Path("results")
# What a figure job writes, by the endings of its files.
FIGURE_FILES = (".parquet", ".png", ".pdf", ".bounds.parquet")


def artifact_path(stage: str, key: str, root: Path = RESULTS) -> Path:
    return root / stage / f"{key}.parquet"


def log_path(stage: str, key: str, root: Path = RESULTS) -> Path:
    return root / "logs" / stage / f"{key}.log"


def workflow_root() -> Path:
    """The folder with the Snakefile: inside an installed package, or else the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "_workflow" if (package / "_workflow").is_dir() else package.parents[1]


SNAKEFILE = str(workflow_root() / "Snakefile")
