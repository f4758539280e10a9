"""The kinds behind Lemmas 1 and 2 and Equations 9 to 11."""

from itertools import product
from math import e, log, sqrt

import numpy as np
import pytest
from stages import evaluate, experiment, tasks_of

from transferbounds import InputError
from transferbounds.pipeline.kinds.finite_families.families.catalogue import constants
from transferbounds.pipeline.kinds.finite_families.families.stored import restore
from transferbounds.pipeline.kinds.finite_families.pair_cases import hypothesis, slope_seen
from transferbounds.theory.single_task import lemma1_labels


def test_lemma_1_gives_the_least_count_and_needs_only_the_dimension():
    def excess(n):
        return sqrt((n + 1) * (2 * log(e * n) + log(20))) / n + sqrt(log(20) / (2 * n))

    needed = lemma1_labels(dimension=2, epsilon=0.15, delta=0.1).value
    assert excess(needed) <= 0.15 < excess(needed - 1)
    assert lemma1_labels(dimension=0, epsilon=0.15, delta=0.1).value < needed


def test_a_promise_is_judged_at_the_labels_that_it_asks_for(tmp_path):
    factory = {"kind": "random_concepts", "family": {"kind": "cube", "shared": 1, "free": 2}}
    target = {"kind": "t_erm", "labels": [1, 1414, 1415, 2000], "tasks": {"truth": 2}}
    cell = experiment(tmp_path, factory, "class_erm", target)
    promise = {"kind": "promised_error", "epsilon": 0.3, "delta": 0.2}
    assert evaluate(promise, cell)["labels"].tolist() == [2000]
    assert evaluate(promise | {"universal": True}, cell)["labels"].tolist() == [1415]
    (reason,) = evaluate(promise | {"universal": True, "epsilon": 0.1}, cell)["reason"]
    assert reason.startswith("needs") and reason.endswith("labels")
    with pytest.raises(InputError, match="Did you mean 'narrowing_loss'"):
        evaluate(promise | {"quantity": "narowing_loss"}, cell)


@pytest.mark.parametrize(
    ("pair", "slope"),
    [
        (((1, 0), (2, 1)), None),  # Case a.1.
        (((0, 0), (2, 7)), 3.5),  # Case a.2.
        (((1, 1), (2, 1)), None),  # Case a.3.
        (((1, 3.5), (2, 7)), 3.5),  # Case a.4.
        (((0, 1), (2, 0)), None),  # No case, like the next.
        (((1, -1), (2, -1)), None),
        (((1, 1), (2, -1)), -0.5),  # A wave of ±1, which case a.4 takes for a line.
    ],
)
def test_the_cases_of_lemma_2(pair, slope):
    assert slope_seen(*pair) == slope_seen(*pair[::-1]) == slope


def test_what_each_case_answers():
    inputs, x, y = np.array([0.0, 1.0, 2.0]), np.array([0.0, 2.0]), np.array([0.0, 5.0])
    assert hypothesis(None, x[::-1], y[::-1], inputs, 0).tolist() == [5, 5, 5]
    assert hypothesis(((1, 1), (2, 1)), x, y, inputs, 0).tolist() == [0, 2.5, 5]
    assert hypothesis(((0, 0), (1, 2)), x, y, inputs, 0).tolist() == [1, 1, 0]


def test_mutual_gaps_match_their_definitions(tmp_path):
    family = {"kind": "juntas", "variables": 3, "subject": "0+1"}
    factory = {"kind": "adversary", "family": family, "tasks": 2, "samples": 7}
    cell = experiment(tmp_path, factory, None, "mutual_errors")
    setting, drawn = restore(cell.factory_meta), tasks_of(tmp_path, factory)
    p, seen = setting.distributions[int(drawn.latent[0, 0])], drawn.x[0, :, 0].astype(int)
    concepts, (subject, bias, _) = setting.family.concepts, setting.family.biases

    def gaps(first, second):
        return [p @ (a != b) - (a != b)[seen].mean() for a, b in product(first, second)]

    found = cell.measurements.set_index("quantity")["value"]
    assert found["pair_excess"] == pytest.approx(max(gaps(concepts, concepts)))
    assert found["pair_gap"] == pytest.approx(np.abs(gaps(concepts[bias], concepts[subject])).max())


def test_only_the_constants_share_a_bias():
    assert [len(bias) for bias in constants(3, lone=True).biases] == [2, 1, 1, 1, 1, 1, 1]
    assert constants(3, lone=False).concepts.tolist() == [[False] * 3, [True] * 3]
