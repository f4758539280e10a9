"""The model that `fewshot` certifies: all that `predict` needs, but the encoder's own files."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from transferbounds.core.artifacts.arrays import Arrays
from transferbounds.data.example_set import ExampleMedium, Shape
from transferbounds.evaluation.classes.calibration import ClassCalibration
from transferbounds.evaluation.classes.checked_input import ClassInput
from transferbounds.evaluation.classes.evaluate import Learned
from transferbounds.features.pretrained.stored import StoredEncoder, stored_encoder
from transferbounds.results.fewshot.certificate import FewshotCertificate
from transferbounds.results.model_file import ModelFile, write_model


@dataclass(frozen=True)
class FewshotDescription:
    """The part of the model's file that is JSON."""

    certificate: dict[str, Any]
    """The fields of its `FewshotCertificate`, as the release that wrote it had them."""
    encoder: StoredEncoder | None
    medium: ExampleMedium
    columns: list[str]
    """Those of the classes and of the examples; none if they came from no table."""
    image: Shape | None
    """The shape of the pixels, where there is no encoder."""
    width: int | None
    """How many numbers an example has, if it is a row of them."""
    brightest: int | None
    """The brightest pixel, if the examples were arrays of pixels."""
    seen: list[str]
    """The classes that taught or chose the model."""


@dataclass(frozen=True)
class FewshotModel:
    description: FewshotDescription
    arrays: Arrays
    """What the learner learned."""
    calibration: ClassCalibration | None
    """None in a model of version 0.1."""

    @property
    def certificate(self) -> dict[str, Any]:
        return self.description.certificate

    @classmethod
    def of(
        cls, checked: ClassInput, learned: Learned, certificate: FewshotCertificate
    ) -> "FewshotModel":
        """The model of a run that has just finished."""
        examples, encoder = checked.examples, checked.encoders[certificate.encoder]
        description = FewshotDescription(
            certificate=certificate.shared_fields(),
            encoder=stored_encoder(encoder) if encoder else None,
            medium=examples.medium,
            columns=list(examples.columns),
            image=checked.pixel_shape(certificate.encoder),
            width=examples.stored.shape[1] if examples.medium == "numbers" else None,
            brightest=examples.brightest,
            seen=sorted(checked.names("source", "validation")),
        )
        return cls(description, learned.arrays, learned.calibration)

    def save(self, path: Path) -> None:
        calibration = [self.calibration.arrays()] if self.calibration else []
        write_model(path, "fewshot", asdict(self.description), [self.arrays, *calibration])

    @classmethod
    def load(cls, path: Path) -> "FewshotModel":
        """Reads a model of this release, or of an earlier one."""
        file = ModelFile.open(path)
        description = TypeAdapter(FewshotDescription).validate_python(file.description)
        arrays, *rest = file.arrays()
        return cls(description, arrays, ClassCalibration.restore(rest[0]) if rest else None)
