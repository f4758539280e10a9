"""The options of `fewshot`."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from transferbounds.certification.options import CHANCE, Chance, Name, Names, Options, Whole, whole
from transferbounds.data import limits


class FewshotOptions(Options):
    label: Name | None
    text: Name | None
    image: Name | None
    ways: Whole = whole(2, 100)
    shots: Whole = whole(1, 100)
    encoder: Names | None
    out: Path | None = Field(description="the path of a folder")
    bound: Literal["gaffke", "betting"]
    delta: Chance = Field(description=CHANCE)
    seed: Whole = whole(0, 2**32 - 1)
    cores: Whole | None = whole(1, 4096)
    progress: Annotated[bool, BeforeValidator(bool)]

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.text is not None and self.image is not None:
            raise ValueError("Give `text` or `image`, not both.")
        if self.ways * self.shots > limits.LABELS:
            raise ValueError(
                f"Ways times shots may be at most {limits.LABELS:,}. Lower one of them."
            )
        return self
