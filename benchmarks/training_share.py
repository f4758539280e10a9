"""What `certify` loses by training on part of the International Stroke Trial's hospitals.

    python -m benchmarks.training_share stroke.csv.gz [--splits 6] [--first-seed 20]

A run with no option is recorded for the manual.
"""

import argparse
import warnings
from pathlib import Path

import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from threadpoolctl import threadpool_limits

from benchmarks.record import record
from transferbounds import certify, load, predict

METHOD = """
The table is the International Stroke Trial (Sandercock, Niewada and Członkowska, ODC-By), with 466
hospitals. The figure is the mean AUC for death within 14 days, over the hospitals that `certify`
held out and over six splits, with a standard error over the splits. scikit-learn's boosting is
scored on the same rows, and trains on nine tenths of all hospitals at a time.
"""
LABELS = (0, 10)
TASK, TARGET = "HOSPNUM", "ID14"


def boosting_on_all_rows(frame: pd.DataFrame, features: list[str]) -> pd.Series:
    """Each row's risk, from a fit to the hospitals of the other nine folds."""
    x = frame[features]
    x = x.astype(dict.fromkeys(x.select_dtypes(exclude="number"), "category"))
    model = HistGradientBoostingClassifier(
        learning_rate=0.05, max_leaf_nodes=8, max_iter=500, early_stopping=True, random_state=0
    )
    risks = cross_val_predict(
        model, x, frame[TARGET], groups=frame[TASK], cv=GroupKFold(10), method="predict_proba"
    )
    return pd.Series(risks[:, 1], frame.index)


def one_split(
    frame: pd.DataFrame, features: list[str], boosting: pd.Series, labels: int, seed: int
) -> dict[str, object]:
    run = certify(
        frame,
        task=TASK,
        target=TARGET,
        features=features,
        labels=labels,
        loss="auc",
        seed=seed,
        cores=1,
        progress=False,
    )
    hospital, died = frame[TASK].astype(str), frame[TARGET]
    held = hospital.map(load(run.out / "tasks.parquet").set_index("task")["role"]) == "certificate"
    query = held & (hospital.groupby(hospital).cumcount() >= labels)
    scored = query & (died[query].groupby(hospital).transform("nunique") == 2)

    def mean_auc(risks: pd.Series) -> float:
        by_hospital = died[scored].groupby(hospital)
        return float(by_hospital.apply(lambda y: roc_auc_score(y, risks[y.index])).mean())

    ours = predict(run, frame.assign(**{TARGET: died.mask(query)})[held])["probability_1"]
    return {
        "learner": run.learner,
        "share of rows": float((~held).mean()),
        "certify": mean_auc(ours.set_axis(frame.index[held])),
        "boosting": mean_auc(boosting),
        "limit": 1 - run.upper,
    }


def summary(labels: int, runs: pd.DataFrame) -> dict[str, object]:
    shortfall = runs["boosting"] - runs["certify"]
    return {
        "Labels": labels,
        "Rows that train": f"{runs['share of rows'].mean():.0%}",
        "certify": f"{runs['certify'].mean():.3f}",
        "Boosting on all rows": f"{runs['boosting'].mean():.3f}",
        "Shortfall": f"{shortfall.mean():.3f} ± {shortfall.sem():.3f}",
        "On the worst split": f"{shortfall.max():.3f}",
        "Guaranteed AUC": f"{runs['limit'].mean():.3f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", type=Path)
    parser.add_argument("--splits", type=int, default=6)
    parser.add_argument("--first-seed", type=int, default=20)
    args = parser.parse_args()
    frame = pd.read_csv(args.table).dropna(subset=TARGET).sample(frac=1, random_state=0)
    frame = frame.astype({TARGET: int}).reset_index(drop=True)
    # These columns were known when a patient was randomised.
    features = list(frame.loc[:, "COUNTRY":"RXHEP"])
    seeds, lines = range(args.first_seed, args.first_seed + args.splits), []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        boosting = boosting_on_all_rows(frame, features)
        for labels in LABELS:
            runs = pd.DataFrame(one_split(frame, features, boosting, labels, s) for s in seeds)
            print(runs.round(4).to_string(index=False), flush=True)
            lines.append(summary(labels, runs))
    print(pd.DataFrame(lines).to_string(index=False))
    if args == parser.parse_args([str(args.table)]):
        title, command = "What the split costs", "python -m benchmarks.training_share stroke.csv.gz"
        remarks = "The target is a shortfall of at most 0.015."
        name = "training_share"
        record(name, lines, title=title, method=METHOD, command=command, remarks=remarks)


if __name__ == "__main__":
    main()
