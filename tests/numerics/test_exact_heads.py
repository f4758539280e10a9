import numpy as np
import pytest

from transferbounds.core.errors import InputError
from transferbounds.numerics.exact_heads import all_heads, fit_heads, pattern_index, patterns


@pytest.mark.parametrize(("width", "count"), list(enumerate([2, 4, 14, 104, 1882])))
def test_every_threshold_function_is_listed(width, count):
    """The counts are the known numbers of threshold functions."""
    _, outputs = all_heads(width)
    assert len(np.unique(outputs, axis=0)) == len(outputs) == count
    assert np.array_equal(outputs, -outputs[::-1])
    assert np.array_equal(pattern_index(patterns(width)), np.arange(2**width))


def test_no_head_solves_xor():
    x = patterns(2)
    assert fit_heads(x, x[:, 0] * x[:, 1])[1] == 0.25


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_the_fitted_head_has_its_error_and_no_random_head_beats_it(width):
    rng = np.random.default_rng(0)
    x, y = rng.choice([-1.0, 1.0], (3, 5, 30, width)), rng.choice([-1, 1], (5, 30))
    weights, errors = fit_heads(x, y)
    scores = np.einsum("btsw,btw->bts", x, weights[..., :-1]) + weights[..., -1:]
    assert errors == pytest.approx((np.sign(scores) != y).mean(axis=-1))
    rivals = rng.normal(size=(width + 1, 2000))
    rival_errors = (np.sign(x @ rivals[:-1] + rivals[-1]) != y[..., None]).mean(axis=-2)
    assert np.all(errors <= rival_errors.min(axis=-1) + 1e-12)


def test_a_wide_head_is_refused():
    with pytest.raises(InputError, match="at most 4"):
        fit_heads(np.ones((3, 40)), np.ones(3))
