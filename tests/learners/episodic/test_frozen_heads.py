import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from transferbounds.learners.episodic.learned_metric import unit
from transferbounds.learners.episodic.logistic_probe import LogisticProbe
from transferbounds.learners.episodic.metric_parts import Whitening, with_pull
from transferbounds.learners.episodic.nearest_mean import NearestMean
from transferbounds.learners.protocols import Support


def tasks(sizes, width):
    rng = np.random.default_rng(0)
    y = np.tile(np.repeat(np.arange(len(sizes)), sizes), (3, 1))
    x = rng.normal(size=(3, len(sizes), width))[:, y[0]] + rng.normal(size=(*y.shape, width))
    return x.astype(np.float32), y, rng.normal(size=(3, 20, width)).astype(np.float32)


@pytest.mark.parametrize("offset", [0, 1e4])
def test_the_nearest_mean_scores_minus_the_squared_distance(offset):
    x, y, queries = tasks((1, 4, 2), 6)
    found = NearestMean().adapt(Support(x + offset, y), queries + offset)
    for task in range(3):
        means = [x[task, y[task] == each].mean(0) for each in range(3)]
        wanted = -cdist(queries[task], means, "sqeuclidean")
        assert np.ptp(found[task] - wanted, axis=1).max() < 1e-4 + 2e-5 * offset


@pytest.mark.parametrize(
    ("sizes", "width"), [((1,) * 5, 40), ((3, 1), 9), ((60, 3, 25), 4), ((1, 2, 7) * 10, 30)]
)
def test_the_probe_agrees_with_scikit_learn(sizes, width):
    x, y, queries = tasks(sizes, width)
    found = softmax(LogisticProbe().adapt(Support(50 * x + 7, y), 50 * queries + 7), axis=2)
    for task in range(3):
        rows = x[task].astype(float)
        centre, spread = rows.mean(0), np.sqrt(rows.var(0).sum())
        # For two classes it keeps one vector, the difference of our two, which doubles the penalty.
        theirs = LogisticRegression(C=20 if len(sizes) == 2 else 10, tol=1e-10, max_iter=10_000)
        theirs.fit((rows - centre) / spread, y[task])
        wanted = theirs.predict_proba((queries[task] - centre) / spread)
        assert found[task] == pytest.approx(wanted, abs=1e-4)


def test_the_probe_gives_the_shares_of_the_classes_where_all_rows_are_equal():
    support = Support(np.ones((1, 4, 3), np.float32), np.array([[0, 0, 0, 1]]))
    found = softmax(LogisticProbe().adapt(support, np.zeros((1, 1, 3), np.float32)))
    assert found.ravel() == pytest.approx([0.75, 0.25], abs=1e-4)


def test_a_learned_metric_stores_no_single_row():
    rng, y = np.random.default_rng(0), np.repeat(np.arange(20), 6)
    x = (rng.normal(size=(20, 30))[y] + rng.normal(size=(len(y), 30))).astype(np.float32)
    metric = with_pull(Whitening(x, y, "plain", rng).metric(1), x, y, 1500, rng)
    cosines = unit(metric.landmarks) @ unit(metric.projected(x)).T
    assert len(metric.landmarks) == len(y) // 5 and cosines.max() < 0.95
