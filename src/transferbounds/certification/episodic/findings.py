"""Reads a finished study back: the choice, its bounds, and how the others did."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from transferbounds.certification.episodic.certificate import FewshotCertificate
from transferbounds.certification.episodic.intake import ClassIntake
from transferbounds.certification.episodic.study import FROZEN, Contender, contenders
from transferbounds.core.artifacts.arrays import Arrays, read_model
from transferbounds.core.artifacts.files import read_frame, read_record
from transferbounds.core.paths import artifact_path
from transferbounds.data.example_doubts import cut_texts
from transferbounds.pipeline.planner.jobs import PlannedJob


@dataclass(frozen=True)
class Scores:
    """One contender's errors."""

    validation: float
    tasks: np.ndarray
    groups: np.ndarray
    """On the groups of held-out classes that share none."""

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "Scores":
        def values(role: str, quantity: str) -> np.ndarray:
            return np.asarray(
                rows["value"][(rows["role"] == role) & (rows["quantity"] == quantity)]
            )

        held = (values("certificate", quantity) for quantity in ("risk", "group_risk"))
        return cls(float(values("validation", "risk").mean()), *held)


@dataclass(frozen=True)
class ClassFindings:
    certificate: FewshotCertificate
    intake: ClassIntake
    scores: dict[Contender, Scores]
    rivals: dict[str, Contender]
    """Whom each of the certificate's `gains` is over."""
    arrays: Arrays
    image: list[int] | None
    """The shape of the pixels that the chosen model reads, if it has no encoder."""

    @property
    def chosen(self) -> Scores:
        return self.scores[Contender(self.certificate.encoder, self.certificate.learner)]


def paired(baseline: np.ndarray, model: np.ndarray) -> dict[str, float]:
    """The mean gain, with a 95% t interval. It is no guarantee."""
    gains = baseline - model
    count, mean = len(gains), float(gains.mean())
    half = stdtrit(count - 1, 0.975) * gains.std(ddof=1) / count**0.5 if count > 1 else np.inf
    return {"estimate": mean, "low": float(mean - half), "high": float(mean + half)}


def gather_classes(intake: ClassIntake, figure: PlannedJob, root: Path, out: Path) -> ClassFindings:
    def path(job: PlannedJob) -> Path:
        return artifact_path(job.stage, job.key, root)

    o, entered = intake.options, list(contenders(intake))
    targets = [job for job in figure.inputs.values() if job.stage == "target"]
    scores = {
        each: Scores.of(read_frame(path(job))) for each, job in zip(entered, targets, strict=True)
    }
    bounds = read_frame(path(figure.inputs["study/bounds/0"])).set_index("quantity")
    held, new = bounds.loc["risk"], bounds.loc["new_class_risk"]
    place = [cell["case"] for cell in figure.params["cells"]].index(held["case"])
    chosen, target = entered[place], targets[place]
    best = {
        name: min(
            (each for each in entered if each.encoder == name), key=lambda c: scores[c].validation
        )
        for name in intake.encoders
    }
    alike = {each.learner: each for each in entered if each.encoder == chosen.encoder}
    rivals = {name: each for name, each in (alike | best).items() if each != chosen}
    warnings = list(intake.warnings)
    for embedding in target.inputs["certificate"].inputs.values():
        warnings += cut_texts(read_record(path(embedding))["meta"]["cut"], chosen.encoder)
    certificate = FewshotCertificate(
        encoder=chosen.encoder,
        learner=chosen.learner,
        estimate=float(scores[chosen].tasks.mean()),
        upper=float(held["value"]),
        new_classes_upper=float(new["value"]),
        status=held["status"],
        new_classes_status=new["status"],
        trivial=float(held["trivial"]),
        baselines={name: float(scores[each].tasks.mean()) for name, each in alike.items()},
        encoders={name: float(scores[each].tasks.mean()) for name, each in best.items()},
        gains={name: paired(scores[c].tasks, scores[chosen].tasks) for name, c in rivals.items()},
        ways=o.ways,
        shots=o.shots,
        delta=o.delta,
        bound=o.bound,
        classes={
            role: len(intake.classes[role]) for role in ("source", "validation", "certificate")
        },
        warnings=warnings,
        out=out,
    )
    frozen = chosen.learner in FROZEN
    arrays = {} if frozen else dict(read_model(path(target.inputs["model"])).arrays[0])
    image = read_record(path(target))["factory_meta"]["image"]
    return ClassFindings(certificate, intake, scores, rivals, arrays, image)
