import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from benchmarks.spread_coverage import CASES, coverage
from transferbounds.evaluation.estimates.spread import (
    aucs,
    balanced_errors,
    bounded_losses,
    unbounded_losses,
)
from transferbounds.evaluation.estimates.spread_model import Spread, fit_spread

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

# Infections and patients in the 18 trials of Niel-Weise, Stijnen and van den Broek (2007).
TREATED = (
    [0, 1, 2, 0, 5, 1, 1, 1, 1, 1, 0, 0, 3, 6, 0, 0, 1, 4],
    [116, 44, 208, 130, 151, 98, 174, 74, 97, 113, 66, 70, 188, 187, 118, 252, 345, 64],
)
STANDARD = (
    [3, 3, 9, 7, 6, 4, 3, 2, 19, 2, 7, 1, 5, 11, 0, 1, 3, 1],
    [117, 35, 195, 136, 157, 139, 177, 39, 103, 122, 64, 58, 175, 180, 105, 262, 362, 69],
)


def errors(mistakes, rows):
    wrong = np.concatenate([np.arange(n) < k for k, n in zip(mistakes, rows, strict=True)])
    return bounded_losses(np.repeat(np.arange(len(rows)), rows), wrong)


def numbers(spread):
    return np.array(list(spread.as_dict().values()))


@pytest.mark.parametrize(
    ("counts", "centre", "standard_error"), [(STANDARD, -3.496, 0.257), (TREATED, -4.812, 0.355)]
)
def test_a_published_meta_analysis_is_reproduced(counts, centre, standard_error):
    """Stijnen, Hamza and Özdemir's binomial-normal model, as metafor 4.8 fits it."""
    spread = errors(*counts).spread().converted(logit)
    assert spread.estimate == pytest.approx(centre, abs=0.05)
    # Maximum likelihood takes τ as known, so its interval is a little narrower.
    assert 1 < (spread.high - spread.low) / (2 * 1.96 * standard_error) < 1.2


def test_the_grids_agree_with_plain_integration_on_trials_without_events():
    mistakes, rows = np.array(TREATED)[:, :, None, None]
    nodes, weights = np.polynomial.hermite_e.hermegauss(30)
    centres, deviations = np.arange(-8, -3, 0.02), np.arange(0.04, 4.5, 0.08)
    posterior = np.empty((len(centres), len(deviations)))
    for index, deviation in enumerate(deviations):
        chance = expit(centres[:, None] + deviation * nodes)
        evidence = (chance**mistakes * (1 - chance) ** (rows - mistakes)) @ weights
        posterior[:, index] = evidence.prod(axis=0) / (1 + deviation**2)
    posterior /= posterior.sum()

    spread = errors(*TREATED).spread().converted(logit)
    below = np.interp(numbers(spread)[:3], centres + 0.01, posterior.sum(axis=1).cumsum())
    assert below == pytest.approx([0.5, 0.025, 0.975], abs=0.004)
    for end, level in ((spread.new_task_low, 0.025), (spread.new_task_high, 0.975)):
        below = (stats.norm.cdf(end, centres[:, None], deviations) * posterior).sum()
        assert below == pytest.approx(level, abs=0.002)


def test_exact_values_give_students_intervals():
    """A flat prior on τ, as the half-Cauchy is for small τ, costs one degree of freedom."""
    values = 5 + 0.01 * np.random.default_rng(0).normal(size=(12, 1))
    spread = fit_spread(lambda true: -0.5 * ((values - true) / 1e-7) ** 2, start=0.0)
    reach = stats.t.ppf(0.975, 10) * np.sqrt(values.var() * 12 / 10)
    signs = np.array([0, -1, 1, -np.sqrt(13), np.sqrt(13)]) / np.sqrt(12)
    assert numbers(spread) == pytest.approx(values.mean() + reach * signs, abs=0.03 * reach)


def test_tiny_tasks_without_an_error_do_not_bias_the_estimate():
    rng = np.random.default_rng(0)
    mistakes = rng.binomial(4, expit(rng.normal(logit(0.05), 0.5, 3000)))
    assert (mistakes == 0).mean() > 0.75
    spread = errors(mistakes, [4] * 3000).spread()
    assert spread.low < 0.05 < spread.high < 0.065


@pytest.mark.parametrize("name", [name for name in CASES if "not logit-normal" not in name])
def test_the_intervals_hold_over_redraws(name):
    found = coverage(CASES[name], sites=30, runs=25, seed=1)
    assert found.answered == 1
    assert found.typical >= 0.8
    assert found.new_site >= 0.88
    assert found.width < (4 if "alike" in name else 1.7)


def test_each_tasks_value_is_scikit_learns():
    rng = np.random.default_rng(0)
    task, event = rng.choice([3, 7, 8, 20, 21], 400), rng.random(400) < 0.3
    score = np.round(rng.normal(event, 1))
    event[task == 8] = False
    defined = [task == each for each in (3, 7, 20, 21)]

    found = aucs(task, event, score)
    assert found.values == pytest.approx([roc_auc_score(event[i], score[i]) for i in defined])
    assert list(found.events) == [event[i].sum() for i in defined]
    assert list(found.rows) == [i.sum() for i in defined]
    balanced = [1 - balanced_accuracy_score(event[i], score[i] > 0) for i in defined]
    assert balanced_errors(task, (score > 0) != event, event).values == pytest.approx(balanced)


@pytest.mark.parametrize("step", [1e-9, 3.0], ids=["distinct", "mostly tied"])
def test_the_pooled_variance_of_an_auc_is_its_variance_over_redraws(step):
    rng = np.random.default_rng(0)
    task, event = np.repeat(np.arange(3000), 24), np.tile(np.arange(24) < 4, 3000)
    found = aucs(task, event, np.round(rng.normal(event, 1 + event) / step))
    auc = found.values.mean()
    assert auc * (1 - auc) / found.weights[0] == pytest.approx(found.values.var(), rel=0.08)


def test_the_pooled_variance_of_an_amount_is_unbiased_on_tasks_of_three_rows():
    rng = np.random.default_rng(0)
    task = np.repeat(np.arange(8000), 3)
    losses = rng.gamma(0.5, size=len(task)) * rng.lognormal(0, 3, 8000)[task]
    assert unbounded_losses(task, losses).weights[0] == pytest.approx(3 * 0.5, rel=0.05)


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_the_spread_follows_the_units(unit):
    rng = np.random.default_rng(0)
    task = rng.integers(12, size=300)
    losses = rng.random(300) * rng.uniform(0.2, 1, 12)[task]
    plain = numbers(unbounded_losses(task, losses).spread())
    assert numbers(unbounded_losses(task, unit * losses).spread()) / unit == pytest.approx(plain)
    plain = numbers(bounded_losses(task, losses).spread())
    scaled = bounded_losses(task, unit * losses, largest=unit).spread()
    assert numbers(scaled) / unit == pytest.approx(plain)


def test_one_task_with_no_loss_widens_the_spread_only_a_little():
    rng = np.random.default_rng(0)
    task = np.repeat(np.arange(20), 50)
    losses = rng.exponential(size=1000) * rng.lognormal(0, 0.5, 20)[task]
    before = unbounded_losses(task, losses).spread()
    after = unbounded_losses(task, losses * (task > 0)).spread()
    assert after.new_task_low < before.new_task_low
    assert after.new_task_high < 3 * before.new_task_high


def test_there_is_no_spread_without_the_tasks_to_show_it():
    task, nothing = np.repeat(np.arange(8), 5), np.zeros(40)
    assert errors([1, 2, 1, 3], [10] * 4).spread() is None
    assert errors([0, 1, 0, 1, 1, 0], [1] * 6).spread() is None
    assert bounded_losses(task, nothing).spread() is None
    assert unbounded_losses(task, nothing).spread() is None
    assert aucs(task, nothing, np.arange(40)).spread() is None
    assert balanced_errors(task, nothing, task % 2).spread() is None


def test_equal_losses_have_a_spread_of_no_width():
    task = np.repeat(np.arange(8), 5)
    assert numbers(bounded_losses(task, np.full(40, 0.25)).spread()) == pytest.approx(0.25, 1e-4)
    assert numbers(unbounded_losses(task, np.full(40, 7.0)).spread()) == pytest.approx(7, 1e-4)


def test_a_decreasing_conversion_keeps_low_below_high():
    assert Spread(5, 4, 7, 1, 8).converted(lambda x: 10 - x) == Spread(5, 3, 6, 2, 9)


def test_a_tasks_own_interval_is_the_likelihood_ratio_one():
    low, high = errors([0, 10], [20, 40]).intervals()
    assert (low[0], high[0]) == pytest.approx((0, 1 - np.exp(-1.92 / 20)), abs=1e-3)
    drops = stats.binom.logpmf(10, 40, 0.25) - stats.binom.logpmf(10, 40, [low[1], high[1]])
    assert drops == pytest.approx(1.92, abs=0.03)


def test_a_new_hospital_of_the_stroke_trial(shared):
    trial = pd.read_csv(shared / "data" / "stroke.csv.gz").query("1 <= OCCODE <= 4")
    spread = aucs(trial["HOSPNUM"], trial["OCCODE"] == 1, trial["EXPD6"]).spread()
    assert (spread.new_task_low, spread.new_task_high) == pytest.approx((0.73, 0.85), abs=0.01)
