"""Examples of classes as a setting, and the job that embeds them."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import model_validator

from transferbounds.core.downloads import CLINC150, data_file
from transferbounds.core.pretrained_model import Pretrained
from transferbounds.core.specs import Cost, Count, Settings, Spec


class Examples(Settings):
    """Texts, images or feature vectors, each of a class. Give `dataset` or `path`."""

    dataset: Literal["clinc150", "digits", "mnist"] | None = None
    """22,500 requests of 150 intents (a download); 1,797 digits of 8×8; 5,000 of 28×28."""
    path: Path | None = None
    """A table, an npz file with `x` and `y`, or a folder or zip of class folders."""
    label: str | None = None
    """The column of a table that names each row's class."""
    text: str | None = None
    """Its column of text."""
    image: str | None = None
    """Or its column of image files, whose paths start at the table's folder."""
    features: tuple[str, ...] | None = None
    """Or its numeric columns; by default all others."""
    per_class: Count | None = None
    """Use only the first so many examples of each class."""

    @model_validator(mode="before")
    @classmethod
    def _download_dataset(cls, value: Any) -> Any:
        if isinstance(value, dict) and value.get("dataset") == "clinc150" and not value.get("path"):
            return value | {"path": data_file(CLINC150)}
        return value

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if (self.dataset is None) == (self.path is None) and self.dataset != "clinc150":
            raise ValueError("Give either `dataset` or `path`")
        if self.path and not self.path.exists():
            raise ValueError(
                f"There is no {str(self.path)!r}. Paths start at the working directory"
            )
        if sum(each is not None for each in (self.text, self.image, self.features)) > 1:
            raise ValueError("Give only one of `text`, `image` and `features`")
        return self


class Embedding(Spec):
    """A frozen model's features of examples, made once for all that ask for them."""

    stage = "embedding"
    kind = "pretrained"
    run = "transferbounds.pipeline.worker.stages.embed_examples:run"
    trains = True

    examples: Examples
    """What is embedded, a row for each."""
    encoder: Pretrained
    """The model."""

    def cost(self, rows: int, width: int, replicates: int) -> Cost:
        """The planner reads no rows, so it assumes a large data set."""
        megabytes = sum(path.stat().st_size for path in self.encoder.files.values()) / 1e6
        return Cost(1000 + 3 * megabytes, 40 * megabytes)
