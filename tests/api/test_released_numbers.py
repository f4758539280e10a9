"""The numbers that the release beb27e1 gave on fixed tables, which later code must keep."""

import numpy as np
import pytest
from task_tables import related_tasks

from transferbounds import certify

COMMON = {"task": "site", "target": "y", "cores": 1, "progress": False}


def test_given_predictions_have_exactly_the_released_numbers():
    table = related_tasks(60, 20, "binary")
    table["mine"] = 1 / (1 + np.exp(-table["a"]))
    found = certify(table, labels=0, predictions="mine", **COMMON)
    assert found.estimate == pytest.approx(0.3313568235122458)
    assert found.upper == pytest.approx(0.37809566227623026)
    assert found.trivial == pytest.approx(0.49228418336064517)
    assert (found.typical, found.most_tasks) == pytest.approx((9 / 23, 0.6))
    assert found.next_task == {"probability": 0.9, "level": 0.5}


@pytest.mark.parametrize(
    ("kind", "estimate", "upper", "target_only", "pooled"),
    [
        ("binary", 0.1168, 0.1593, 0.1608, 0.3168),
        pytest.param("classes", 0.2025, 0.2410, 0.3503, 0.4779, marks=pytest.mark.slow),
        ("number", 4.435, 24.51, 5.42, 16.07),
    ],
)
def test_a_learned_model_is_as_good_as_the_released_one(kind, estimate, upper, target_only, pooled):
    """The margins allow for other draws of the labels, and for another split."""
    target_range = (-150, 300) if kind == "number" else None
    found = certify(related_tasks(100, 24, kind), labels=10, target_range=target_range, **COMMON)
    assert found.estimate < 1.06 * estimate
    assert found.upper < 1.1 * upper
    assert found.baselines["target_only"] == pytest.approx(target_only, rel=0.1)
    assert found.baselines["pooled"] == pytest.approx(pooled, rel=0.1)
