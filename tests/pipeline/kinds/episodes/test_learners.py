import numpy as np
import pytest
from stages import experiment
from tiny_models import blobs

TASKS = {"validation": 0, "certificate": 0, "truth": 100}


@pytest.fixture
def factory(tmp_path):
    blobs().to_csv(tmp_path / "t.csv", index=False)
    return {"kind": "n_way", "examples": {"path": tmp_path / "t.csv", "label": "kind"}, "tasks": 1}


def targets(*names):
    return ({"kind": name, "shots": [1, 3], "queries": 20, "tasks": TASKS} for name in names)


def test_the_metric_beats_both_frozen_heads_where_most_variance_is_noise(factory, tmp_path):
    names = ("adapted", "frozen_mean", "frozen_logistic")
    cell = experiment(tmp_path, factory, "learned_metric", *targets(*names))
    errors = cell.measurements.groupby(["shots", "learner"])["value"].mean().unstack()
    assert (errors["adapted"] < errors[list(names[1:])].min(axis=1) - 0.1).all()
    assert cell.source_meta["learner"] == "learned_metric"


@pytest.mark.parametrize("kind", ["protonet", "anil", "maml"])
def test_each_replicate_trains_its_own_network(kind, factory, tmp_path):
    source = {"kind": kind, "steps": 3, "hidden": 8}
    cell = experiment(tmp_path, factory, source, *targets("adapted"), replicates=2)
    first, second = (
        arrays["weights.backbone.body.change.0.weight"] for arrays in cell.model.arrays
    )
    assert first.shape == (8, 8) and not np.allclose(first, second)
    assert cell.source_meta["learner"] == kind and len(cell.measurements) == 2 * 2 * 100
    assert cell.measurements["value"].mean() < 0.7
