"""Loss and CPU time of `certify` against its peers, on the same tasks, labels and queries.

    python -m benchmarks.peers [FOLDER] [--labels 10] [--splits 6] [--first-seed 20] [--only NAME]

`certify` is called whole, and its `predict` is scored. The peers get the tasks that it trained on.
Differences are paired by task and split, and have a standard error over each.
A run with a folder and no other option is recorded for the manual.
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
from benchmarks.record import record
from transferbounds import certify, load, predict
from transferbounds.evaluation.loss_names import LOSS_WORDS

COMMAND = "python -m benchmarks.peers FOLDER"
METHOD = """
All methods get the tasks that `certify` trained on, and the same 10 labels of each other task.
GPBoost has a random intercept and picks its leaves and rounds. scikit-learn's boosting gets the
task's target mean, and three folds choose among four settings. The lead is how far the loss of
`certify` lies below that of the better peer, with the larger paired standard error, over tasks or
over splits. The time of `certify` is that of the whole call, with its checks, folds and report.
The learners were developed on other splits of the same tables. School is from the Inner London
Education Authority (Goldstein, 1991), Landmine from Xue, Liao, Carin and Krishnapuram (2007), SPI
(a tenth of its people) from Condon (2017), COVID from R's medicaldata, and MovieLens from GroupLens
by way of R's dslabs.
"""
TIME_TARGET = 2.0


def task_loss(rows: pd.DataFrame, loss: str) -> float:
    if loss == "auc":
        return 1 - roc_auc_score(rows.y, rows.found) if rows.y.nunique() == 2 else np.nan
    if loss == "error":
        return ((rows.found > 0.5) != rows.y).mean()
    return (rows.found - rows.y).abs().mean()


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
    print(f"  seed {seed}: {run.learner}, {run.tasks}, {seconds:.1f} s", flush=True)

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


def summary(table: PeerTable, rows: pd.DataFrame) -> dict[str, object]:
    """The table's line in the record."""
    wide = rows.pivot(index=["seed", "task"], columns="method", values="loss")
    losses = wide.groupby("seed").mean().mean()
    seconds = rows.groupby(["method", "seed"])["seconds"].first().groupby("method").mean()
    leads = wide[losses.drop("certify").idxmin()] - wide["certify"]
    by_task, by_split = (leads.groupby(level).mean() for level in ("task", "seed"))
    shown = 1 - losses if table.loss == "auc" else losses
    return {
        "Table": table.name,
        "Measure": LOSS_WORDS[table.loss],
        "Splits": len(by_split),
        **{method: f"{shown[method]:.3f}" for method in ("certify", *PEERS)},
        "Lead": f"{by_split.mean():.3f} ± {np.fmax(by_task.sem(), by_split.sem()):.3f}",
        **{f"CPU seconds, {method}": f"{seconds[method]:.1f}" for method in ("certify", *PEERS)},
        "Time over boosting's": f"{seconds['certify'] / seconds['boosting']:.1f}",
    }


def _remarks(lines: list[dict[str, object]]) -> str:
    slow = [str(e["Table"]) for e in lines if float(str(e["Time over boosting's"])) > TIME_TARGET]
    if not slow:
        return ""
    return (
        f"The target is at most {TIME_TARGET:g} times the time of boosting. It is missed on "
        f"{' and '.join(slow)}. With few tasks the choice is cross-validated, and the checks, the "
        "learning curves, the folds and the report take about half the time or more."
    )


def _load_libraries() -> None:
    """One small run, so that no table's time holds the imports."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(600, 2)), columns=["x", "y"])
    frame = frame.assign(task=frame.index // 60, y=frame["y"] > 0)
    certify(frame, task="task", target="y", labels=5, loss="auc", cores=1, progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, nargs="?", help="with School, Landmine and SPI")
    parser.add_argument("--labels", type=int, default=10)
    parser.add_argument("--splits", type=int, default=6)
    parser.add_argument("--first-seed", type=int, default=20)
    parser.add_argument("--only", nargs="+", help="names of tables")
    args = parser.parse_args()
    lines = []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        _load_libraries()
        for table in peer_tables(args.folder):
            if args.only and table.name not in args.only:
                continue
            print(table.name, flush=True)
            seeds = range(args.first_seed, args.first_seed + min(args.splits, table.most_splits))
            parts = [part for seed in seeds for part in one_split(table, args.labels, seed)]
            lines.append(summary(table, pd.concat(parts)))
            print(pd.Series(lines[-1]).to_string(), end="\n\n", flush=True)
    if args.folder and vars(args) == vars(parser.parse_args([str(args.folder)])):
        title, remarks = "certify against its peers", _remarks(lines)
        record("peers", lines, title=title, method=METHOD, command=COMMAND, remarks=remarks)


if __name__ == "__main__":
    main()
