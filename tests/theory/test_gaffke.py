import numpy as np
import pytest
from scipy.stats import beta, binom, multinomial

from transferbounds import bound
from transferbounds.numerics.bound_forecast import gaffke_forecast
from transferbounds.theory.heldout import mean_betting, mean_gaffke


def upper(losses, delta=0.05):
    return mean_gaffke(losses=losses, delta=delta).value


def test_it_is_the_quantile_of_its_definition():
    losses = [0, 0.1, 0.25, 0.5, 0.9]
    assert upper(losses, 0.1) == pytest.approx(0.652959501, abs=1e-9)
    weights = np.random.default_rng(0).dirichlet(np.ones(6), 200_000)
    for delta in (0.02, 0.3, 0.9):
        assert upper(losses, delta) == pytest.approx(
            np.quantile(weights @ [*losses, 1], 1 - delta), abs=3e-3
        )


@pytest.mark.parametrize("tasks", [1, 7, 300])
def test_its_limits_are_clopper_pearson_and_the_best_possible_bound(tasks):
    for errors in {0, tasks // 3, tasks - 1}:
        expected = beta.ppf(0.95, errors + 1, tasks - errors)
        assert 0 <= upper(np.arange(tasks) < errors) - expected < 1e-9
    assert 0 <= upper([0.3] * tasks) - (0.3 + 0.7 * (1 - 0.05 ** (1 / tasks))) < 1e-9
    assert upper([1] * tasks) == 1


def test_the_formula_takes_a_histogram_and_is_betting_on_many_tasks():
    given = {"histogram": [[0, 60], [1, 30], [4, 10]], "queries": 20, "delta": 0.05}
    losses = np.repeat([0, 0.05, 0.2], [60, 30, 10])
    assert bound("heldout_mean_gaffke", **given).value == upper(losses)
    assert upper(losses) < bound("heldout_mean_betting", **given).value
    many = np.tile(losses, 21)
    assert upper(many) == mean_betting(losses=many, delta=0.05).value


@pytest.mark.parametrize("delta", [0.05, 0.3])
@pytest.mark.parametrize("tasks", [2, 5, 12])
def test_its_exact_miss_rate_on_two_valued_losses_never_passes_delta(tasks, delta):
    chances, counts, worst = np.linspace(0, 1, 2001)[:, None], np.arange(tasks + 1), 0
    for low, high in ((0, 1), (0, 0.5), (0.2, 1), (0.1, 0.9), (0.6, 0.7)):
        bounds = [upper([high] * k + [low] * (tasks - k), delta) for k in counts]
        missed = bounds < low + chances * (high - low)
        worst = max(worst, (binom.pmf(counts, tasks, chances) * missed).sum(1).max())
    assert 0.97 * delta < worst <= delta


def test_its_exact_miss_rate_on_three_valued_losses_never_passes_delta():
    counts = np.array([(a, b, 6 - a - b) for a in range(7) for b in range(7 - a)])
    for values in ([0, 0.1, 1], [0, 0.5, 1], [0.05, 0.8, 0.95]):
        bounds = np.array([upper(np.repeat(values, each), 0.2) for each in counts])
        laws = np.random.default_rng(0).dirichlet([1, 0.5, 0.5], 2000)[:, None]
        rates = (multinomial.pmf(counts, 6, laws) * (bounds < laws @ values)).sum(1)
        assert 0.05 < rates.max() <= 0.2


@pytest.mark.parametrize("tasks", [10, 100, 1000])
def test_the_forecast_is_near_the_bound(tasks):
    losses = beta.ppf((np.arange(tasks) + 0.5) / tasks, 2, 8)
    forecast = gaffke_forecast(mean=losses.mean(), spread=losses.std(), tasks=tasks, delta=0.025)
    assert forecast - 0.2 == pytest.approx(upper(losses, 0.025) - 0.2, rel=0.1)
