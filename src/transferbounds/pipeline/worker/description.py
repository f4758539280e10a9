"""The JSON file that tells a worker all about one job, on this machine or on a cluster."""

from typing import Any, TypedDict


class SpecDescription(TypedDict):
    """What is needed to build a kind's spec again."""

    stage: str
    kind: str
    module: str
    """The module that defines the kind, if it is built in."""
    plugin: str | None
    """Otherwise, the user's file that does."""
    users_files: list[str]
    settings: dict[str, Any]


class JobDescription(TypedDict):
    stage: str
    key: str
    specs: list[SpecDescription]
    """The job's kind; for a figure, its panels and then its checks."""
    params: dict[str, Any]
    """The values that the key covers, such as `settings`, `seed` and `replicates`."""
    inputs: dict[str, str]
    """The `stage/key` of each input, by the name under which the job reads it."""
    paths: dict[str, str]
    """The file of each input, by the same names."""
    output: str
    log: str
    code: str
    """The digest of all the code that the job runs."""
    code_files: list[tuple[str, str, str, str]]
    """The fields of each `CodeFile` behind that digest."""
    data: dict[str, str]
    """The digest of each data file, by its path."""
    libraries: list[str]
    """The installed modules that the kind imports."""
    device: str
    checkpoint_seconds: float
    commit: str | None
    dirty: bool | None
