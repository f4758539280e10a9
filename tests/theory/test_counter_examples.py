"""The counter-examples of the errata in exact arithmetic, with nothing from the package.

Every number is an integer or a fraction. Logarithms and roots are rounded in the paper's favour.
"""

from fractions import Fraction
from itertools import product
from math import comb, factorial, isqrt

import pytest

LN2 = Fraction(6932, 10_000)
HALF = Fraction(1, 2)


def ln_above(x):
    return LN2 * (-(-x // 1) - 1).bit_length()


def root_above(x):
    return Fraction(isqrt(-(-x * 10**12 // 1)) + 1, 10**6)


def test_the_roundings_go_up():
    assert sum(LN2**i / factorial(i) for i in range(9)) > 2
    assert ln_above(8) == 3 * LN2 and ln_above(Fraction(17, 2)) == 4 * LN2
    assert 2 < root_above(2) ** 2 < Fraction(200_001, 100_000)


# Galanti, Wolf and Hazan


def test_theorems_1_and_7_and_equation_9():
    """H: the indicators of at most n among N points. Every label is 0, and n points are drawn.

    For Theorem 7 each is a task with all its mass there, so ε(m) = 0; each concept is a bias.
    For Equation 9, B is H and K the zero function.
    """
    n, points = 1000, 10**9
    # The sample's own indicator errs on all of it, and on at most n points of the domain.
    gap = 1 - Fraction(n, points)
    growth = sum(comb(2 * n, size) for size in range(n + 1))
    printed = (4 + root_above(ln_above(growth))) * root_above(Fraction(1, 2 * n))
    assert printed < Fraction(93, 100) < gap


def test_theorem_5():
    """Each task sits on one of N points. P = Q sit on {0}; K has the unseen points' indicators."""
    k = m = 10_000
    delta, epsilon, points = Fraction(1, 20), Fraction(1, 10), 10**9
    assert k >= 8 * ln_above(2 / delta) / epsilon**2
    # On a seen point all of K is 0, so the empirical term is 0. On any other, one concept is 1.
    truth = 1 - Fraction(k, points)
    sample = root_above((2 * ln_above(2 * m + 1) + ln_above(8 / epsilon)) / m) + Fraction(1, m)
    task = root_above(ln_above(2 * k / delta) / (2 * (k - 1)))
    assert sample + task + epsilon < Fraction(1, 5) < truth


def functions(points):
    return list(product((0, 1), repeat=points))


def dimension(concepts):
    """The VC dimension, from its definition."""
    sets = [[i for i, bit in enumerate(bits) if bit] for bits in functions(len(concepts[0]))]
    return max(
        len(chosen)
        for chosen in sets
        if len({tuple(c[i] for i in chosen) for c in concepts}) == 2 ** len(chosen)
    )


def factories(biases):
    """Every (source, target) that Definition 3 allows: two different concepts of one bias."""
    return [(c, t) for bias in biases for c in bias for t in bias if c != t]


def test_theorem_14():
    """Every function on nine points is a bias of its own."""
    biases = [[concept] for concept in functions(9)]
    # Definition 8 needs such a pair, so nothing is transfer shattered: (1, 1, 1) is a w-candidate.
    assert factories(biases) == []
    # If the two constants share a bias, one source label names the target, so that still holds.
    pairs = factories([[(0,) * 9, (1,) * 9], *biases])
    assert [(source[0], target) for source, target in pairs] == [(0, (1,) * 9), (1, (0,) * 9)]
    printed = 4 * 1 * ln_above(2) + 2 * (1 + 1) * (1 + 1) * ln_above(2)
    assert printed < 9 == dimension(functions(9))


@pytest.mark.parametrize("points", [2, 4, 6])
def test_theorem_3(points):
    """The two constants share a bias, and every other function is a bias of its own."""
    constants = [(0,) * points, (1,) * points]
    biases = [constants, *([c] for c in functions(points) if c not in constants)]
    # Answering one target label everywhere is exact, whatever the size of the domain.
    for _, target in factories(biases):
        assert all((label,) * points == target for label in target)
    assert len(factories(biases)) == 2
    assert dimension([concept for bias in biases for concept in bias]) == points


@pytest.mark.parametrize("points", [2, 4, 6])
def test_the_second_part_of_theorem_6(points):
    assert dimension(functions(points)) == points
    assert {dimension([concept]) for concept in functions(points)} == {0}


@pytest.mark.parametrize("constant", [1, Fraction(1, 10**9)])
def test_corollary_1(constant):
    """H is the two constants, in one bias. At δ = ¼, ln(1/δ) is above 1."""
    both = [(0, 0, 0), (1, 1, 1)]
    for (_, target), point in product(factories([both]), range(3)):
        assert [c for c in both if c[point] == target[point]] == [target]
    labels, epsilon = 1, Fraction(constant) / 4
    assert dimension(both) == 1
    # Whether the narrowing returns the bias, or the one concept that the sources are not.
    for vc in (1, 0):
        assert constant * (vc + 1) / epsilon > labels


@pytest.mark.parametrize("size", [32, 50])
def test_the_procedure_of_lemma_2(size):
    """k = m = n. The input is 1 with probability η, and else 0. The target's slope is h or −h."""
    epsilon, delta, draws = Fraction(1, 10), Fraction(1, 5), size * size + size
    eta, slope = Fraction(1, 2 * draws), 2 * draws
    # Then every source label is sign(0) = 1 and every target label 0, for either slope.
    all_at_the_origin = (1 - eta) ** draws
    assert all_at_the_origin > 2 * delta

    def loss(answer, true_slope):
        return eta * (answer - true_slope) ** 2 / 2

    # One of the two losses grows as the answer at 1 leaves 0, so no answer serves both.
    assert loss(0, slope) == loss(0, -slope) > epsilon


# Liu, Yang and Tao: the square loss, so c = 2, and σ = 4 for predictions in [−1, 1].

SOURCES, SIGMA, CONVEXITY = 100, 4, 2


def least_squares(examples):
    """The w that minimises Σ weight·(w·x − y)², over examples (weight, x, y) on one axis."""
    return Fraction(sum(a * x * y for a, x, y in examples)) / sum(a * x * x for a, x, _ in examples)


def change(before, after, x):
    """The largest change of the loss at x, over both labels."""
    predictions = [least_squares(examples) * x for examples in (before, after)]
    assert all(abs(prediction) <= 1 for prediction in predictions)
    return max(abs((predictions[0] - y) ** 2 - (predictions[1] - y) ** 2) for y in (-1, 1))


def equation_12(r2_squared, labels):
    """At α = ½, where it is also Equation 17."""
    return 2 * SOURCES * SIGMA**2 * r2_squared / (CONVEXITY * labels)


@pytest.mark.parametrize("hidden_constant", [1, 10**9])
def test_equation_11(hidden_constant):
    """All points are (1, 0) but one target point, (0, ε2), which alone sets the second weight."""
    labels, residual = 1000, Fraction(1, 10**5 * hidden_constant)
    moved = change(*([(HALF / labels, residual, y)] for y in (1, -1)), residual)
    r2 = Fraction(1, 10)
    assert SOURCES * (r2**2) == 1
    assert equation_12((r2 + hidden_constant * residual) ** 2, labels) < Fraction(17, 1000)
    assert moved == 4


@pytest.mark.parametrize("hidden_constant", [1, 10**9])
def test_equation_11_at_one_residual(hidden_constant):
    """The same points at ε2 = 1/10: the domain and H stay as they are, and only n grows."""
    labels, residual = 1000 * hidden_constant**2, Fraction(1, 10)
    moved = change(*([(HALF / labels, residual, y)] for y in (1, -1)), residual)
    printed = equation_12((Fraction(1, 10) + hidden_constant * residual) ** 2, labels)
    assert printed < Fraction(1, 10) < moved == 4


def test_equation_29():
    """Every x is 1, and every label +1 until one of the target's is flipped."""
    labels = 50
    rest = [(HALF, 1, 1), (HALF * (labels - 1) / labels, 1, 1)]
    moved = change(*([*rest, (HALF / labels, 1, y)] for y in (1, -1)), 1)
    right = equation_12(Fraction(1, SOURCES), labels)
    assert right / SOURCES == Fraction(32, 10_000) < moved == Fraction(796, 10_000) < right


def test_theorem_4():
    """Half of the source is e1 and half e2. The target has e2 once, and a code of its own."""
    labels = 1000
    moved = change(*([(Fraction(1, labels), 1, y)] for y in (1, -1)), 1)
    # e2 is the mean of 50 source points.
    assert equation_12(Fraction(1, 50), labels) == Fraction(32, 1000) < moved == 4


def test_problems_3_and_4():
    """Three unit atoms in the plane are also the data, so the codes are one-hot."""
    atoms, y, penalty = (
        [(1, 0), (0, 1), (Fraction(3, 5), Fraction(4, 5))],
        [1, 1, -1],
        Fraction(1, 100),
    )

    def objective(v):
        return sum((v_i - y_i) ** 2 / 3 + penalty * v_i**2 for v_i, y_i in zip(v, y, strict=True))

    w = (Fraction(28, 103), Fraction(4, 103))
    v = [w[0] * first + w[1] * second for first, second in atoms]
    # The gradient of the convex (4) is zero at this w.
    slopes = [(v_i - y_i) / 3 + penalty * v_i for v_i, y_i in zip(v, y, strict=True)]
    for axis in range(2):
        assert sum(slope * atom[axis] for slope, atom in zip(slopes, atoms, strict=True)) == 0
    free = [y_i / (1 + 3 * penalty) for y_i in y]
    assert objective(free) == Fraction(3, 103) < Fraction(96, 100) < objective(v)


@pytest.mark.parametrize("constant", [1, 10**9])
def test_the_rate_of_theorem_1(constant):
    """Even at β = 0, with M = 1 and δ = 1/e, the bound adds √(1/2n). No C/n stays above that."""
    labels = 4 * constant**2
    assert Fraction(1, 2 * labels) > Fraction(constant, labels) ** 2
