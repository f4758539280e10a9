"""A user's scikit-learn estimator: what it is given, when it is refused, and how it is stored."""

import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import StackingRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeRegressor

from transferbounds import InputError, certify, load, predict
from transferbounds.data.target import Target
from transferbounds.learners.estimator import check_estimator
from transferbounds.learners.estimator_parts import wants_own_columns

pytestmark = pytest.mark.filterwarnings("ignore:Unlike ")
FEATURES = ["ward", "dose", "age"]


def stays(tasks=16, seed=0):
    """The columns are not in alphabetical order, which is how they are encoded."""
    rng, site = np.random.default_rng(seed), np.repeat(np.arange(tasks), 12)
    ward = rng.choice(["north", "south", "west"], len(site))
    dose, age = rng.uniform(1, 9, len(site)).round(2), rng.integers(20, 80, len(site))
    stay = 3 * (ward == "south") + dose + 0.1 * age + rng.normal(size=len(site))
    stay += rng.normal(size=tasks)[site]
    return pd.DataFrame({"site": site, "ward": ward, "dose": dose, "age": age, "stay": stay})


def run(table, model, **options):
    usual = {"task": "site", "target": "stay", "labels": 0, "learners": "guess", "progress": False}
    return certify(table, model=model, **usual | options)


def pipeline(categories, numbers, last=None):
    parts = [("c", OneHotEncoder(handle_unknown="ignore"), categories)]
    parts.append(("n", StandardScaler(), numbers))
    return make_pipeline(ColumnTransformer(parts), last or Ridge())


def fitted_by_hand(model, frame, certificate, **options):
    tasks = load(certificate.out / "tasks.parquet")
    trains = ~frame["site"].isin(tasks["task"][tasks["role"] == "certificate"].astype(int))
    options = {name: frame[column][trains] for name, column in options.items()}
    return clone(model).fit(frame[FEATURES][trains], frame["stay"][trains], **options), trains


@pytest.mark.parametrize(
    "model",
    [
        pipeline(["ward"], ["age", "dose"]),
        pipeline([0], [1]),
        pipeline(
            *(make_column_selector(**{f"dtype_{x}": "number"}) for x in ("exclude", "include"))
        ),
    ],
    ids=["names", "positions", "types"],
)
def test_a_pipeline_is_certified_as_it_does_on_the_users_own_columns(model):
    frame, new = stays(), stays(3, seed=1)
    certificate = run(frame, model)
    by_hand, trains = fitted_by_hand(model, frame, certificate)
    misses = (frame["stay"] - by_hand.predict(frame[FEATURES])).abs()[~trains]
    assert certificate.estimate == pytest.approx(misses.mean(), rel=1e-5)
    assert next(iter(certificate.reliance)) == "dose"
    found = predict(certificate, new[new.columns[::-1]])["prediction"]
    np.testing.assert_allclose(found, by_hand.predict(new[FEATURES]), rtol=1e-5)


def test_an_inner_search_gets_the_tasks_as_groups():
    frame, alphas = stays(), [0.1, 100]
    outer = GridSearchCV(pipeline([0], [1, 2]), {"ridge__alpha": alphas}, cv=GroupKFold(2))
    certificate = run(frame, outer)
    by_hand, trains = fitted_by_hand(outer, frame, certificate, groups="site")
    misses = (frame["stay"] - by_hand.predict(frame[FEATURES])).abs()[~trains]
    assert certificate.estimate == pytest.approx(misses.mean(), rel=1e-5)
    # Some fits of a correction see fewer tasks than these five folds.
    inner = make_pipeline(StandardScaler(), GridSearchCV(Ridge(), {"alpha": [1]}, cv=GroupKFold()))
    assert run(frame, inner, labels=4).estimate < 1.3


@pytest.mark.slow
def test_another_process_predicts_from_the_folder_once_its_types_are_trusted(tmp_path):
    stays().to_csv(tmp_path / "old.csv", index=False)
    new = stays(3, seed=1)
    new.assign(stay=new["stay"].where(new.index % 12 < 4)).to_csv(tmp_path / "new.csv", index=False)
    model = pipeline(["ward"], ["age", "dose"], DecisionTreeRegressor(max_depth=4))
    options = {"labels": 4, "learners": "estimator_corrected", "out": tmp_path / "run"}
    certificate = run(tmp_path / "old.csv", model, **options)
    trust = certificate.warnings[-1].split("--trust: ")[1].rstrip(".").replace(" ", "")
    assert "sklearn.tree._tree.Tree" in trust
    with pytest.raises(InputError, match=f"add --trust {trust}"):
        predict(tmp_path / "run", new)

    words = ["predict", "run", "new.csv", "--out", "out.csv", "--trust", trust]
    subprocess.run([sys.executable, "-m", "transferbounds", *words], cwd=tmp_path, check=True)
    expected = predict(certificate, tmp_path / "new.csv")["prediction"]
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv")["prediction"], expected)

    private = tmp_path / "run/own_model.skops"
    content = private.read_bytes()
    assert private.stat().st_mode & 0o077 == 0
    private.write_bytes(content + b" ")
    with pytest.raises(InputError, match="is not the one that was certified"):
        predict(tmp_path / "run", new, trust=trust)
    private.write_bytes(content)
    run(stays(), None, out=tmp_path / "run")
    assert not private.exists()


def test_an_estimator_that_skops_cannot_store_still_gives_its_result():
    frame = stays()
    certificate = run(frame, make_pipeline(FunctionTransformer(lambda x: x[["dose"]]), Ridge()))
    assert "skops could not store" in certificate.warnings[-1]
    assert predict(certificate, frame)["prediction"].corr(frame["dose"]) == pytest.approx(1)
    with pytest.raises(InputError, match="was not stored"):
        predict(certificate.out, frame)


TRAINED = Ridge().fit([[0], [1]], [0, 1])
SCALER = StandardScaler().fit([[0], [1]])


def with_trained(x):
    return TRAINED.predict(x)


@pytest.mark.parametrize(
    "model",
    [
        FrozenEstimator(TRAINED),
        make_pipeline(FrozenEstimator(SCALER), Ridge()),
        StackingRegressor([("old", FrozenEstimator(TRAINED))]),
        GridSearchCV(make_pipeline(Ridge()), {"ridge": [FrozenEstimator(TRAINED)]}),
        make_pipeline(FunctionTransformer(SCALER.transform), Ridge()),
        make_pipeline(FunctionTransformer(with_trained), Ridge()),
        make_pipeline(FunctionTransformer(partial(Ridge.predict, TRAINED)), Ridge()),
    ],
)
def test_an_estimator_with_a_fitted_part_is_refused(model):
    with pytest.raises(InputError, match=r"still has a fitted .* `predictions`"):
        check_estimator(model, Target("y", []))


def test_only_a_pipeline_that_selects_or_encodes_gets_the_tables_columns():
    check_estimator(TRAINED, Target("y", []))  # Its clone has forgotten the fit.
    assert not wants_own_columns(make_pipeline(StandardScaler(), Ridge()))
    assert wants_own_columns(make_pipeline(OneHotEncoder(), Ridge()))


class Plain:
    """It has nothing of scikit-learn's but two method names."""

    def fit(self, x, y):
        self.weights = np.linalg.lstsq(np.c_[x, np.ones(len(x))], y)[0]

    def predict(self, x):
        return list(np.c_[x, np.ones(len(x))] @ self.weights)


class Knowing(RegressorMixin, BaseEstimator):
    def fit(self, x, y):
        return self

    def predict(self, x):
        return x[:, 0]


class ByBatch(Plain):
    def predict(self, x):
        return super().predict(x - x.mean(0))


def test_a_duck_typed_estimator_works_or_is_refused_clearly():
    frame, trained = stays(), Plain()
    assert run(frame, Plain()).estimate == pytest.approx(
        run(frame, LinearRegression()).estimate, rel=1e-3
    )
    trained.fit(np.eye(5), np.ones(5))
    for model, cause in [
        (trained, "predicts before it is fitted"),
        (Knowing(), "predicts before it is fitted"),
        (ByBatch(), "when other rows come with it"),
        (pipeline(["site"], ["age"]), "DataFrame of the features 'ward', 'dose', 'age'"),
    ]:
        with pytest.raises(InputError, match=cause):
            run(frame, model)


def test_margins_are_not_judged_as_probabilities():
    frame = stays().assign(stay=lambda f: f["stay"] > 11)
    certificate = run(frame, LinearSVC(), loss="auc")
    assert certificate.calibration is None and certificate.auc["estimate"] > 0.85
