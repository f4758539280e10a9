"""The peers of `certify`. Each is fitted to the training tasks and the new tasks' labels.

A peer gets `rows`, with the columns `task`, `y` and `query` and the features, in which categories
have that dtype. It returns the queries' values, or their probabilities of the second class.
"""

from collections.abc import Callable

import gpboost
import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.preprocessing import TargetEncoder

MOST_LEVELS = 255
"""A category of more levels is given as its cross-fitted target mean."""


def _features(rows: pd.DataFrame, *also: str) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The features, which rows have a label, and their labels. `also` become target means too."""
    x, known = rows.drop(columns=["task", "y", "query"]), ~rows["query"].to_numpy()
    y = rows["y"].to_numpy(float)[known]
    many = [n for n in x.select_dtypes("category") if len(x[n].cat.categories) > MOST_LEVELS]
    for name in (*many, *also):
        codes, means = pd.factorize(rows[name])[0][:, None], np.zeros((len(x), 1))
        encoder = TargetEncoder(target_type="continuous", cv=KFold(5, shuffle=True, random_state=0))
        means[known] = encoder.fit_transform(codes[known], y)
        means[~known] = encoder.transform(codes[~known])
        x[name] = means
    return x, known, y


def tuned_boosting(rows: pd.DataFrame, binary: bool) -> np.ndarray:
    """scikit-learn's, with the task as a target mean. Tuning is 3-fold, over 4 settings."""
    x, known, y = _features(rows, "task")
    booster = HistGradientBoostingClassifier if binary else HistGradientBoostingRegressor
    model = booster(max_iter=500, early_stopping=True, random_state=0)
    grid = {"learning_rate": [0.05, 0.1], "max_leaf_nodes": [8, 31]}
    model = GridSearchCV(model, grid, scoring="neg_log_loss" if binary else "r2", cv=3)
    model.fit(x[known], y)
    return model.predict_proba(x[~known])[:, 1] if binary else model.predict(x[~known])


def gp_boost(rows: pd.DataFrame, binary: bool) -> np.ndarray:
    """Trees with a random intercept for the task. A fifth of the rows picks leaves and rounds."""
    (x, known, _), groups = _features(rows), rows[["task"]].to_numpy()
    categories = [i for i, name in enumerate(x) if x[name].dtype == "category"]
    x = x.apply(lambda c: c.cat.codes if c.dtype == "category" else c).to_numpy(float)

    def train(fit: np.ndarray, check: np.ndarray, leaves: int, rounds: int) -> gpboost.Booster:
        effects = gpboost.GPModel(
            group_data=groups[fit],
            likelihood="bernoulli_logit" if binary else "gaussian",
            num_parallel_threads=1,
        )
        data = gpboost.Dataset(x[fit], y_all[fit], categorical_feature=categories)
        settings = {"learning_rate": 0.1, "num_leaves": leaves, "verbose": -1, "num_threads": 1}
        stopping = {}
        if len(check):
            effects.set_prediction_data(group_data_pred=groups[check])
            held = gpboost.Dataset(
                x[check], y_all[check], reference=data, categorical_feature=categories
            )
            stopping = {"valid_sets": held, "early_stopping_rounds": 10, "verbose_eval": False}
        return gpboost.train(
            settings, data, rounds, effects, categorical_feature=categories, **stopping
        )

    y_all, places = (
        rows["y"].to_numpy(float),
        np.random.default_rng(0).permutation(np.flatnonzero(known)),
    )
    # Its steps shrink with the target's variance.
    centre, scale = (0, 1) if binary else (y_all[known].mean(), y_all[known].std())
    y_all = (y_all - centre) / scale
    check, fit = np.split(places, [len(places) // 5])
    trials = {leaves: train(fit, check, leaves, 300) for leaves in (8, 31)}
    leaves = min(trials, key=lambda key: next(iter(trials[key].best_score["valid_0"].values())))
    model = train(places, places[:0], leaves, trials[leaves].best_iteration)
    found = model.predict(x[~known], group_data_pred=groups[~known], pred_latent=False)
    return centre + scale * found["response_mean"]


PEERS: dict[str, Callable[[pd.DataFrame, bool], np.ndarray]] = {
    "boosting": tuned_boosting,
    "GPBoost": gp_boost,
}
