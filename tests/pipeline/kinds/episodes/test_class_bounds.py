import numpy as np
import pandas as pd
import pytest
from stages import evaluate, experiment
from tiny_models import blobs

from transferbounds import InputError


@pytest.fixture(scope="module")
def cell_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cells")
    blobs(24).to_csv(folder / "t.csv", index=False)
    factory = {"kind": "n_way", "examples": {"path": folder / "t.csv", "label": "kind"}, "ways": 2}
    tasks = {"validation": 20, "certificate": 100, "truth": 100}
    targets = [{"kind": kind, "tasks": tasks} for kind in ("frozen_mean", "frozen_logistic")]
    return lambda **changes: experiment(folder, factory | changes, None, *targets)


def test_the_choice_reads_validation_tasks_alone(cell_of):
    for better in ("frozen_mean", "frozen_logistic"):
        cell = cell_of()
        rows = cell.measurements
        wins = (rows["learner"] == better) == (rows["role"] == "validation")
        rows["value"] = np.where(wins, 0.0, 0.3)
        chosen = evaluate("chosen_on_classes", cell)
        assert set(chosen["learner"]) == {better} and (chosen["value"] >= 0.3).all()
        shares = dict(chosen.set_index("quantity")["delta"])
        assert shares == pytest.approx(
            {"new_class_risk": 0.045, "risk": 0.005, "next_task_risk": 0.2}
        )


def test_cells_with_other_held_out_classes_are_refused(cell_of):
    with pytest.raises(InputError, match="same held-out classes"):
        evaluate("chosen_on_classes", cell_of(), cell_of(held_out=0.5))


def test_each_learner_gets_a_bound_on_new_classes_from_four_groups(cell_of):
    rows = evaluate("new_classes_mean", cell_of())
    assert len(rows) == 2 and pd.isna(rows[["truth", "tasks", "samples"]]).all(axis=None)
    assert rows["terms"].str.contains('"T": 4.0').all() and (rows["value"] > 1 - 0.05**0.25).all()


def test_no_choice_is_made_on_all_classes(cell_of):
    with pytest.raises(InputError, match="needs validation tasks to choose"):
        evaluate("chosen_on_classes", cell_of(held_out=1))
