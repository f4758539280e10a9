"""Small synthetic tables of related tasks."""

import numpy as np
import pandas as pd

from transferbounds.data.read import check_frame
from transferbounds.data.table_columns import TableColumns
from transferbounds.evaluation.candidate import fit_candidate
from transferbounds.evaluation.prepare import prepare
from transferbounds.evaluation.scoring import score
from transferbounds.tasks.splitting import Split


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
    }[kind]
    return pd.DataFrame({"site": [f"t{t}" for t in task], "a": a, "b": b, "colour": colour, "y": y})


def prepared(frame, seed=0, min_rows=11, rule="fixed", **layout):
    columns, split = TableColumns("site", "y", **layout), Split(seed, min_rows, rule)
    return prepare(check_frame(frame, "The table"), columns, split)


def fitted(data, name, labels=10, own=None):
    """The fit that `certify` scores on the certificate tasks."""
    source = data.tasks["source"]
    both, rng = source.plus(data.tasks["validation"]), np.random.default_rng(0)
    return fit_candidate(name, both, len(source), labels, rng, own)["certificate"]


def held_losses(data, fit, labels=10, quantity="risk", draws=4):
    held = data.tasks["certificate"]
    episodes = held.episodes(labels, draws, np.random.default_rng(0))
    return score(fit.model, held, episodes, fit.ruler(data.outcome), quantity)[quantity].mean
