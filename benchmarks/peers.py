"""Error and CPU time of `certify`'s learners against two peers, on the same held-out rows.

    python benchmarks/peers.py FOLDER [--labels 10] [--splits 5]

Every CSV in the folder is a table, with the task in its first column and the target in its last.
The peers are fitted to the source and validation tasks together with the support rows of the
certificate tasks, so they see every label that we do. To keep their time modest:

- the mixed model has a random intercept and no random slopes, and is fitted to whole tasks up to
  MIXED_ROWS rows, beside the support rows; its logistic form gets MIXED_STEPS steps;
- boosting stops early on a tenth of its rows, and is not tuned otherwise. It gets the task as a
  category where scikit-learn allows that (255 tasks), and also as a cross-fitted target mean;
- a table of more than 100,000 rows is split once.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder
from statsmodels.genmod.bayes_mixed_glm import BinomialBayesMixedGLM
from statsmodels.regression.mixed_linear_model import MixedLM
from threadpoolctl import threadpool_limits
from transferbounds.learning.ridge.candidates import CANDIDATES, Problem

from transferbounds.certification.study import LEARNERS
from transferbounds.learning.choice import choose
from transferbounds.learning.prediction import predict_rows
from transferbounds.learning.prepare import ROLES, Prepared, TableColumns, prepare
from transferbounds.learning.scoring import score
from transferbounds.learning.tasks import support_draws
from transferbounds.tables.read import read_table

MIXED_ROWS = 30_000
MIXED_STEPS = 150


def long_form(data: Prepared, labels: int, rng: np.random.Generator) -> pd.DataFrame:
    """Each row's task, place in the pool and label, and whether it is a query."""
    parts, first = [], 0
    for role in ROLES:
        tasks = data.tasks[role]
        task = first + np.repeat(np.arange(len(tasks)), tasks.sizes)
        part = pd.DataFrame({"task": task, "row": tasks.rows, "y": tasks.y, "role": role})
        parts.append(part.iloc[rng.permutation(len(part))])
        first += len(tasks)
    rows = pd.concat(parts, ignore_index=True)
    held = rows.role == "certificate"
    return rows.assign(query=held & (rows.groupby("task").cumcount() >= labels))


def ours(data: Prepared, rows: pd.DataFrame, labels: int) -> np.ndarray:
    """The steps of `certify`, without the workflow, and with the last fit for the winner only."""
    source, validation = data.tasks["source"], data.tasks["validation"]
    draws = support_draws(len(validation), labels, validation.outputs)
    recipes, means = {}, {}
    for name in LEARNERS:
        recipes[name] = CANDIDATES[name](Problem(source, labels, np.random.default_rng(0)))
        episodes = validation.episodes(labels, draws, np.random.default_rng(0))
        scores = score(recipes[name](source), validation, episodes, data.outcome.limits)
        means[name] = scores["error"].mean(), scores["squared"].mean()
    winner = choose(means, "error" if source.classes else "squared")
    model = recipes[winner](source.plus(validation))
    held = rows[rows.role == "certificate"]
    x, y = source.pool[held.row], held.y.mask(held["query"]).to_numpy()
    found = predict_rows(model, x.__getitem__, pd.factorize(held.task)[0], y, source.classes)
    return found[held["query"], 0]


def mixed_model(data: Prepared, rows: pd.DataFrame, labels: int) -> np.ndarray:
    source = data.tasks["source"]
    sizes = rows[rows.role != "certificate"].task.value_counts().sort_index()
    kept = rows.task.isin(sizes.index[sizes.cumsum() <= MIXED_ROWS])
    known, asked = rows[(kept | (rows.role == "certificate")) & ~rows["query"]], rows[rows["query"]]
    # One-hot columns are collinear; their principal axes of full rank span the same models.
    design = np.c_[np.ones(len(source.pool)), source.pool]
    values, axes = np.linalg.eigh(design[known.row].T @ design[known.row])
    design = design @ axes[:, values > 1e-7 * values[-1]]
    group, names = pd.factorize(known.task)
    if not source.classes:
        fit = MixedLM(known.y.to_numpy(), design[known.row], group).fit()
        effects = np.array([fit.random_effects[place].iloc[0] for place in range(len(names))])
        return design[asked.row] @ fit.fe_params + effects[names.get_indexer(asked.task)]
    members = csr_array((np.ones(len(group)), (np.arange(len(group)), group)))
    wanted, ident = (known.y > 0).to_numpy(float), np.zeros(len(names), int)
    model = BinomialBayesMixedGLM(wanted, design[known.row], members, ident)
    width = design.shape[1] + 1 + len(names)
    fit = model.fit_vb(np.zeros(width), np.full(width, 0.5), "L-BFGS-B", {"maxiter": MIXED_STEPS})
    return expit(design[asked.row] @ fit.fe_mean + fit.vc_mean[names.get_indexer(asked.task)])


def boosting(data: Prepared, rows: pd.DataFrame, task: np.ndarray, category: bool) -> np.ndarray:
    x, known = np.c_[data.compact[rows.row], task], ~rows["query"].to_numpy()
    kinds = [False] * len(data.encoding.numbers) + [True] * len(data.encoding.categories)
    booster = (
        HistGradientBoostingClassifier if data.outcome.classes else HistGradientBoostingRegressor
    )
    model = booster(
        max_iter=500, early_stopping=True, categorical_features=[*kinds, category], random_state=0
    ).fit(x[known], rows.y[known])
    return (
        model.predict_proba(x[~known])[:, 1] if data.outcome.classes else model.predict(x[~known])
    )


def boosting_by_category(data: Prepared, rows: pd.DataFrame, labels: int) -> np.ndarray | None:
    return boosting(data, rows, rows.task.to_numpy(), True) if rows.task.max() < 255 else None


def boosting_by_mean(data: Prepared, rows: pd.DataFrame, labels: int) -> np.ndarray:
    known, means = ~rows["query"].to_numpy(), np.zeros((len(rows), 1))
    encoder = TargetEncoder(target_type="continuous", cv=KFold(5))
    means[known] = encoder.fit_transform(rows[["task"]][known], rows.y[known])
    means[~known] = encoder.transform(rows[["task"]][~known])
    return boosting(data, rows, means, False)


METHODS = {
    "certify": ours,
    "mixed model": mixed_model,
    "boosting, task as a category": boosting_by_category,
    "boosting, task as a target mean": boosting_by_mean,
}


def measures(data: Prepared, asked: pd.DataFrame) -> dict[str, float]:
    """Means over tasks: the error and AUC, or the squared error over that of the source's mean."""

    def mean(values: pd.Series) -> float:
        return values.groupby(asked.task).mean().mean()

    if not data.outcome.classes:
        return {"loss": mean((asked.y - asked.predicted) ** 2) / mean(asked.y**2)}
    mixed = [task for _, task in asked.groupby("task") if task.y.nunique() == 2]
    return {
        "loss": mean((asked.predicted > 0.5) != (asked.y > 0)),
        "auc": np.mean([roc_auc_score(task.y, task.predicted) for task in mixed]),
    }


def compare(path: Path, labels: int, splits: int) -> pd.DataFrame:
    frame = read_table(path)
    found = []
    for seed in range(splits if len(frame) <= 100_000 else 1):
        data = prepare(frame, TableColumns(frame.columns[0], frame.columns[-1]), seed, labels + 1)
        rows = long_form(data, labels, np.random.default_rng(seed))
        for name, method in METHODS.items():
            started = time.process_time()
            predicted = method(data, rows, labels)
            seconds = time.process_time() - started
            if predicted is not None:
                asked = rows[rows["query"]].assign(predicted=predicted)
                found.append({"method": name, **measures(data, asked), "cpu_seconds": seconds})
    return pd.DataFrame(found).groupby("method", sort=False).mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--labels", type=int, default=10)
    parser.add_argument("--splits", type=int, default=5)
    args = parser.parse_args()
    with threadpool_limits(1), warnings.catch_warnings(action="once"):
        for path in sorted(args.folder.glob("*.csv*")):
            table = compare(path, args.labels, args.splits)
            print(f"\n{path.name}\n{table.round(4).to_string()}", flush=True)


if __name__ == "__main__":
    main()
