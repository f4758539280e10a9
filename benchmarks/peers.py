"""Loss and CPU time of `certify` against its peers, on the same tasks, labels and queries.

    python -m benchmarks.peers [FOLDER] [--labels 10] [--splits 5] [--first-seed 0] [--only NAME]

`certify` is called whole, and its `predict` is scored. The peers get the tasks that it trained on.
Differences are paired by task and split, and have a standard error over each.
"""

import argparse
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.peer_models import PEERS
from benchmarks.peer_tables import PeerTable, peer_tables
from transferbounds import certify, load, predict


def task_loss(rows: pd.DataFrame, loss: str) -> float:
    if loss == "auc":
        return 1 - roc_auc_score(rows.y, rows.found) if rows.y.nunique() == 2 else np.nan
    return ((rows.found > 0.5) != rows.y if loss == "error" else abs(rows.found - rows.y)).mean()


def one_split(table: PeerTable, labels: int, seed: int) -> Iterator[pd.DataFrame]:
    columns, binary = table.columns.resolve(table.frame), table.loss != "absolute"
    frame = table.frame.sample(frac=1, random_state=seed, ignore_index=True)
    given = {
        name: getattr(columns, name)
        for name in ("task", "target", "features", "categorical", "target_type")
    }
    started = time.process_time()
    run = certify(
        frame, **given, labels=labels, loss=table.loss, seed=seed, cores=1, progress=False
    )
    seconds = time.process_time() - started
    print(
        f"  seed {seed}: {run.learner}, {run.tasks}, {run.estimate:.4f} ≤ {run.upper:.4f}",
        flush=True,
    )

    task, y = frame[columns.task[0]].astype(str), frame[columns.target]
    roles = load(run.out / "tasks.parquet").set_index("task")["role"]
    held = task.map(roles) == "certificate"
    query = held & (task.groupby(task).cumcount() >= labels)
    features = frame[list(columns.features)]
    words = [*features.select_dtypes(exclude="number"), *columns.categorical]
    rows = features.astype(dict.fromkeys(words, "category")).assign(
        task=pd.factorize(task)[0], y=y == max(y) if binary else y, query=query
    )

    def losses(method: str, found: np.ndarray, seconds: float) -> pd.DataFrame:
        asked = pd.DataFrame({"task": task[query], "y": rows.y[query], "found": found})
        loss = asked.groupby("task").apply(task_loss, table.loss).dropna()
        return loss.reset_index(name="loss").assign(method=method, seed=seed, seconds=seconds)

    ours = predict(run, frame.assign(**{columns.target: y.mask(query)})[held])[query[held]]
    yield losses("certify", ours[f"probability_{max(y)}" if binary else "prediction"], seconds)
    for name, peer in PEERS.items():
        started = time.process_time()
        found = peer(rows, binary)
        yield losses(name, found, time.process_time() - started)


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    """A negative difference favours `certify`."""
    wide = rows.pivot(index=["seed", "task"], columns="method", values="loss")
    differences = wide.rsub(wide["certify"], axis=0)
    by_task, by_split = (differences.groupby(level).mean() for level in ("task", "seed"))
    return pd.DataFrame(
        {
            "loss": wide.groupby("seed").mean().mean(),
            "certify less it": by_split.mean(),
            "se over tasks": by_task.sem(),
            "se over splits": by_split.sem(),
            "cpu seconds": rows.groupby(["method", "seed"])["seconds"]
            .first()
            .groupby("method")
            .mean(),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--labels", type=int, default=10)
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", help="names of tables")
    args = parser.parse_args()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for table in peer_tables(args.folder):
            if table.name in (args.only or [table.name]):
                print(f"\n{table.name}: {table.loss}", flush=True)
                seeds = range(args.first_seed, args.first_seed + args.splits)
                parts = [part for seed in seeds for part in one_split(table, args.labels, seed)]
                print(summary(pd.concat(parts)).round(4).to_string(), flush=True)


if __name__ == "__main__":
    main()
