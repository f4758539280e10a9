"""Real classes and tables as one population, and the setups that only look like one."""

import numpy as np
import pandas as pd
import pytest
from stages import draw, evaluate, experiment

from transferbounds import InputError
from transferbounds.core.artifacts.tasks import TaskFile
from transferbounds.core.specs import Size

SIGNS = {
    "kind": "gaussian_posterior",
    "network": {"hidden": [1], "activation": "sign"},
    "steps": 30,
}
DIGITS = {"dataset": "digits", "shrink": 4, "population": "source", "tasks": 4, "samples": 4}


def table(folder, frame=None, **settings):
    """Forty tasks of unequal size, whose label is a noisy sign of `a`, either way round."""
    if frame is None:
        rng = np.random.default_rng(0)
        task = np.repeat(np.arange(40), 10 + 3 * np.arange(40))
        a, flipped = rng.choice([-1, 1], len(task)), rng.random(len(task)) < 0.25 - task / 200
        frame = pd.DataFrame({"task": task, "a": a, "y": (a > 0) ^ flipped ^ (task % 2 > 0)})
    frame.to_csv(folder / "t.csv", index=False)
    factory = {"kind": "table", "path": folder / "t.csv", "task": "task", "target": "y"}
    return factory | {"population": "source", "tasks": 40, "samples": 30} | settings


def numbered(folder, **settings):
    """A row's feature is its number, and task t has the rows t² to (t + 1)² − 1."""
    row = np.arange(1, 121)
    frame = pd.DataFrame({"task": np.sqrt(row).astype(int), "a": row, "y": row % 2})
    return table(folder, frame, **settings)


@pytest.mark.parametrize("kind", ["class_pairs", "class_splits"])
@pytest.mark.parametrize("reference", [0, 0.2])
def test_all_roles_draw_from_one_pool_that_scales_nothing(tmp_path, kind, reference):
    y, x = np.arange(100) % 10, np.arange(100.0)[:, None]
    np.savez(tmp_path / "rows.npz", x=x, y=y)
    factory = {"kind": kind, "examples": {"path": tmp_path / "rows.npz"}, "reference": reference}
    files = [
        TaskFile(draw(tmp_path, factory | {"population": "source"}, role, Size(60, 200)))
        for role in ("source", "certificate", "truth")
    ]
    fixed = np.isin(y, files[0].meta["reference_classes"])
    centre, scale = (x[fixed].mean(), x[fixed].std()) if reference else (0, 1)
    drawn = [set((file.replicate(0).x * scale + centre).round(3).ravel()) for file in files]
    assert drawn[0] == drawn[1] == drawn[2] <= set(x[~fixed, 0])
    assert len(drawn[0]) == (60 if kind == "class_pairs" else 100) - 100 * reference
    assert f"on {len(drawn[0])} rows" in files[2].meta["population"]
    assert not np.array_equal(files[1].replicate(0).row, files[2].replicate(0).row)


def test_a_tables_tasks_count_equally_and_its_reference_is_never_drawn(tmp_path):
    source, truth = (
        TaskFile(draw(tmp_path, numbered(tmp_path), role, Size(800, 60)))
        for role in ("source", "truth")
    )
    assert np.array_equal(source.pool, truth.pool)
    # The scale, which the gap between neighbours shows, is that of exactly one pair of tasks.
    scale = 1 / np.diff(np.sort(source.pool[:, 0])).min()
    rows, task = np.arange(1, 121), np.sqrt(np.arange(1, 121)).astype(int)
    splits = (np.isin(task, [a, b]) for a in range(1, 11) for b in range(1, a))
    (fixed,) = (each for each in splits if np.isclose(rows[each].std(), scale, 1e-4))
    values = (source.pool[:, 0] * scale + rows[fixed].mean()).round()
    assert sorted(values) == rows[~fixed].tolist()
    for file in (source, truth):
        tasks = np.sqrt(values[file.replicate(0).row]).astype(int)
        assert (tasks == tasks[:, :1]).all()
        assert np.unique(tasks[:, 0], return_counts=True)[1] == pytest.approx([100] * 8, abs=30)
    assert truth.meta["population"] == f"8 of the table's tasks, on their {len(values)} rows"


def test_theorems_10_and_11_cover_a_tables_pool_over_redraws_and_training_error_does_not(tmp_path):
    factory = table(tmp_path, tasks=10, samples=10)
    cell = experiment(tmp_path, factory, {"kind": "c_erm", "units": 1}, replicates=100)
    # With one feature of two values, the best head of all errs as little as the one above any bias.
    new = TaskFile(draw(tmp_path, factory, "truth", Size(400, 2000))).replicate(0)
    least = sum(
        (
            (
                (new.x[..., 0] * side > 0).mean(1)
                - np.abs((new.y * (new.x[..., 0] * side > 0)).mean(1))
            )
            / 2
        ).mean()
        for side in (1, -1)
    )
    rows = evaluate({"kind": "vc_transfer", "control": True}, cell).query("form == 'certificate'")
    assert (rows["reason"] == "").all()
    missed = (rows["value"] < least).groupby(rows["variant"]).mean()
    assert missed["sound"] <= 0.05 < missed["invalid"]


def test_theorem_13_is_informative_on_a_table_and_names_its_population(tmp_path):
    truth = {"kind": "posterior_best_head", "labels": 100, "tasks": {"truth": 100}}
    cell = experiment(
        tmp_path, table(tmp_path, tasks=600, samples=300), SIGNS | {"gamma": 60, "steps": 80}, truth
    )
    rows = evaluate("pac_bayes_transfer", cell)
    assert (rows["reason"] == "").all() and (rows["value"] > rows["truth"]).all()
    assert rows["population"].str.startswith("32 of the table's tasks").all()
    assert "informative" in set(rows.query("bound == 'galanti_thm13'")["status"])


def test_a_numeric_target_has_theorem_9_alone(tmp_path):
    factory = numbered(tmp_path, target="a", target_range=[0, 200])
    cell = experiment(tmp_path, factory, SIGNS | {"steps": 2, "draws": 1})
    rows = evaluate("pac_bayes_transfer", cell)
    assert set(rows.query("reason == ''")["bound"]) == {"galanti_thm9", "amit_meir"}
    assert cell.factory_meta["clip"] * cell.factory_meta["outcome"]["scale"] == pytest.approx(200)


@pytest.mark.parametrize(
    "factory",
    [
        DIGITS | {"kind": "class_pairs", "population": "pool", "reference": 0.2},
        DIGITS | {"kind": "class_pairs", "population": "new_classes", "reference": 0.2},
        DIGITS | {"kind": "class_splits", "population": "pool", "reference": 0.2},
        None,
    ],
)
def test_other_pools_stay_inapplicable(tmp_path, factory):
    factory = factory or table(tmp_path, population="new_tasks", tasks=4, samples=4)
    rows = evaluate("pac_bayes_transfer", experiment(tmp_path, factory, SIGNS | {"steps": 1}))
    assert set(rows["status"]) == {"inapplicable"} and rows["value"].isna().all()
    assert rows["reason"].str.endswith("or factory.population: source").all()


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"kind": "class_pairs", "source_tasks": "splits"}, "needs source_tasks: pairs"),
        ({"kind": "class_pairs", "unseen": 0.9}, "leaves 1 for the source"),
        ({"kind": "class_splits", "examples": {"dataset": "mnist"}}, "Give either"),
    ],
)
def test_classes_that_cannot_be_one_population_are_refused(tmp_path, settings, words):
    with pytest.raises(InputError, match=words):
        draw(tmp_path, DIGITS | settings)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"order": "a"}, "draws all tasks and rows alike"),
        ({"holdout": ["1"]}, "draws all tasks and rows alike"),
        ({"whole": True}, "draws all tasks and rows alike"),
        ({"target": "a"}, "does not have two classes"),
    ],
)
def test_tables_that_cannot_be_one_population_are_refused(tmp_path, settings, words):
    with pytest.raises(InputError, match=words):
        draw(tmp_path, numbered(tmp_path, **settings))


def test_a_third_class_that_the_reference_lacks_is_refused(tmp_path):
    frame = pd.read_csv(table(tmp_path)["path"]).astype({"y": str})
    frame.loc[0, "y"] = "perhaps"
    with pytest.raises(InputError, match="does not have two classes"):
        draw(tmp_path, table(tmp_path, frame, reference=0.05))
