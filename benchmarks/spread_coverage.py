"""How often the spreads' 95% intervals hold, on simulated sites whose true values are known.

Run it as `python -m benchmarks.spread_coverage`. Sizes are log-normal with a median of 23 rows,
like the hospitals of the International Stroke Trial, so many sites have no event at all.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from transferbounds.evaluation.estimates.calibration import calibration, observed_over_expected
from transferbounds.evaluation.estimates.spread import (
    aucs,
    balanced_errors,
    bounded_losses,
    unbounded_losses,
)
from transferbounds.evaluation.estimates.spread_model import Spread
from transferbounds.evaluation.estimates.spread_scores import scores_spread

Rng = np.random.Generator


@dataclass(frozen=True)
class Case:
    """`truth` turns a standard normal into a site's true value, and is increasing.

    `fit` takes each row's site and that site's true value, draws the rows and fits their spread.
    """

    truth: Callable[[np.ndarray], np.ndarray]
    fit: Callable[[Rng, np.ndarray, np.ndarray], Spread | None]


def _error(rng: Rng, site: np.ndarray, true: np.ndarray) -> Spread | None:
    return bounded_losses(site, rng.random(len(site)) < true).spread()


def _brier(rng: Rng, site: np.ndarray, true: np.ndarray) -> Spread | None:
    """Calibrated risks from Beta(a, 6), whose expected Brier score is 6a / ((a + 6)(a + 7))."""
    linear = 6 / true - 13
    risk = rng.beta((linear - np.sqrt(linear**2 - 168)) / 2, 6)
    return bounded_losses(site, (risk - (rng.random(len(site)) < risk)) ** 2).spread()


def _balanced(rng: Rng, site: np.ndarray, true: np.ndarray) -> Spread | None:
    event = rng.random(len(site)) < 0.15
    wrong = rng.random(len(site)) < true * np.where(event, 1.4, 0.6)
    return balanced_errors(site, wrong, event).spread()


def _auc(rng: Rng, site: np.ndarray, true: np.ndarray) -> Spread | None:
    event = rng.random(len(site)) < 0.1
    score = rng.normal(size=len(site)) + event * np.sqrt(2) * ndtri(true)
    return aucs(site, event, score).spread()


def _absolute(rng: Rng, site: np.ndarray, true: np.ndarray) -> Spread | None:
    misses = np.abs(rng.normal(size=len(site))) * np.sqrt(np.pi / 2)
    return unbounded_losses(site, true * misses).spread()


def _squared(rng: Rng, site: np.ndarray, true: np.ndarray) -> Spread | None:
    """Misses from Student's t with 5 degrees of freedom, whose variance is 5/3."""
    return unbounded_losses(site, true * rng.standard_t(5, len(site)) ** 2 * 3 / 5).spread()


def _ratio(rng: Rng, site: np.ndarray, true: np.ndarray) -> Spread | None:
    risk = rng.beta(1, 3, len(site)) / 3
    return observed_over_expected(site, rng.random(len(site)) < true * risk, risk).spread()


def _slope(rng: Rng, site: np.ndarray, true: np.ndarray) -> Spread | None:
    logits, intercepts = rng.normal(-2.3, 1.2, len(site)), rng.normal(0, 0.4, site.max() + 1)
    event = rng.random(len(site)) < expit(intercepts[site] - 2.3 + true * (logits + 2.3))
    found = calibration(site, event, expit(logits))
    return found.slope if found else None


def _scores(rng: Rng, site: np.ndarray, true: np.ndarray) -> Spread | None:
    """Only each site's mean and number of rows are given."""
    rows = np.bincount(site)
    found = scores_spread(np.bincount(site, rng.normal(true, 3)) / rows, rows)
    return found.spread if found else None


def _logit_normal(median: float, deviation: float) -> Callable[[np.ndarray], np.ndarray]:
    return lambda normal: expit(logit(median) + deviation * normal)


CASES = {
    "error": Case(_logit_normal(0.1, 0.5), _error),
    "error, rare": Case(_logit_normal(0.02, 0.7), _error),
    "error, sites nearly alike": Case(_logit_normal(0.1, 0.1), _error),
    "error, not logit-normal": Case(lambda normal: 0.04 - 0.06 * np.log(ndtr(-normal)), _error),
    "Brier score": Case(_logit_normal(0.07, 0.25), _brier),
    "balanced error": Case(_logit_normal(0.25, 0.3), _balanced),
    "AUC": Case(_logit_normal(0.8, 0.35), _auc),
    "absolute error": Case(lambda normal: np.exp(normal), _absolute),
    "squared error, heavy tails": Case(lambda normal: np.exp(0.5 * normal), _squared),
    "observed over expected": Case(lambda normal: np.exp(0.3 * normal), _ratio),
    "calibration slope": Case(lambda normal: 0.9 + 0.25 * normal, _slope),
    "scores alone": Case(lambda normal: normal, _scores),
}


@dataclass(frozen=True)
class Coverage:
    """Over the runs that gave a spread.

    Attributes:
        typical: The share whose interval held the median site's true value.
        new_site: The mean share of all sites whose true value the prediction interval held.
        width: That interval's median width, over the width of the middle 95% of true values.
        answered: The share of all runs that gave a spread.
        seconds: CPU time for one run, the drawing of its rows included.
    """

    typical: float
    new_site: float
    width: float
    answered: float
    seconds: float


def coverage(case: Case, sites: int, runs: int, seed: int = 0) -> Coverage:
    """Draw `sites` sites `runs` times, and compare each spread with the truth."""
    rng, started = np.random.default_rng([seed, sites]), time.process_time()
    population = case.truth(ndtri((np.arange(2001) + 0.5) / 2001))
    spreads = []
    for _ in range(runs):
        sizes = np.ceil(rng.lognormal(np.log(23), 1.1, sites)).astype(int)
        site = np.repeat(np.arange(sites), sizes)
        true = case.truth(np.clip(rng.normal(size=sites), -3.5, 3.5))
        if spread := case.fit(rng, site, true[site]):
            spreads.append((spread.low, spread.high, spread.new_task_low, spread.new_task_high))
    low, high, new_low, new_high = np.array(spreads).T
    median, true_width = np.median(population), np.ptp(np.quantile(population, [0.025, 0.975]))
    inside = (new_low[:, None] <= population) & (population <= new_high[:, None])
    return Coverage(
        typical=float(np.mean((low <= median) & (median <= high))),
        new_site=float(inside.mean()),
        width=float(np.median(new_high - new_low) / true_width),
        answered=len(spreads) / runs,
        seconds=(time.process_time() - started) / runs,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--only", nargs="+", choices=list(CASES), default=list(CASES))
    args = parser.parse_args()
    print("| Case | Sites | Typical | New site | Width | Answered | ms |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in args.only:
        for sites in (10, 30, 300):
            found = coverage(CASES[name], sites, args.runs)
            print(
                f"| {name} | {sites} | {found.typical:.0%} | {found.new_site:.0%} | "
                f"{found.width:.2f} | {found.answered:.0%} | {1000 * found.seconds:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
