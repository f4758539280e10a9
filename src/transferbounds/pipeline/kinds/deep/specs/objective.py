"""A user's own bound, as a setting."""

from pathlib import Path

from pydantic import Field, JsonValue, field_validator

from transferbounds.core.specs import DataFile, Settings


class OwnObjective(Settings):
    """Your own bound: a function that computes one number in torch.

    It is called with the keywords `empirical`, `kl`, `head_kl`, `tasks`, `rows` and `delta`.
    """

    file: DataFile
    """The Python file that defines it."""
    name: str
    """The function's name."""
    arguments: dict[str, JsonValue] = Field(default_factory=dict)
    """Further keyword arguments for it."""

    @field_validator("file")
    @classmethod
    def _is_python(cls, file: Path) -> Path:
        if file.suffix != ".py":
            raise ValueError(f"{str(file)!r} is not a Python file. Name one that ends in .py")
        return file
