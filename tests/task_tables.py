"""Small synthetic tables of related tasks."""

import numpy as np
import pandas as pd

from transferbounds.data.read import check_frame
from transferbounds.data.table_columns import TableColumns
from transferbounds.evaluation.candidate import Candidate, Trainer
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.scoring import score
from transferbounds.evaluation.table_split import split_table
from transferbounds.tasks.splitting import SplitRule


def related_tasks(tasks=30, rows=30, kind="binary", seed=0):
    """Tasks share the effects of `a` and `colour`, and each has a slope of its own on `b`."""
    rng = np.random.default_rng(seed)
    task = np.repeat(np.arange(tasks), rng.integers(rows, rows * 3 // 2, tasks))
    a, b, noise = rng.normal(size=(3, len(task)))
    colour = rng.choice(["red", "green", "blue"], len(task))
    score = a + 2 * rng.normal(size=tasks)[task] * b + (colour == "red") + 0.5 * noise
    y = {
        "binary": np.where(score > 0.3, "yes", "no"),
        "classes": np.array(["low", "mid", "high"])[np.digitize(score, [-1, 1])],
        "number": 50 + 10 * score,
        "amount": np.exp(score / 3 + task % 5),
    }[kind]
    return pd.DataFrame({"site": [f"t{t}" for t in task], "a": a, "b": b, "colour": colour, "y": y})


def prepared(frame, seed=0, min_rows=11, rule="fixed", loss=None, **layout):
    columns = TableColumns(["site"], "y", **layout)
    rule = SplitRule(seed, min_rows, rule, loss=loss)
    return split_table(check_frame(frame, "The table"), columns, rule)


def fitted(split, name, labels=10, own=None, loss=None):
    """The fit that `certify` scores on the certificate tasks."""
    loss = Loss.for_target(loss, split.target)
    trainer = Trainer(split.source, split.validation, labels=labels, loss=loss, seed=0)
    return trainer.fit_to_all(Candidate(name, own=own and (lambda target: own)))


def held_losses(split, fit, labels=10, loss=None, draws=4):
    held, loss = split.certificate, Loss.for_target(loss, split.target)
    episodes = held.episodes(labels, draws, np.random.default_rng(0))
    return score(fit.model, held, episodes, [loss], fit.shares)[0].mean
