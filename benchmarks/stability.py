"""Times the measurement of replace-one stability: rank-two updates against refitting."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from benchmarks.timing import Row, at_least, side_by_side
from transferbounds.numerics.anchored import Domain
from transferbounds.pipeline.kinds.stability.replace_one import Neighbours, largest_change
from transferbounds.pipeline.kinds.stability.weighted import weighted

LABELS, POSITIONS, REPLACEMENTS, TESTS = 1000, 32, 64, 100
TARGET_SPEEDUP = 100.0


def compare(inputs: int) -> tuple[float, float, float]:
    """The CPU seconds of the updates and of the refits, and their largest relative difference."""
    rng = np.random.default_rng(0)

    def draw(rows: int) -> tuple[np.ndarray, np.ndarray]:
        x = rng.standard_normal((rows, inputs)) / np.sqrt(inputs)
        return Domain(1.0).clip(x), np.sign(x[:, 0] + 0.1 * rng.standard_normal(rows))

    learner = weighted(*draw(1000), 0.5, ridge=1e-3, domain=Domain(1.0))
    (x, y), (new, new_y), (tests, _) = draw(LABELS), draw(REPLACEMENTS), draw(TESTS)
    positions = np.arange(POSITIONS)

    def updated() -> np.ndarray:
        return Neighbours(learner, x, y).changes(positions, new, new_y, tests)

    def refitted() -> np.ndarray:
        """Each sample is fitted afresh by Cholesky; the source's moments are computed once."""

        def solve(x: np.ndarray, y: np.ndarray) -> np.ndarray:
            objective = learner.objective(x, y)
            factor = cho_factor(objective.quadratic, check_finite=False)
            return cho_solve(factor, objective.linear, check_finite=False)

        before, table = tests @ solve(x, y), np.empty((POSITIONS, REPLACEMENTS))
        for position in positions:
            other_x, other_y, weights = x.copy(), y.copy(), []
            for new_input, new_label in zip(new, new_y, strict=True):
                other_x[position], other_y[position] = new_input, new_label
                weights.append(solve(other_x, other_y))
            table[position] = largest_change("square", before, weights @ tests.T).max(1)
        return table

    (fast,), (slow,) = side_by_side(updated, rounds=20), side_by_side(refitted)
    return fast, slow, float(np.abs(updated() / refitted() - 1).max())


def measure() -> Iterator[Row]:
    """The target is judged at the 64 pixels of a digit.

    Refits are cheaper at 16, so that is shown.
    """
    fast, slow, difference = compare(64)
    narrow_fast, narrow_slow, _ = compare(16)
    detail = (
        f"{POSITIONS} positions × {REPLACEMENTS} replacements × {TESTS} test points, "
        f"64 features, first fit included: {1e3 * fast:.1f} ms against {1e3 * slow:.0f} ms "
        f"for Cholesky refits, equal to a relative {difference:.0e}. With 16 features the "
        f"ratio is {narrow_slow / narrow_fast:.0f}."
    )
    work = "Replace-one stability, square loss, 1,000 labels"
    yield at_least(work, slow / fast, TARGET_SPEEDUP, detail, difference < 1e-8)
