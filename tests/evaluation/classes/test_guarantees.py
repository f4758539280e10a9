"""Each statement on new classes against its truth, over redraws of the classes."""

import numpy as np
import pytest

from transferbounds import InputError
from transferbounds.evaluation.classes.calibration import ClassCalibration
from transferbounds.evaluation.classes.guarantees import class_guarantees, lowest_limit
from transferbounds.evaluation.classes.scoring import ClassLosses, added_errors, episode_errors
from transferbounds.learners.episodic.nearest_mean import NearestMean
from transferbounds.tasks import episodes
from transferbounds.tasks.episodes import EpisodeSize, draw_added, draw_episodes, draw_groups

SIZE, ROWS, MODEL = EpisodeSize(ways=2, shots=1, queries=14), 8, NearestMean()


@pytest.fixture(autouse=True)
def few_episodes(monkeypatch):
    monkeypatch.setattr(episodes, "GROUP_EPISODES", 0)
    monkeypatch.setattr(episodes, "ADDED_EPISODES", 0)
    monkeypatch.setattr(episodes, "_FEWEST_EPISODES", 3)


def classes(count, rng, hard=1 / 3):
    """Some classes are far wider than the others, so a dozen of them often mislead."""
    y, spread = np.repeat(np.arange(count), ROWS), np.where(rng.random(count) < hard, 10, 0.01)
    return rng.normal(size=(count, 3))[y] + spread[y, None] * rng.normal(size=(len(y), 3)), y


def wrong(own, other):
    """By class, how often a row lies nearer to another class's first row than to its own first."""
    to_own, to_other = (np.linalg.norm(own[:, 1:] - each[:, :1], axis=2) for each in (own, other))
    return (to_other <= to_own).mean(axis=1)


def test_every_statement_covers_its_truth_where_the_bound_on_the_pool_does_not():
    rng, delta, redraws = np.random.default_rng(0), 0.3, 150
    known_x, known_y = classes(10, rng)
    first, second = classes(40_000, rng)[0].reshape(2, -1, ROWS, 3)
    on_new_tasks = (wrong(first, second) + wrong(second, first)) / 2
    known_rows = rng.choice(known_x, len(first))[:, None]
    truth = {"new_classes": on_new_tasks.mean(), "added_class": wrong(first, known_rows).mean()}
    truth["mean"] = truth["new_classes"]

    estimates, missed, within_level = [], [], []
    for _ in range(redraws):
        x, y = classes(12, rng)
        on_groups = episode_errors(MODEL, x, draw_groups(y, SIZE, rng), SIZE)
        added = added_errors(MODEL, np.r_[x, known_x], draw_added(y, known_y, SIZE, rng), SIZE)
        on_tasks = episode_errors(MODEL, x, draw_episodes(y, 2, ROWS, 60, rng), SIZE)
        losses = ClassLosses(on_tasks, on_groups.mean(axis=1), on_groups[:, 0], added)
        found = class_guarantees(losses, delta=delta, method="gaffke")
        estimates.append([found[name].estimate for name in truth])
        missed.append([found[name].limit < value for name, value in truth.items()])
        within_level.append((on_new_tasks <= found["next_task"].limit + 1e-12).mean())
    assert np.mean(estimates, axis=0) == pytest.approx(list(truth.values()), abs=0.02)
    new_classes, added_class, on_the_pool = np.mean(missed, axis=0)
    assert new_classes <= 0.55 * delta and added_class <= 0.42 * delta
    assert on_the_pool > 0.03 * delta
    assert found["next_task"].terms["probability"] == 6 / 7
    assert 6 / 7 - 0.03 <= np.mean(within_level) < 0.95


def test_a_faultless_model_gets_the_lowest_limit_that_its_sample_allows():
    losses = ClassLosses(np.zeros(100), np.zeros(10), np.zeros(10), np.zeros(50))
    found = class_guarantees(losses, delta=0.05, method="gaffke")
    assert found["new_classes"].limit == pytest.approx(lowest_limit(10, 0.0275))
    assert found["new_classes"].limit == pytest.approx(1 - 0.0275 ** (1 / 10))
    assert found["added_class"].limit == pytest.approx(1 - 0.021 ** (1 / 50))


def test_groups_share_no_class_and_an_added_class_meets_only_known_ones():
    rng, size = np.random.default_rng(0), EpisodeSize(ways=3, shots=2, queries=9)
    y, known_y = np.repeat(np.arange(10), 4), np.repeat(np.arange(5), 3)
    in_groups = np.concatenate([np.unique(y[group]) for group in draw_groups(y, size, rng)])
    assert len(in_groups) == len(set(in_groups)) == 9
    both = np.r_[y, known_y + 10]
    for new, drawn in enumerate(draw_added(y, known_y, size, rng)):
        for rows in drawn:
            first, second, queries = both[rows].reshape(3, 3)
            assert (first == second).all() and (queries == new).all() and first[2] == new
            assert first[0] != first[1] and (first[:2] >= 10).all()
            assert len(set(rows[:6])) == 6 and not set(rows[:6]) & set(rows[6:])


def test_a_tie_counts_against_the_added_class():
    y = np.repeat(np.arange(4), 3)
    drawn = draw_added(y, y, SIZE, np.random.default_rng(0))
    assert (added_errors(MODEL, np.ones((24, 2)), drawn, SIZE) == 1).all()


@pytest.mark.parametrize("labelled", [1, 4])
def test_sets_cover_a_new_class_as_often_as_they_say(labelled, monkeypatch):
    monkeypatch.setattr("transferbounds.evaluation.classes.calibration._DISTANCES", 0)
    monkeypatch.setattr("transferbounds.evaluation.classes.calibration._SHOTS", (1, 3))
    monkeypatch.setattr("transferbounds.evaluation.classes.calibration._temperature", lambda *_: 1)
    rng, covered = np.random.default_rng(0), []

    def draw(count):
        """Classes differ so much in their spread that each counts as one example."""
        return np.exp(3 * rng.normal(size=(count, 1, 1))) * rng.normal(size=(count, ROWS, 20))

    for _ in range(200):
        y = np.repeat(np.arange(9), ROWS)
        calibration = ClassCalibration.fit(MODEL, draw(9).reshape(-1, 20), y, SIZE, rng)
        new, labels = draw(30), np.repeat(np.arange(30), labelled)
        support = new[:, :labelled].reshape(-1, 20)
        covered.append(calibration.near_classes(support, labels, new[:, -1], 0.75).diagonal())
    assert 0.75 - 0.02 <= np.mean(covered) <= 0.75 + 0.1
    with pytest.raises(InputError, match=r"Ask for at most 0\.9,"):
        calibration.near_classes(support, labels, new[:, -1], 0.91)


def test_the_temperature_is_that_of_the_true_posterior():
    """Given one example s, a row q of its class is normal about s/2 with variance 3/2.

    The log posterior then has the term q·s/3, where the nearest mean's score has 2·q·s.
    """
    rng, y = np.random.default_rng(0), np.repeat(np.arange(400), 3)
    x = rng.normal(size=(400, 8))[y] + rng.normal(size=(len(y), 8))
    calibration = ClassCalibration.fit(MODEL, x, y, EpisodeSize.usual(5, 1), rng)
    assert calibration.temperatures[1] == pytest.approx(6, rel=0.2)
    assert set(calibration.radii) == {1, 2}
    restored = ClassCalibration.restore(calibration.arrays())
    np.testing.assert_equal(vars(restored), vars(calibration))
