"""Reads and checks what `fewshot` is given, and decides what to try, before anything is fitted."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from transferbounds.core.device import DeviceSetting
from transferbounds.core.downloads import CLINC150, data_file
from transferbounds.core.errors import InputError, suggest
from transferbounds.core.examples import Examples
from transferbounds.core.pretrained_model import DEFAULTS, Pretrained, check_medium, find_model
from transferbounds.core.progress import showing_progress
from transferbounds.data import limits
from transferbounds.data.checks import Checks, check_examples
from transferbounds.data.checks.examples import small_classes
from transferbounds.data.example_set import ExampleSet, Shape
from transferbounds.data.examples import is_table, read_examples, table_examples
from transferbounds.data.given import Location, folder_of, read_given
from transferbounds.evaluation.classes.evaluate import (
    Candidate,
    ClassEvaluation,
    Learned,
    evaluate_classes,
)
from transferbounds.features.pretrained.embed import Embedded, embed_examples
from transferbounds.features.pretrained.stored import without_home
from transferbounds.learners.episodic.catalogue import DESCRIPTIONS, FROZEN, WITHOUT_NETWORK
from transferbounds.tasks.class_split import HELD_OUT, ClassSplit, split_classes
from transferbounds.tasks.episodes import Classes, EpisodeSize

NO_ENCODER = "none"
_DATA_SETS = ("clinc150", "digits", "mnist")
# Without an encoder, image files are scaled to this many pixels squared.
_SIDE = 32


class Columns(NamedTuple):
    """The columns of a table that the user named."""

    label: str | None
    text: str | None
    image: str | None


@dataclass(frozen=True)
class ClassInput:
    examples: ExampleSet
    origin: Examples | pd.DataFrame
    """Where the examples came from, or the whole table if they came from one."""
    path: Path | None
    """The file or folder that was read, if any."""
    encoders: dict[str, Pretrained | None]
    """By the name that results give them. None stands for the raw values."""
    candidates: list[Candidate]
    roles: dict[str, np.ndarray]
    """The classes of each role."""
    size: EpisodeSize
    seed: int
    checks: Checks

    @property
    def holds_out_all(self) -> bool:
        return not len(self.roles["source"])

    def names(self, *roles: str) -> list[str]:
        """Of the classes in these roles."""
        return [self.examples.names[each] for role in roles for each in self.roles[role]]

    def pixel_shape(self, encoder: str) -> Shape | None:
        """The shape of an image, if the learners see its pixels."""
        return None if self.encoders[encoder] else self.examples.shape(_SIDE)

    def evaluate(
        self, device: DeviceSetting, cores: int | None, progress: bool
    ) -> tuple[ClassEvaluation, Learned]:
        """Embeds the examples with each encoder, and then chooses and tests a model."""
        splits, cut = {}, {}
        with self._using(cores), showing_progress(progress):
            for name in self.encoders:
                x, cut[name] = self._features(name, device, progress)
                pool = Classes(x, self.examples.classes, self.pixel_shape(name))
                splits[name] = ClassSplit.of(pool, self.roles)
            found, learned = evaluate_classes(
                self.candidates, splits, size=self.size, seed=self.seed, device=device
            )
        return replace(found, texts_cut=cut[found.chosen.encoder]), learned

    def _features(self, name: str, device: DeviceSetting, progress: bool) -> Embedded:
        if encoder := self.encoders[name]:
            return embed_examples(self.examples, encoder, device=device, progress=progress)
        rows = np.arange(len(self.examples.stored))
        return Embedded(self.examples.numbers(rows, self.pixel_shape(name)), cut=0)

    @contextmanager
    def _using(self, cores: int | None) -> Iterator[None]:
        has_network = any(each.learner not in WITHOUT_NETWORK for each in self.candidates)
        with ExitStack() as undo:
            if cores and (has_network or any(self.encoders.values())):
                import torch

                undo.callback(torch.set_num_threads, torch.get_num_threads())
                torch.set_num_threads(cores)
            undo.enter_context(threadpool_limits(cores))
            yield


def check_classes(
    data: pd.DataFrame | Location,
    columns: Columns,
    size: EpisodeSize,
    *,
    encoders: Sequence[str],
    learners: Sequence[str],
    allow: Sequence[str],
    seed: int,
) -> ClassInput:
    """The arguments are those of `fewshot`. Whatever cannot be used raises an `InputError`."""
    if columns.text is not None and columns.image is not None:
        raise InputError("Give `text` or `image`, not both.")
    if size.labels > limits.LABELS:
        raise InputError(f"Ways times shots may be at most {limits.LABELS:,}. Lower one of them.")
    checks, learners = Checks(allow), _known_learners(learners)
    path = Path(data).expanduser() if isinstance(data, str | PathLike) else None
    origin = _other_origin(path, columns) if path else None
    if origin is None:
        frame = read_given(data, [name for name in columns if name is not None])
        if columns.label is None:
            raise InputError(f"Name the column of classes with --label. {suggest('', frame)}")
        examples = table_examples(frame, folder_of(data), *columns)
    else:
        examples = read_examples(origin)
    least = size.shots + 1
    examples = check_examples(examples, checks, least=least)

    found = _encoders(encoders, examples)
    candidates = _candidates(found, learners, examples)
    # Nothing is then learned from any class, or chosen on one, so every class can test the model.
    is_fixed = len(candidates) == 1 and candidates[0].learner in FROZEN
    usable = np.flatnonzero(examples.sizes >= least)
    try:
        roles = split_classes(usable, size.ways, seed, held_out=1 if is_fixed else HELD_OUT)
    except InputError as error:
        raise InputError(" ".join([str(error), *small_classes(examples, least)])) from None
    return ClassInput(
        examples=examples,
        origin=frame if origin is None else origin,
        path=path.resolve() if path and path.exists() else None,
        encoders=found,
        candidates=candidates,
        roles=roles,
        size=size,
        seed=seed,
        checks=checks,
    )


def _other_origin(path: Path, columns: Columns) -> Examples | None:
    """The data set, arrays or class folders that the path names; None for a table."""
    named = {name: column for name, column in columns._asdict().items() if column is not None}
    if not path.exists():
        if str(path) not in _DATA_SETS:
            raise InputError(
                f"{path} does not exist. Name a table, an npz file, a folder or a zip."
            )
        if str(path) != "clinc150":
            return Examples.model_validate({"dataset": str(path), **named})
        path = data_file(CLINC150)
    if path.name == CLINC150.file:
        return Examples.model_validate({"dataset": "clinc150", "path": path.absolute(), **named})
    return None if is_table(path) else Examples.model_validate({"path": path.absolute(), **named})


def _known_learners(typed: Sequence[str]) -> list[str]:
    names = [name.strip().casefold().replace("-", "_") for name in typed]
    for name in names:
        if name not in DESCRIPTIONS:
            raise InputError(f"There is no learner {name!r}. {suggest(name, DESCRIPTIONS)}")
    return [name for name in DESCRIPTIONS if name in names]


def _encoders(names: Sequence[str], examples: ExampleSet) -> dict[str, Pretrained | None]:
    """Texts and image files have a default encoder. Arrays are taken as they are."""
    needs_one = examples.medium == "text" or examples.in_files
    found: dict[str, Pretrained | None] = {}
    for name in names or [DEFAULTS[examples.medium] if needs_one else NO_ENCODER]:
        if name.casefold() != NO_ENCODER:
            found[without_home(name)] = model = find_model(name)
            check_medium(model, examples.medium)
        elif examples.medium == "text":
            raise InputError(f"Texts need an encoder, such as {DEFAULTS['text']}.")
        else:
            found[NO_ENCODER] = None
    return found


def _candidates(
    encoders: Mapping[str, Pretrained | None], learners: Sequence[str], examples: ExampleSet
) -> list[Candidate]:
    """By default a network is trained only on raw pixels, where the other learners do badly."""
    candidates = []
    for name, encoder in encoders.items():
        usual = [*FROZEN, "learned_metric"]
        if encoder is None and examples.medium == "image":
            usual.append("protonet")
        candidates += [Candidate(name, learner) for learner in learners or usual]
    return candidates
