import numpy as np
import pytest
from task_tables import prepared, related_tasks

from transferbounds.data.table_columns import TableColumns
from transferbounds.evaluation.candidate import Candidate, Trainer
from transferbounds.evaluation.choice import choose, choose_learner
from transferbounds.evaluation.evaluate import evaluate
from transferbounds.evaluation.losses import Loss
from transferbounds.evaluation.tables.lineup import BASELINES, lineup
from transferbounds.tasks.splitting import SplitRule

QUICK = [Candidate(name) for name in (*BASELINES, "pooled_intercept")]


def trainer_of(data, labels=5):
    loss = Loss.for_target(None, data.target)
    return Trainer(data.source, data.validation, labels=labels, loss=loss, seed=0)


def test_a_preferred_learner_gives_way_only_to_a_clear_gain():
    def chosen(gains):
        evidence = {"other": [0.3 - np.array(gains)], "usual": [np.full(4, 0.3)]}
        return choose(evidence, ["usual"]), choose(evidence)

    assert chosen([0.1, -0.05, 0.05, 0]) == ("usual", "other")
    assert chosen([0.02, 0.03, 0.02, 0.01]) == ("other", "other")


@pytest.mark.parametrize("balance", [False, True])
def test_no_learner_is_chosen_that_did_worse_than_the_tasks_own_labels(balance):
    evidence = {"target_only": [np.array([0.1, 0.3, 0.2])], "usual": [np.array([0.4, 0.2, 0.3])]}
    assert choose(evidence, ["usual"], balance) == "target_only"


def test_the_brier_score_cannot_make_up_for_clearly_more_errors_than_own_labels():
    errors = np.array([0.10, 0.20, 0.15, 0.12])
    evidence = {"target_only": [errors, errors + 0.1], "usual": [errors + 0.02, errors]}
    assert choose(evidence, ["usual"]) == "target_only"


def test_the_largest_task_does_not_decide_alone():
    sizes = np.array([1, 2, 1, 3, 2, 1, 2, 3, 1, 2, 60.0])
    evidence = {"lucky": [sizes * np.r_[np.full(10, 1.5), 0.8]], "steady": [sizes]}
    assert (choose(evidence), choose(evidence, balance=True)) == ("lucky", "steady")


@pytest.mark.parametrize(("tasks", "validation", "compared_on"), [(12, 2, 8), (60, 12, 12)])
def test_few_validation_tasks_make_every_training_task_take_a_turn(
    tasks, validation, compared_on, monkeypatch
):
    data = prepared(related_tasks(tasks, 20))
    trainer, fit, fitted_to = trainer_of(data), Trainer.fit, []

    def recording(self, candidate, tasks, draft=False):
        fitted_to.append(len(tasks))
        return fit(self, candidate, tasks, draft)

    monkeypatch.setattr(Trainer, "fit", recording)
    choice = choose_learner(trainer, QUICK)
    assert (len(data.validation), choice.tasks) == (validation, compared_on)
    left_out = sum(len(data.training) - count for count in fitted_to)
    assert left_out == len(QUICK) * compared_on


def test_a_number_is_never_left_to_a_learner_that_ignores_the_labels():
    frame = related_tasks(30, 20, "number")
    data = prepared(frame.assign(y=frame["a"] + np.random.default_rng(0).normal(size=len(frame))))
    assert choose_learner(trainer_of(data), QUICK).compared == ["target_only", "pooled_intercept"]
    assert choose_learner(trainer_of(data), [Candidate("pooled")]).learner == "pooled"


def test_hopeless_learners_are_dropped_and_nothing_depends_on_cores_or_company(monkeypatch):
    monkeypatch.setattr("transferbounds.evaluation.candidate._ROWS_FOR_THREADS", 0)
    monkeypatch.setattr("transferbounds.learners.shared_features.ROUNDS", 2)
    data = prepared(related_tasks(50, 16, "amount"))
    everyone = lineup(TableColumns(["site"], "y"), SplitRule(0, 6), 5, (), None)
    settings = {"labels": 5, "loss": Loss.for_target(None, data.target), "seed": 0}
    one, many = (evaluate(everyone, data, **settings, cores=cores) for cores in (1, 3))
    assert one.choice == many.choice
    assert {one.learner, *BASELINES} <= set(one.test_losses) == {*one.choice.kept, *BASELINES}
    assert "self_taught" not in one.choice.compared and "weighted_source" not in one.models
    alone = evaluate([Candidate(one.learner)], data, **settings)
    for other in (many, alone):
        for name, losses in other.test_losses.items():
            np.testing.assert_array_equal(losses.draws, one.test_losses[name].draws)
