"""Predictions, estimators and learners of a user's own."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score

from transferbounds import Fitted, InputError, Learner, certify, load, plan, predict
from transferbounds.cli.main import main
from transferbounds.learners import own

pytestmark = pytest.mark.filterwarnings("ignore:(Unlike|Whether these|Outside) ")


def sites(tasks=30, rows=20, seed=0):
    """`mine` knows the slope, and not each site's level."""
    rng, task = np.random.default_rng(seed), np.repeat(np.arange(tasks), rows)
    x = rng.normal(size=len(task))
    y = 3 * x + 2 * rng.normal(size=tasks)[task] + 0.3 * rng.normal(size=len(task))
    return pd.DataFrame({"site": task, "x": x, "y": y, "mine": 3 * x})


def run(frame, **options):
    usual = {"task": "site", "target": "y", "progress": False, "cores": 1, "learners": "guess"}
    return certify(frame, **usual | options)


def test_predictions_are_scored_as_they_are_on_every_row_and_need_no_range():
    frame = sites(60, 300).assign(rival=0.0)
    # One huge miss in each task, which a sample of its rows would often leave out.
    frame.loc[::300, "y"] += 3000
    own = (frame["y"] - frame["mine"]).abs().groupby(frame["site"]).mean()
    rival = frame["y"].abs().groupby(frame["site"]).mean()
    named = frame.rename(columns={"mine": "prediction"})
    c = run(named, labels=0, predictions="prediction", against="rival", worst=1, holdout=range(60))
    assert (c.learner, c.tasks) == (
        "predictions",
        {"source": 0, "validation": 0, "certificate": 60},
    )
    assert (c.upper, c.wins["guess"]["lower"], c.gains["against"]["lower"]) == (None, None, None)
    assert c.estimate == pytest.approx(own.mean(), rel=1e-5)
    assert c.next_task == {"probability": 0.9, "level": pytest.approx(own.sort_values().iloc[54])}
    assert own.median() < c.typical < c.next_task["level"] < c.most_tasks <= own.max() + 1e-5
    assert c.wins["against"]["estimate"] == (own < rival).mean()
    assert c.wins["against"]["lower"] > 0.5
    assert "--target-range" in str(c) and f"'{own.idxmax()}'" in str(c)
    with pytest.warns(UserWarning, match="was not tested|kept as 'given_prediction'"):
        found = predict(c, named[["site", "prediction"]], coverage=0.8)
    assert found["given_prediction"].equals(frame["mine"])
    np.testing.assert_allclose(found["prediction"], frame["mine"], atol=1e-4)
    covered = frame["y"].between(found["lower"], found["upper"]).mean()
    assert covered == pytest.approx(0.8, abs=0.06)

    with pytest.raises(InputError, match="outside the declared range"):
        run(frame, labels=0, predictions="mine", target_range=(-20, 20))


def test_probabilities_on_a_holdout_from_a_file_with_a_rare_class(tmp_path, capsys):
    frame = sites(40, 60).assign(y=lambda f: np.where(f["y"] > 4.5, "ill", "fine"))
    held = frame["site"] < 25
    frame["mine"] = (1 / (1 + np.exp(3 - frame["mine"]))).where(held)
    frame.assign(x=frame["x"].mask(frame.index % 50 == 0, -99)).to_csv(
        tmp_path / "t.csv", index=False
    )
    (tmp_path / "held.csv").write_text("Site\n" + "\n".join(map(str, range(25))) + "\n\n")
    words = "--task site --target y --labels 0 --predictions mine --missing -99,UNK --holdout"
    words = ["certify", str(tmp_path / "t.csv"), *words.split(), str(tmp_path / "held.csv")]
    words += ["--learners", "guess", "--out", str(tmp_path / "run-17:30")]
    assert main(words) == 0
    assert "Try --loss auc" in " ".join(capsys.readouterr().out.split())
    flagged, ill = frame["mine"][held] >= 0.2, frame["y"][held] == "ill"
    cells = "0.2", flagged.sum(), f"{flagged[ill].mean():.0%}", f"{ill[flagged].mean():.0%}"
    assert (
        "".join(f"<td>{c}</td>" for c in cells) in (tmp_path / "run-17:30/report.html").read_text()
    )

    assert main([*words, "--loss", "auc", "--bound", "betting", "--json"]) == 0
    c = json.loads(capsys.readouterr().out)
    mixed = [rows for _, rows in frame[held].groupby("site") if rows["y"].nunique() == 2]
    aucs = [roc_auc_score(rows["y"] == "ill", rows["mine"]) for rows in mixed]
    assert c["estimate"] == pytest.approx(1 - np.mean(aucs), abs=1e-6)
    assert (c["trivial"], c["excluded"]["undefined_tasks"]) == (0.5, 25 - len(mixed))
    assert (c["tasks"]["certificate"], c["features"]["numbers"]) == (25, ["x"])
    assert load(tmp_path / "run-17:30/model.parquet").attrs["meta"]["missing"] == ["-99", "UNK"]
    with pytest.warns(UserWarning, match="was not tested"):
        found = predict(tmp_path / "run-17:30", frame[held][["site", "mine"]])
    np.testing.assert_allclose(found["probability_ill"], frame["mine"][held], atol=1e-6)
    with pytest.raises(InputError, match=r"For an AUC of 0\.9, write 0\.1"):
        plan(tmp_path / "run-17:30", error=0.9)


def test_with_labels_predictions_get_a_correction_from_the_first_rows():
    frame = sites().assign(day=lambda f: pd.Timestamp("2024-01-01") + pd.to_timedelta(f.index, "D"))
    # Each site's level jumps after its first five rows, so those mislead.
    late = frame.groupby("site").cumcount() >= 5
    frame = frame.assign(y=frame["y"] + 1.5 * late).sample(frac=1, random_state=0)
    random = run(frame, labels=5, predictions="mine", ignore="day", allow="drift")
    ordered = run(frame, labels=5, predictions="mine", order="day")
    assert random.learner == ordered.learner == "predictions_corrected"
    assert random.estimate < 0.5 * random.baselines["predictions"]
    assert random.features["numbers"] == ["x"]
    found = predict(ordered, frame.assign(y=frame["y"].mask(late)))
    misses = (found["prediction"] - frame["y"]).abs()[late].groupby(frame["site"]).mean()
    tasks = load(ordered.out / "tasks.parquet").dropna()
    np.testing.assert_allclose(tasks["loss"], misses[tasks["task"].astype(int)], atol=1e-4)

    wrong_rows = frame.assign(y=frame["y"].where(late))
    with pytest.raises(InputError, match=r"has a label and the earlier row .* --allow label_order"):
        predict(ordered, wrong_rows)
    with pytest.raises(InputError, match="no column 'day', so its own order was used"):
        predict(ordered, frame.assign(y=frame["y"].mask(late)).drop(columns="day"))
    with pytest.warns(UserWarning, match="label_order failed and was allowed|more labels"):
        predict(ordered, wrong_rows, allow="label_order")


def test_an_estimator_is_cloned_and_predicts_from_its_certificate_or_its_folder():
    frame, estimator = sites().drop(columns="mine"), LinearRegression()
    c = run(frame, labels=5, model=estimator)
    assert (c.learner, hasattr(estimator, "coef_")) == ("estimator_corrected", False)
    assert c.estimate < 0.5 * c.baselines["estimator"]
    assert c.baselines["estimator"] == pytest.approx(c.baselines["pooled"], rel=0.05)
    new = sites(20, seed=1)
    asked = new.groupby("site").cumcount() >= 5
    found = predict(c, new.assign(y=new["y"].mask(asked)))
    assert (found["prediction"] - new["y"]).abs()[asked].mean() < 0.4
    pd.testing.assert_frame_equal(predict(c.out, new.assign(y=new["y"].mask(asked))), found)
    with pytest.raises(InputError, match="read as a number, which LogisticRegression"):
        run(frame, labels=5, model=LogisticRegression())


def test_a_class_that_only_certificate_tasks_have_is_a_mistake_and_stops_nothing():
    frame = sites(12).assign(ward=lambda f: f["site"] % 3, y="no")
    # One training task alone has a second class, and a third class is held out.
    frame.loc[frame["site"].isin([0, 7, 8]) & (frame["x"] > 0), "y"] = "yes"
    frame.loc[frame.index[-3:], "y"] = "maybe"
    frame["mine"] = frame["y"].mask(frame.index == 150, "maybe")
    held = [(site, site % 3) for site in range(6, 12)]
    options = {"task": ["site", "ward"], "holdout": held, "labels": 0, "against": "mine"}
    c = run(frame, **options, model=LogisticRegression())
    assert c.baselines["against"] == pytest.approx(1 / 120)
    assert c.cross_validated is not None


@dataclass
class Shifted:
    slope: np.ndarray

    def adapt(self, support, queries):
        shift = (support.y[..., None] - support.x @ self.slope).mean(1, keepdims=True)
        return queries @ self.slope + shift

    def arrays(self):
        return {"slope": self.slope}

    @classmethod
    def restore(cls, arrays):
        return cls(arrays["slope"])


class CommonSlope:
    def fit(self, tasks, rng):
        x, y = map(np.concatenate, zip(*((x - x.mean(0), y) for x, y in tasks), strict=True))
        return Shifted(np.linalg.lstsq(x, y[:, None])[0])


def test_a_learner_is_stored_and_its_folder_predicts(monkeypatch):
    assert isinstance(CommonSlope(), Learner) and issubclass(Shifted, Fitted)
    frame = sites(20).drop(columns="mine")
    c = run(frame, labels=5, model=CommonSlope())
    assert (c.learner, c.estimate < 0.35, c.next_task["probability"]) == ("own_learner", True, 0.9)
    assert c.typical < 0.5 and not c.warnings
    monkeypatch.setattr(own, "_CLASSES", {})
    new = frame[:20].assign(y=frame["y"][:5])
    assert (predict(c.out, new)["prediction"] - frame["y"][:20]).abs().mean() < 0.5
    monkeypatch.delitem(globals(), "Shifted")
    own._CLASSES.clear()
    with pytest.raises(InputError, match=r"needs its class, .*:Shifted"):
        predict(c.out, new)


class Nearest:
    """Answers with the label of the nearest row that it knows."""

    def fit(self, tasks, rng):
        return type(self)()

    def known(self, support):
        return support

    def adapt(self, support, queries):
        x, y = self.known(support)
        nearest = ((queries[:, :, None] - x[:, None]) ** 2).sum(-1).argmin(-1)
        return np.take_along_axis(y, nearest, axis=1)[..., None]

    def arrays(self):
        return {}

    @classmethod
    def restore(cls, arrays):
        return cls()


def pooled(x, y, tasks):
    return np.tile(x.reshape(1, -1, x.shape[-1]), (tasks, 1, 1)), np.tile(y.ravel(), (tasks, 1))


class MixesSupports(Nearest):
    def known(self, support):
        return pooled(*support, len(support.y))


class MixesLargeBatches(Nearest):
    def known(self, support):
        return pooled(*support, len(support.y)) if len(support.y) > 8 else support


class Remembers(Nearest):
    """It uses earlier calls only, so within one call each task is treated by itself."""

    memory = None

    def known(self, support):
        earlier, self.memory = self.memory, support
        if earlier is None or earlier.x.shape != support.x.shape:
            return support
        return tuple(np.concatenate(pair, axis=1) for pair in zip(earlier, support, strict=True))


class CentresQueries(Nearest):
    def adapt(self, support, queries):
        return super().adapt(support, queries - queries.mean(1, keepdims=True))


class ScalesByBatch(Nearest):
    def embed(self, x):
        return x - x.mean(0)


class ForgetsWhenStored(Nearest):
    shift = 0.0

    def fit(self, tasks, rng):
        model = ForgetsWhenStored()
        model.shift = 1.0
        return model

    def adapt(self, support, queries):
        return super().adapt(support, queries) + self.shift


@pytest.mark.parametrize(
    ("learner", "cause"),
    [
        (MixesSupports, "alone than in a batch"),
        (MixesLargeBatches, "alone than in a batch"),
        (Remembers, "could read the answers"),
        (CentresQueries, "alone than in a batch"),
        (ScalesByBatch, "embed gives a row other features"),
        (ForgetsWhenStored, "restore gives a model with other scores"),
    ],
)
def test_a_learner_that_looks_beyond_its_task_and_query_is_refused(learner, cause):
    with pytest.raises(InputError, match=cause):
        run(sites(16, 12).drop(columns="mine"), labels=5, model=learner())


class KeepsRows(Nearest):
    def __init__(self, x=None, y=None):
        self.x, self.y = x, y

    def fit(self, tasks, rng):
        return KeepsRows(tasks.pool[tasks.rows], tasks.y)

    def known(self, support):
        return pooled(self.x, self.y, len(support.y))

    def arrays(self):
        return {"x": self.x, "y": self.y}

    @classmethod
    def restore(cls, arrays):
        return cls(**arrays)


def test_the_rows_that_a_learner_keeps_stay_out_of_the_shared_model():
    frame = sites(16, 12).drop(columns="mine")
    c = run(frame, labels=0, model=KeepsRows())
    assert "keeps rows of the table" in c.warnings[-1]
    assert not load(c.out / "model.parquet")["name"].str.contains(r"own\.[xy]").any()
    assert predict(c.out, frame)["prediction"].corr(frame["y"]) > 0.7


class ReturnsItself(Shifted):
    def fit(self, tasks, rng):
        self.slope = CommonSlope().fit(tasks, rng).slope
        return self


def test_later_fits_leave_the_certified_model_alone():
    frame = sites(16, 12).drop(columns="mine")
    runs = [run(frame, labels=5, model=each) for each in (CommonSlope(), ReturnsItself(None))]
    new = frame[:12].assign(y=frame["y"][:5])
    pd.testing.assert_frame_equal(*(predict(c.out, new) for c in runs))
