"""Exact risks against sampling and enumeration, and the paper's procedures against ours."""

import json
from dataclasses import replace
from itertools import combinations, product
from math import ceil, log, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from transferbounds.pipeline.kinds.finite_families.families import adversaries, catalogue, disks
from transferbounds.pipeline.kinds.finite_families.families.counting import growth
from transferbounds.pipeline.kinds.finite_families.families.disks import Disks, positive_span
from transferbounds.pipeline.kinds.finite_families.families.finite_tasks import (
    FiniteTasks,
    input_distributions,
)
from transferbounds.pipeline.kinds.finite_families.families.narrowing import (
    class_erm,
    gibbs_posterior,
    guessed_biases,
)
from transferbounds.pipeline.kinds.finite_families.families.sines import (
    PARTNER,
    UNKNOWN,
    WAVE,
    Sines,
)
from transferbounds.pipeline.kinds.finite_families.families.sparse import SparseSets

seeds = st.integers(0, 10**6).map(np.random.default_rng)
DISKS = Disks(planes=3, plane_mass=0.9, radii=[0.5, 0.75, 2, 4], hole=1)
SINES = Sines(points=12, partner="line", origin_mass=0.1)


def finite(family, noise=0.0):
    rng = np.random.default_rng(0)
    return FiniteTasks(family, input_distributions(family.points, 3, 1.0, None, rng), noise)


def tasks_of(setting, subject, members, samples, rng):
    draws = [setting.draw(subject, member, samples, rng) for member in members]
    return map(np.array, zip(*draws, strict=True))


def test_exact_risks_are_the_error_rates_of_large_samples():
    setting = finite(catalogue.juntas(4, 2), noise=0.2)
    x, y, latent = tasks_of(setting, 2, [3, 6], 50_000, np.random.default_rng(1))
    direct = (setting.family.concepts[:, x[..., 0]] != (y > 0)).sum(axis=2).T
    np.testing.assert_array_equal(setting.mistakes(x, y), direct)
    np.testing.assert_allclose(direct / 50_000, setting.risks(latent), atol=0.01)


def test_compatibility_and_transfer_risk_match_their_definitions():
    setting = finite(catalogue.juntas(3, 1), noise=0.1)
    family, subject = setting.family, 1
    best = np.array(
        [
            [
                [min(p @ (c1 != c2) for c1 in family.concepts[bias]) for bias in family.biases]
                for c2 in family.concepts[family.biases[subject]]
            ]
            for p in setting.distributions
        ]
    )
    errors = family.compatibility(setting.distributions, subject)
    np.testing.assert_allclose(errors, best.max(axis=1))
    assert not errors[:, subject].any()
    np.testing.assert_allclose(setting.transfer_risks(subject), 0.1 + 0.8 * best.mean(axis=(0, 1)))


def test_a_finite_setting_survives_json():
    setting = finite(catalogue.strips(4), noise=0.1)
    again = FiniteTasks.from_json(json.loads(json.dumps(setting.to_json())))
    np.testing.assert_array_equal(again.family.concepts, setting.family.concepts)
    np.testing.assert_array_equal(again.transfer_risks(3), setting.transfer_risks(3))


@given(seeds, st.booleans())
def test_erm_on_a_finite_family_matches_a_loop(rng, narrow):
    setting = finite(catalogue.juntas(3, 2), noise=0.2)
    task = x, y, latent = setting.draw(1, 6, 9, rng)
    narrowed = setting.family.mask([2]) if narrow else None
    held = setting.family.biases[2] if narrow else np.arange(len(setting.family.concepts))
    for n in (1, 4, 9):
        mistakes = (setting.family.concepts[held][:, x[:n, 0]] != (y[:n] > 0)).sum(axis=1)
        risks = setting.risks(latent)[held][mistakes == mistakes.min()]
        assert setting.erm_risks(narrowed, task, [n], "first") == risks[0]
        assert setting.erm_risks(narrowed, task, [n], "worst") == risks.max()


@given(seeds, st.sampled_from([finite(catalogue.juntas(3, 2), 0.1), DISKS, SINES]))
def test_a_longer_sample_extends_a_shorter_one(rng, setting):
    seed = rng.integers(2**32)
    short, long = (setting.draw(1, 1, n, np.random.default_rng(seed)) for n in (5, 9))
    for first, second in zip(short, long, strict=True):
        np.testing.assert_array_equal(first, second[:5])


@given(seeds, st.integers(0, 1))
def test_class_erm_is_the_procedure_of_lemma_3(rng, subject):
    setting = finite(catalogue.boolean(2))
    x, y, _ = tasks_of(setting, subject, rng.integers(8, size=2), 2, rng)
    at_origin = y[x[..., 0] == 0]
    printed = int(at_origin[0] > 0) if len(at_origin) else 0
    assert class_erm(setting.family, setting.mistakes(x, y)) == printed


@pytest.mark.parametrize("epsilon", [0.01, 0.1, 0.5])
@pytest.mark.parametrize("delta", [0.01, 0.2, 0.6])
def test_the_sizes_in_the_proof_of_lemma_3_suffice_under_the_worst_factory(epsilon, delta):
    """The worst D gives the origin just over ε with some probability, and otherwise nothing."""
    miss = 1 - sqrt(1 - delta)
    samples, tasks = ceil(log(miss) / log(1 - epsilon)), ceil(log(miss) / log(sqrt(1 - delta)))
    share = np.linspace(0, 1, 10_001)
    failure = share * (1 - share * (1 - (1 - epsilon) ** samples)) ** tasks
    assert failure.max() <= delta


@given(seeds, st.integers(1, 4))
def test_class_erm_is_the_procedure_of_theorem_6(rng, subject):
    setting = finite(catalogue.strips(4))
    x, y, _ = tasks_of(setting, subject, rng.integers(2**subject, size=3), 3, rng)
    assert class_erm(setting.family, setting.mistakes(x, y)) == (subject if (y > 0).any() else 0)


@given(seeds)
def test_guessing_finds_the_biases_of_all_labellings_and_no_more(rng):
    setting = finite(catalogue.juntas(4, 1))
    x = rng.integers(16, size=(2, 3, 1))
    guesses = 2 * catalogue.labellings(6).reshape(-1, 2, 3).astype(int) - 1
    expected = {int(class_erm(setting.family, setting.mistakes(x, y))) for y in guesses}
    assert set(guessed_biases(setting.family, x[..., 0])) == expected


def test_gibbs_posterior_runs_from_the_prior_to_the_minimiser():
    losses = np.array([0.3, 0.1, 0.2, 0.4])
    assert gibbs_posterior(losses, 0)[1] == pytest.approx(0)
    assert gibbs_posterior(losses, 1e6)[1] == pytest.approx(log(4))
    posterior, kl = gibbs_posterior(losses, 5)
    assert posterior[1] / posterior[0] == pytest.approx(np.e)
    assert kl == pytest.approx(posterior @ np.log(4 * posterior))


@given(seeds, st.integers(2, 6), st.integers(1, 4))
def test_no_adversary_puts_the_target_among_the_sources(rng, concepts, biases):
    distances = rng.integers(3, size=(concepts, biases)) / 4
    distances[:, 0] = 0
    for target, sources in (
        adversaries.benign(distances, rng),
        adversaries.pathological(distances, rng),
        adversaries.worst_target(distances, rng, 10),
    ):
        assert len(sources) and target not in sources
        assert {target, *sources} <= set(range(concepts))


def test_the_worst_target_is_one_that_the_source_s_other_biases_cannot_fit():
    # Concept 0 also lies in bias 1, which is worst on concept 1. Concept 2 is harder overall.
    distances = np.array([[0, 0, 0.5], [0, 0.4, 0.1], [0, 0.2, 0.5]])
    target, sources = adversaries.worst_target(distances, np.random.default_rng(0), 50)
    assert (target, list(sources)) == (1, [0])
    assert adversaries.pathological(distances, np.random.default_rng(0))[0] == 2


def test_the_pathological_adversary_on_disks_is_that_of_section_4_2():
    rng = np.random.default_rng(0)
    setting = replace(DISKS, radii=[0.5, 0.75, 2])
    target, sources = adversaries.pathological(setting.distances(1), rng)
    assert (target, list(sources)) == (2, [0, 1])
    x, y, _ = tasks_of(setting, 1, [0, 1] * 10, 200, rng)
    assert (y == -1).all() and not positive_span(x, y).any()


def test_example_1_as_printed_has_no_positive_label():
    x, y, (spread, *_) = replace(DISKS, plane_mass=0).draw(0, 3, 50_000, np.random.default_rng(0))
    assert (y == -1).all()
    np.testing.assert_allclose(np.cov(x.T / disks.STEPS) / spread**2, np.eye(3), atol=0.03)


@pytest.mark.parametrize("subject", [0, 7, 39])
def test_disks_have_the_stated_mass_and_their_plane_is_recovered_exactly(subject):
    setting = replace(DISKS, planes=40)
    x, y, latent = setting.draw(subject, 3, 100_000, np.random.default_rng(subject))
    assert (y > 0).mean() == pytest.approx(setting.best_risk(np.zeros((2, 3)), latent), abs=0.002)
    span = positive_span(x, y)
    assert setting.best_risk(span, latent) == 0
    assert setting.best_risk(span + np.eye(2, 3, dtype=int) + np.eye(2, 3, 1, int), latent) > 0


def test_lemma_4_dimensions_and_its_three_cases():
    x = np.array([[1, 2, 0], [-2, -4, 0], [0, 1, 0], [3, 3, 3]]) * disks.STEPS
    spans = [positive_span(x, np.where(np.arange(4) < n, 1, -1)) for n in range(4)]
    assert [int(span.any(axis=1).sum()) for span in spans] == [0, 1, 1, 2]
    assert [DISKS.dimension(span) for span in [*spans, None]] == [0, 1, 1, 1, 2]


@pytest.mark.parametrize("labels", [1, 4, 15, 60])
def test_erm_on_disks_matches_a_search_over_planes_and_radii(labels):
    task = x, y, latent = DISKS.draw(1, 3, 60, np.random.default_rng(3))
    fresh_x, fresh_y, fresh_latent = DISKS.draw(1, 3, 40_000, np.random.default_rng(3))
    assert latent[0] == fresh_latent[0]
    lengths, fresh_lengths = (np.linalg.norm(each / disks.STEPS, axis=1) for each in (x, fresh_x))
    errors = {plane: [] for plane in range(3)}
    for plane, radius in product(range(3), [0, 1e9, *(lengths - 1e-9), *(lengths + 1e-9)]):
        normal = disks.normals()[plane]
        if (((x @ normal == 0) & (lengths <= radius)) == (y > 0))[:labels].all():
            inside = (fresh_x @ normal == 0) & (fresh_lengths <= radius)
            errors[plane].append(np.mean(inside != (fresh_y > 0)))
    span = positive_span(fresh_x, fresh_y)
    smallest = lengths[:labels][y[:labels] > 0].max(initial=0)
    missed = np.mean((fresh_y > 0) & (fresh_lengths > smallest))
    assert DISKS.erm_risks(span, task, [labels], "first") == pytest.approx(missed, abs=0.01)
    assert DISKS.erm_risks(span, task, [labels], "worst") == pytest.approx(max(errors[1]), abs=0.01)
    if (y[:labels] > 0).sum() != 1:  # One positive point also lies on planes without mass.
        worst = max(max(each, default=0) for each in errors.values())
        assert DISKS.erm_risks(None, task, [labels], "worst") == pytest.approx(worst, abs=0.01)


@given(st.integers(0, 2**12 - 1))
def test_the_wave_is_the_sign_of_a_sine(subject):
    wave = np.where(np.sin((subject + 0.5) * SINES.inputs) >= 0, 1, -1)
    np.testing.assert_array_equal(SINES.values(WAVE, subject), wave)


@given(seeds, st.sampled_from(["line", "constant"]), st.sampled_from([WAVE, PARTNER]))
def test_one_source_label_and_one_target_label_settle_lemma_2(rng, partner, target):
    setting = Sines(40, partner, origin_mass=0)
    subject = setting.subject(rng)
    narrowed = setting.narrow(*setting.draw(subject, 1 - target, 1, rng)[:2])
    task = setting.draw(subject, target, 1, rng)
    assert setting.erm_risks(narrowed, task, [1], "worst") == 0
    if target == WAVE:
        assert setting.erm_risks(None, task, [1], "worst") == pytest.approx(2 * 39 / 40)


def test_the_lines_of_lemma_2_have_unbounded_risk_where_inputs_are_rare():
    waves_seen = np.array([PARTNER, UNKNOWN])
    risks = {}
    for partner, points in product(["line", "constant"], [20, 30]):
        setting = Sines(points, partner, origin_mass=1 - 1e-6)
        task = setting.draw(2 ** (points - 1), PARTNER, 1000, np.random.default_rng(0))
        risks[partner, points] = setting.erm_risks(waves_seen, task, [1000], "first")[0]
    assert 1e4 < risks["line", 20] < 1e-5 * risks["line", 30]
    assert risks["constant", 20] == risks["constant", 30] == 0


@given(seeds, st.integers(1, 7), st.integers(1, 7), st.integers(1, 12))
def test_closed_forms_for_sparse_sets_match_enumeration(rng, points, size, samples):
    sparse = SparseSets(points, size, point_masses=False)
    sets = [s for n in range(size + 1) for s in combinations(range(points), n)]
    table = np.array([np.isin(np.arange(points), s) for s in sets])
    x = sparse.draw(samples, rng)[0]
    gaps = np.abs(table.mean(axis=1) - table[:, x[:, 0]].mean(axis=1))
    assert sparse.worst_gap(x) == pytest.approx(gaps.max())
    assert sparse.log_growth(samples) == pytest.approx(log(growth(table, samples)))
