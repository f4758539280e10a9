import numpy as np
import pandas as pd
import pytest
from task_tables import fitted, held_losses, prepared, related_tasks

from transferbounds.core.errors import InputError
from transferbounds.features.effects import fit_effects
from transferbounds.tasks.splitting import Outlook, SplitRule, split_tasks

SIZES = pd.Series(30, [f"t{i}" for i in range(200)])


def certifying(gain, largest=1.0, sizes=SIZES, spread=0.1):
    """How many tasks are left to certify, if k training tasks promise `gain`/√k."""
    seen = set()

    def probe(names):
        seen.update(names)
        losses = 0.2 + spread * np.resize([-1, 1], len(names))
        return Outlook(losses, gain / np.sqrt(len(names)), largest, 1.0)

    found = split_tasks(sizes, SplitRule(0, 11, "adaptive"), probe)
    assert seen.isdisjoint(found["certificate"])
    assert sorted(name for names in found.values() for name in names) == sorted(sizes.index)
    return len(found["certificate"])


@pytest.mark.parametrize("largest", [1.0, None])
def test_training_takes_tasks_while_they_help_and_decides_by_those_alone(largest):
    none, some, much = (certifying(gain, largest) for gain in (0, 0.02, 3))
    assert none == 160 > some > much == 60


def test_training_leaves_enough_tasks_for_the_statement_about_most():
    assert certifying(3, sizes=SIZES[:100]) == 50
    assert certifying(3, sizes=SIZES[:50]) == 15


def test_the_split_is_weighed_by_the_loss_that_was_asked_for():
    """A rare class leaves the error alone, however few tasks train, but not the AUC."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(9000, 20))
    frame = pd.DataFrame(x).add_prefix("x").assign(site=np.arange(9000) // 60)
    frame["y"] = x[:, :5].sum(1) / 5 + rng.logistic(size=9000) > 3
    error, auc = (len(prepared(frame, rule="adaptive", loss=n).training) for n in ("error", "auc"))
    assert auc > 2 * error


@pytest.mark.parametrize("kind", ["binary", "number"])
def test_no_cell_of_a_certificate_task_moves_the_split_or_the_encoding(kind):
    frame = related_tasks(60, 14, kind)
    frame = pd.concat([frame.assign(a=frame["a"] + i) for i in range(8)], ignore_index=True)
    frame["item"] = np.random.default_rng(0).integers(500, size=len(frame)).astype(str) + "x"
    before = prepared(frame, rule="adaptive")
    held = frame["site"].isin(before.names["certificate"])
    frame.loc[held, ["a", "b", "colour", "item"]] = [1e6, np.nan, "pink", "1x"]
    frame.loc[held, "y"] = "other" if kind == "binary" else 1e9
    after = prepared(frame, rule="adaptive")
    assert before.effects
    for part in ("names", "encoding", "effects", "target"):
        assert getattr(after, part) == getattr(before, part)


def test_training_goes_on_until_it_has_seen_a_second_class():
    frame = related_tasks(40, 12).assign(y="no")
    first = prepared(frame.assign(y=np.resize(["no", "yes"], len(frame))), rule="adaptive").names
    later = frame["site"].isin(first["certificate"]) & (frame["a"] > 1)
    data = prepared(frame.assign(y=frame["y"].mask(later, "yes")), rule="adaptive")
    assert data.target.classes == ["no", "yes"]


@pytest.mark.parametrize(
    ("holdout", "message"),
    [
        (["t1", "T2x"], "no labelled row has the task 'T2x'. Did you mean 't2'"),
        (["small"], "'small' has too few rows"),
        (list(SIZES.index[1:]), "fewer than 2 tasks"),
    ],
)
def test_a_holdout_that_cannot_be_used_is_refused(holdout, message):
    sizes = pd.concat([SIZES, pd.Series({"small": 3})])
    with pytest.raises(InputError, match=message):
        split_tasks(sizes, SplitRule(0, 11, "adaptive", holdout), None)


def test_a_column_of_thousands_of_categories_is_learned_from():
    rng, task = np.random.default_rng(0), np.repeat(np.arange(150), 200)
    item, quality = rng.integers(2000, size=len(task)), rng.normal(size=2000)
    y = quality[item] + rng.normal(size=150)[task] + 0.3 * rng.normal(size=len(task))
    data = prepared(pd.DataFrame({"site": task, "item": item, "y": y}), categorical=["item"])
    assert data.source.pool.shape[1] < 10
    ours, alone = (
        held_losses(data, fitted(data, n)).mean() for n in ("pooled_intercept", "target_only")
    )
    assert ours < 0.5 * alone


def test_a_training_rows_effect_never_holds_its_own_target():
    rng, task = np.random.default_rng(0), np.repeat(np.arange(20), 50)
    column, y = pd.Series(rng.integers(100, size=1000), name="item"), rng.normal(size=1000)
    y += rng.normal(size=100)[column]
    swapped = y.copy()
    swapped[task == 3] = y[task == 3][::-1]
    before, after = (fit_effects(column, task, each, 0)[1] for each in (y, swapped))
    np.testing.assert_allclose(before[task == 3], after[task == 3], atol=1e-3)
    assert np.abs(before[task == 4] - after[task == 4]).max() > 0.1


def test_a_column_that_a_few_tasks_misread_makes_training_take_more():
    frame = related_tasks(40, 30)
    early = prepared(frame, rule="adaptive").names["source"][:2]
    ward = pd.Series(np.resize(["1", "2", "3A"], len(frame)))
    ward = ward.mask(frame["site"].isin(early) & (ward == "3A"), "3")
    data = prepared(frame.assign(ward=ward), rule="adaptive")
    assert "ward" in [each.name for each in data.encoding.categories]


def test_folds_of_certificate_tasks_learn_effects_without_the_scored_targets():
    rng, task = np.random.default_rng(0), np.repeat(np.arange(30), 200)
    item = rng.integers(1500, size=len(task))
    y = rng.normal(size=1500)[item] + 0.3 * rng.normal(size=len(task))
    frame = pd.DataFrame({"site": [f"t{t}" for t in task], "item": item, "y": y})
    data = prepared(frame, categorical=["item"])
    moved = np.arange(len(data.certificate)) % 3 > 0
    before = data.with_more_training(moved)
    assert len(before.training) == len(data.training) + moved.sum()
    scored = frame["site"].isin(before.names["certificate"])
    changed = prepared(frame.assign(y=frame["y"].mask(scored, 9.0)), categorical=["item"])
    after = changed.with_more_training(moved)
    for old, new in ((before.training, after.training), (before.certificate, after.certificate)):
        np.testing.assert_array_equal(old.pool[old.rows], new.pool[new.rows])
    still = data.certificate.select(np.flatnonzero(~moved))
    closeness = [np.corrcoef(t.pool[t.rows, -2], t.y)[0, 1] for t in (still, before.certificate)]
    assert closeness[0] < closeness[1]
