"""`certify_network` as a user calls it."""

import json

import numpy as np
import pytest
import torch
from gaussian_tasks import gaussian_tasks, task_centres, task_rows
from torch import nn

from transferbounds import InputError, NetworkCertificate, certify_network
from transferbounds.theory.concentration import kl_upper

QUICK = {"labels": 6, "steps": 80, "draws": 2, "learning_rate": 0.2}
TASKS = gaussian_tasks(0, 6, 300)


def module(activation=nn.Tanh):
    return nn.Sequential(nn.Linear(8, 4), activation(), nn.Linear(4, 3))


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return certify_network(module(), TASKS, out=tmp_path_factory.mktemp("run"), **QUICK)


def test_the_bound_follows_from_the_returned_networks_own_mistakes(certificate):
    errors = [np.mean(certificate.predict(x[:6], y[:6], x[6:]) != y[6:]) for x, y in TASKS]
    assert certificate.estimate == pytest.approx(np.mean(errors))
    least = kl_upper(np.mean(errors), (certificate.kl + np.log(28 / 0.05)) / (6 * 294))
    assert least <= certificate.upper <= 1.01 * least < 0.4
    assert certificate.status == "informative" and certificate.rows == 6 * 294
    assert "on average over these 6 tasks (95% sure)" in str(certificate)


def test_the_same_seed_gives_the_same_network_from_tensors_and_named_classes(certificate):
    names = np.array(["ant", "bee", "cat"])
    again = certify_network(module(), [(torch.tensor(x), names[y]) for x, y in TASKS], **QUICK)
    assert again.upper == certificate.upper and again.out is None
    x, y = TASKS[0]
    expected = names[certificate.predict(x[:6], y[:6], x)]
    assert again.predict(x[:6], list(names[y[:6]]), x).tolist() == expected.tolist()


def test_it_writes_a_page_and_a_summary(certificate):
    page = (certificate.out / "report.html").read_text()
    assert f"at most {np.ceil(1000 * certificate.upper) / 10}%" in page and "http" not in page
    summary = json.loads((certificate.out / "certificate.json").read_text())
    assert summary | {"out": str(certificate.out)} == certificate.to_json()


@pytest.mark.parametrize(
    "statement",
    [{}, {"head": "learned", "adapt": "all"}, {"head": "learned", "covers": "new"}],
    ids=str,
)
def test_a_stored_certificate_predicts_as_it_did(tmp_path, statement):
    tasks = [(x[:40], y[:40]) for x, y in TASKS]
    made = certify_network(module(), tasks, out=tmp_path, **QUICK | {"steps": 20}, **statement)
    loaded = NetworkCertificate.load(tmp_path, module())
    assert loaded == made and str(loaded) == str(made)
    for support in (tasks[0], gaussian_tasks(1, 1, 40)[0]):
        answers = [each.predict(*support, TASKS[0][0]).tolist() for each in (made, loaded)]
        assert answers[0] == answers[1]


@pytest.mark.parametrize(
    ("other", "message"),
    [(module(nn.ReLU), "other features"), (nn.Linear(8, 3), "differ in '0.bias'")],
)
def test_another_architecture_cannot_take_the_certificate(certificate, other, message):
    with pytest.raises(InputError, match=message):
        NetworkCertificate.load(certificate.out, other)


def test_a_new_task_is_certified_from_its_own_labels_better_than_from_scratch(certificate):
    rng = np.random.default_rng(5)
    centres = task_centres(rng)
    (x, y), fresh = task_rows(rng, centres, 120), task_rows(rng, centres, 5000)
    tuned = certificate.certify_task(x, y, labels=15, steps=50)
    alone = certify_network(module(), [(x, y)], **QUICK | {"labels": 15})
    truth = np.mean(tuned.predict(x[:15], y[:15], fresh[0]) != fresh[1])
    assert truth < tuned.upper < alone.upper - 0.1
    assert (tuned.prior, tuned.rows) == ("transferred", 105) and tuned.kl < 10
    for earlier, (x, y) in ((certificate, TASKS[0]), (tuned, (x, y))):  # noqa: B020
        with pytest.raises(InputError, match="was trained on"):
            earlier.certify_task(x, y)


def test_a_run_that_starts_from_a_certified_network_draws_new_noise():
    """With the same noise, the second run's step would repeat the first's."""
    steps, network = [], nn.Linear(8, 50, bias=False)
    for _ in range(2):
        drawn = certify_network(network, TASKS, labels=6, prior="given", steps=0, draws=1).network
        steps.append((drawn.weight - network.weight).detach().flatten())
        network = drawn
    assert abs(np.corrcoef(*steps)[0, 1]) < 0.2


def test_a_vacuous_bound_is_shown_and_called_so():
    rng = np.random.default_rng(0)
    found = certify_network(module(), [(rng.normal(size=(30, 8)), np.arange(30) % 2)], **QUICK)
    assert found.status == "vacuous" and "That says nothing" in str(found)


X, Y = TASKS[0]


@pytest.mark.parametrize(
    ("tasks", "options", "message"),
    [
        ([(X, Y), (X, (Y + 1) % 3)], {}, "300 repeated rows: row 0 of task 1 is a copy of row 0"),
        ([(np.r_[X, X[2:3]], np.r_[Y, Y[2]])], {}, "row 300 of task 0 is a copy of row 2"),
        ([(X, Y), (X[:, ::-1], Y)], {}, "in another order"),
        ([(X, Y), (X, Y)], {"allow_repeats": True, "head": "learned"}, "begin with the same"),
        ([(X[Y.argsort()], np.sort(Y))], {}, "sorted by class"),
        ((X, Y), {}, "Give a list of pairs"),
        ([], {}, "There is no task"),
        ([(X[:6], Y[:6])], {}, "none is left to score"),
        ([(X, Y[:-1])], {}, "a class for each of 300 rows"),
        ([(X, Y + 0.5)], {}, "fractional"),
        ([(X, [None, *Y[1:]])], {}, "missing classes"),
        ([(X * np.nan, Y)], {}, "missing or infinite"),
        ([(X.astype(str), Y)], {}, "must be numbers"),
        ([(X, Y), (X[:, :3], Y)], {}, "rows of one shape"),
        ([(X[:99], Y[:99]), TASKS[1]], {"covers": "new", "head": "learned"}, "one size"),
        (TASKS[:1], {"covers": "new", "prior": "learned"}, "too few tasks"),
        (TASKS, {"prior": "lerned"}, "Did you mean 'learned'"),
        (TASKS, {"adapt": "all"}, "needs a learned head"),
        (TASKS, {"learning_rate": -1}, "learning_rate cannot be -1"),
        (TASKS, {"delta": 1}, "above 0 and below 1"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tasks, options, message):
    with pytest.raises(InputError, match=message):
        certify_network(module(), tasks, **QUICK | options)


def test_rows_with_few_possible_values_repeat_only_if_the_user_allows_it():
    """Copies of one small task would otherwise be certified on labels that are coin flips."""
    rng = np.random.default_rng(0)
    signs = rng.choice([-1, 1], size=(400, 8))
    with pytest.raises(InputError, match="repeated rows"):
        certify_network(module(), [(signs[:60], rng.integers(2, size=60))] * 50, **QUICK)
    allowed = certify_network(module(), [(signs, signs[:, 0])], allow_repeats=True, **QUICK)
    assert allowed.upper < 0.5 and "only if equal rows are separate draws" in str(allowed)


def test_a_users_file_is_not_overwritten(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="left alone"):
        certify_network(module(), TASKS, out=tmp_path, **QUICK)
