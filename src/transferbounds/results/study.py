"""A study that is exported to a run's folder, with a copy of its table, for the pipeline."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from transferbounds.core.artifacts.files import open_verified
from transferbounds.core.errors import InputError
from transferbounds.data.frames import write_copy
from transferbounds.results.folder import Folder

TABLE, CONFIG, STUDIES = "table.parquet", "config/config.yaml", "config/studies"
# The table's own limits were checked; the planner's guess assumes that every task is the largest.
# The user has asked for any model or data set that the study names.
SETTINGS = "limits: {samples: 10000000000000, memory_mb: 10000000000000}\ndownloads: true\n"
# Where the pipeline keeps rows of the table, encoded or embedded.
_ARTIFACTS_OF_ROWS = (
    "results/factory/*.parquet",
    "results/embedding/*.parquet",
    "cross_validation/*/*.parquet",
)


class _Dumper(yaml.SafeDumper):
    """Quotes any text but a plain word, so that no column or task is read back as a number."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        plain = data.isascii() and data.replace(".", "_").isidentifier()
        return self.represent_scalar("tag:yaml.org,2002:str", data, None if plain else '"')

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_str)


def study_text(study: Mapping[str, Any]) -> str:
    return yaml.dump(study, Dumper=_Dumper, sort_keys=False, default_flow_style=None)


def exported_files(command: str) -> tuple[str, str, str]:
    """The table, the run's settings and the study."""
    return TABLE, CONFIG, f"{STUDIES}/{command}.yaml"


def export(folder: Folder, study: Mapping[str, Any], table: pd.DataFrame | None) -> None:
    """Writes the study, and the table that it calls `TABLE` if there is one."""
    if table is not None:
        with folder.writing(folder.path / TABLE) as temporary:
            write_copy(table, temporary)
    folder.write_text(CONFIG, SETTINGS)
    folder.write_text(exported_files(folder.command)[-1], study_text(study))


def remove_export(folder: Folder, given: Path | None) -> list[str]:
    """Removes an earlier export's copies of the rows, which the table may no longer have.

    Nothing is removed if the user has worked on the study, or if the copy is the table `given` to
    this run. A warning is then returned.
    """
    root, table = folder.path, folder.path / TABLE
    was_exported = folder.wrote(table) or folder.wrote(root / exported_files(folder.command)[-1])
    if not was_exported or given == table.resolve():
        return []
    # The release before this one also wrote a study for `plan`, and lists of texts and images.
    patterns = TABLE, CONFIG, f"{STUDIES}/*", "values/*"
    written = [path for pattern in patterns for path in root.glob(pattern)]
    if not all(map(folder.wrote, written)):
        return [
            "The run's folder still holds an earlier copy of the rows, since its study was edited. "
            f"Delete {TABLE}, results and cross_validation there if you do not need them."
        ]
    for path in written:
        path.unlink()
    for pattern in _ARTIFACTS_OF_ROWS:
        for path in root.glob(pattern):
            # A file that fails its checksum is not as the pipeline wrote it, and is left alone.
            with suppress(InputError):
                open_verified(path)[0].close()
                path.unlink()
    for name in (STUDIES, "config", "values"):
        with suppress(OSError):
            (root / name).rmdir()
    return []
