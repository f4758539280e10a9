"""Error and CPU time on a new text task, against SetFit, which fine-tunes MiniLM for each task.

It downloads MiniLM and CLINC150. Both methods get the same texts of held-out intents. The time
covers learning from a task's labels and labelling 75 queries, embedding included. It leaves out
loading the model, and what we learn once from the source intents, which is reported apart.
"""

import contextlib
import io
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from datasets import Dataset, disable_progress_bars
from setfit import SetFitModel, Trainer, TrainingArguments

from benchmarks.timing import Row, at_least
from transferbounds.core.downloads import Access, accessing
from transferbounds.core.examples import Examples
from transferbounds.core.pretrained_model import Pretrained
from transferbounds.data.examples import read_examples
from transferbounds.features.pretrained.embedder import Embedder
from transferbounds.features.pretrained.loading import load
from transferbounds.learners.episodic.metric_choice import fit_metric
from transferbounds.learners.protocols import Adapter, Support, embedded
from transferbounds.tasks.class_split import split_classes
from transferbounds.tasks.episodes import Classes, draw_episodes

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WAYS, PER_CLASS, TIMED_QUERIES = 5, 50, 75
# By shots. SetFit's time grows with their square.
TASKS = {1: 10, 5: 4}
Labeller = Callable[[list[str]], np.ndarray]
Method = Callable[[list[str], np.ndarray], Labeller]


def _ours(encoder: Embedder, model: Adapter, texts: list[str], y: np.ndarray) -> Labeller:
    def rows(each: list[str]) -> np.ndarray:
        return embedded(model, encoder.features(each))[None]

    support = Support(rows(texts), y[None])
    return lambda queries: model.adapt(support, rows(queries))[0].argmax(1)


def _setfit(model: SetFitModel, texts: list[str], y: np.ndarray) -> Labeller:
    """With its default training. It is spared checkpoints and logs."""
    with TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        quiet = {"save_strategy": "no", "logging_strategy": "no", "report_to": "none"}
        arguments = TrainingArguments(folder, show_progress_bar=False, **quiet)
        Trainer(model, arguments, Dataset.from_dict({"text": texts, "label": y})).train()
    return partial(model.predict, as_numpy=True, show_progress_bar=False)


def _trial(method: Method, texts: list[str], shots: int) -> dict[str, float]:
    y, first = np.arange(len(texts)) % WAYS, shots * WAYS
    started = time.process_time()
    label = method(texts[:first], y[:first])
    timed = label(texts[first : first + TIMED_QUERIES])
    seconds = time.process_time() - started
    found = np.r_[timed, label(texts[first + TIMED_QUERIES :])]
    return {"seconds": seconds, "error": (found != y[first:]).mean()}


def measure(data: Path | None = None) -> Iterator[Row]:
    disable_progress_bars()
    with accessing(Access(data)):
        examples = read_examples(Examples(dataset="clinc150", per_class=PER_CLASS))
        named = Pretrained.model_validate(ENCODER)
    split = split_classes(np.arange(len(examples.names)), WAYS, seed=0)
    source, held = (
        np.flatnonzero(np.isin(examples.classes, split[role])) for role in ("source", "certificate")
    )
    encoder = load(named)
    started = time.process_time()
    classes = np.unique(examples.classes[source], return_inverse=True)[1]
    pool = Classes(encoder.features(examples.items(source)), classes)
    metric = fit_metric(pool, WAYS, 1, np.random.default_rng(0))
    once = time.process_time() - started
    for shots, count in TASKS.items():
        rng = np.random.default_rng(shots)
        trials: dict[str, list[dict[str, float]]] = {"ours": [], "peer": []}
        for rows in draw_episodes(examples.classes[held], WAYS, PER_CLASS, count, rng):
            texts = list(examples.items(held[rows]))
            fresh = SetFitModel.from_pretrained(str(named.folder), device="cpu")
            trials["ours"].append(_trial(partial(_ours, encoder, metric), texts, shots))
            trials["peer"].append(_trial(partial(_setfit, fresh), texts, shots))
        ours, peer = pd.DataFrame(trials["ours"]), pd.DataFrame(trials["peer"])
        lead = peer["error"] - ours["error"]
        yield at_least(
            f"A new task of CLINC150, {WAYS}-way {shots}-shot",
            peer["seconds"].median() / ours["seconds"].median(),
            10,
            f"{ours['seconds'].median():.2f} s against {peer['seconds'].median():.1f} s for "
            f"SetFit, after {once:.0f} s once; error {ours['error'].mean():.2%} against "
            f"{peer['error'].mean():.2%}, a lead of {lead.mean():.2%} ± {lead.sem():.2%} over "
            f"{count} tasks of {WAYS * (PER_CLASS - shots)} queries",
            lead.mean() >= 0,
        )
