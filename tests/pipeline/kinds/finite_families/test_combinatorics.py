"""Exact counts against the definitions read literally, and against known values."""

from itertools import combinations, product
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from transferbounds.core.errors import InputError
from transferbounds.pipeline.kinds.finite_families.families import catalogue, counting
from transferbounds.pipeline.kinds.finite_families.families.counting import (
    growth,
    growth_ceiling,
    vc_dimension,
)
from transferbounds.pipeline.kinds.finite_families.families.finite import Family
from transferbounds.pipeline.kinds.finite_families.families.shattering import (
    least_candidate,
    lone_concepts,
    transfer_shatters,
)
from transferbounds.pipeline.kinds.finite_families.families.transfer_growth import (
    adversary_growth,
    transfer_growth,
)
from transferbounds.theory.adversary import thm14_printed, thm14_sound


def tables(points, rows):
    row = st.lists(st.booleans(), min_size=points, max_size=points)
    return st.lists(row, min_size=1, max_size=rows).map(np.array)


def families(points, biases=4, rows=4):
    each = st.lists(tables(points, rows), min_size=1, max_size=biases)
    return each.map(lambda biases: Family.of({str(i): bias for i, bias in enumerate(biases)}))


def members(family):
    return [[tuple(row) for row in family.concepts[bias].tolist()] for bias in family.biases]


def on(concept, points):
    return tuple(concept[point] for point in points)


def erm(bias, points, labels):
    return min(bias, key=lambda c: sum(c[x] != y for x, y in zip(points, labels, strict=True)))


def brute_growth(table, samples):
    sets = combinations(range(table.shape[1]), min(samples, table.shape[1]))
    return max(len({on(row, points) for row in table.tolist()}) for points in sets)


def brute_shatters(family, sources, target):
    """Definition 8, word for word."""
    biases = members(family)
    return any(
        all(
            any(
                on(ct, target) == wanted
                and all(
                    any(ci != ct and on(ci, x) == y for ci in subject)
                    for x, y in zip(sources, labels, strict=True)
                )
                for subject in biases
                for ct in subject
            )
            for wanted in product([False, True], repeat=len(target))
        )
        for labels in product(*(product([False, True], repeat=len(x)) for x in sources))
    )


@given(st.integers(0, 10**6), st.integers(1, 8), st.integers(1, 60), st.floats(0.1, 0.5))
def test_growth_and_dimension_match_brute_force_and_sauer(seed, points, rows, density):
    table = np.random.default_rng(seed).random((rows, points)) < density
    counts = [brute_growth(table, samples) for samples in range(points + 2)]
    assert [growth(table, samples) for samples in range(points + 2)] == counts
    dimension = vc_dimension(table)
    assert dimension == max(size for size, count in enumerate(counts) if count == 2**size)
    assert all(c <= sum(comb(m, i) for i in range(dimension + 1)) for m, c in enumerate(counts))


@given(st.integers(3, 14))
def test_thresholds_and_intervals_have_their_textbook_counts(points):
    line = np.arange(points)
    thresholds = line < np.arange(points + 1)[:, None]
    intervals = np.array([(a <= line) & (line < b) for a in line for b in range(points + 1)])
    assert (vc_dimension(thresholds), vc_dimension(intervals)) == (1, 2)
    for samples in range(points + 1):
        assert growth(thresholds, samples) == samples + 1
        assert growth(intervals, samples) == 1 + comb(samples + 1, 2)


@pytest.mark.parametrize("variables", [1, 2, 3, 4])
def test_lemma_3_dimensions(variables):
    family = catalogue.boolean(variables)
    assert vc_dimension(family.concepts) == 2**variables
    assert [vc_dimension(family.concepts[b]) for b in family.biases] == [2**variables - 1] * 2
    assert [set(family.concepts[b, 0]) for b in family.biases] == [{False}, {True}]


def test_strips_and_juntas_have_the_stated_sizes():
    strips = catalogue.strips(10)
    assert [vc_dimension(strips.concepts[bias]) for bias in strips.biases] == list(range(11))
    assert vc_dimension(strips.concepts) == 10
    juntas = catalogue.juntas(5, 2)
    assert len(juntas.concepts) == 2 + 5 * 2 + comb(5, 2) * 10
    assert {vc_dimension(juntas.concepts[bias]) for bias in juntas.biases} == {4}


@given(families(3, biases=6, rows=2), st.sampled_from([(1, 1), (2, 1), (3, 1), (1, 2), (1, 3)]))
def test_transfer_growth_matches_brute_force(family, sizes):
    tasks, samples = sizes
    sets = list(product(product(range(3), repeat=samples), product([False, True], repeat=samples)))
    biases = members(family)
    expected = max(
        len({tuple(on(erm(bias, x, y), x) for x, y in source) for bias in biases})
        for source in product(sets, repeat=tasks)
    )
    assert transfer_growth(family, tasks, samples) == expected


@given(families(3, rows=3), st.sampled_from([(1, 1), (2, 1), (1, 2), (2, 2), (3, 1)]))
def test_adversary_growth_matches_brute_force_and_never_stops_growing(family, sizes):
    tasks, samples = sizes
    biases = members(family)
    expected = max(
        len(
            {
                tuple(
                    (on(erm(bias, x, on(c, x)), x), on(c, x))
                    for c, x in zip(concepts, source, strict=True)
                )
                for bias in biases
                for concepts in product(biases[0], repeat=tasks)
            }
        )
        for source in product(product(range(3), repeat=samples), repeat=tasks)
    )
    assert adversary_growth(family, 0, tasks, samples) == expected
    floor = growth(family.concepts[family.biases[0]], samples) ** tasks
    assert floor <= expected <= floor * len(biases)


subsets = st.lists(st.integers(0, 2), max_size=2, unique=True)


@given(families(3, rows=6), st.lists(subsets, max_size=2), subsets)
def test_transfer_shattering_matches_definition_8(family, sources, target):
    assert transfer_shatters(family, sources, target) == brute_shatters(family, sources, target)


@given(families(3, rows=8), st.integers(1, 2), st.integers(1, 2))
def test_least_candidate_matches_definition_9_at_any_number_of_tasks(family, tasks, samples):
    def is_candidate(labels):
        return not any(
            brute_shatters(family, sources, target)
            for sources in product(combinations(range(3), samples), repeat=tasks)
            for target in combinations(range(3), labels)
        )

    assert least_candidate(family, samples) == next(filter(is_candidate, range(1, 5)))


def matchings(items):
    if not items:
        yield []
    for index in range(1, len(items)):
        for rest in matchings(items[1:index] + items[index + 1 :]):
            yield [(items[0], items[index]), *rest]


def every_small_family():
    """Shattering sees only which pairs of concepts share a bias, so a family is a graph.

    These are all the graphs on functions of two points, and all the pairings of those of three.
    """
    square, pairs = catalogue.labellings(2), list(combinations(range(4), 2))
    for present in catalogue.labellings(10)[1:]:
        biases = [
            bias
            for bias, keep in zip([*pairs, (0,), (1,), (2,), (3,)], present, strict=True)
            if keep
        ]
        if not any(len(b) == 1 and sum(b[0] in other for other in biases) > 1 for b in biases):
            yield Family.of({str(bias): square[list(bias)] for bias in biases})
    for biases in matchings(list(range(8))):
        yield Family.of({str(bias): catalogue.labellings(3)[list(bias)] for bias in biases})


def test_the_repaired_theorem_14_holds_on_every_small_family_and_is_reached():
    slack = [
        thm14_sound(samples=m, labels=least_candidate(family, m), lone=lone_concepts(family)).value
        - vc_dimension(family.concepts)
        for family in every_small_family()
        for m in (1, 2)
    ]
    assert len(slack) == 2 * (112 + 105)
    assert min(slack) == 0


@given(st.integers(1, 60), st.integers(1, 60))
def test_without_lone_concepts_the_repair_implies_the_printed_theorem_14(samples, labels):
    printed = thm14_printed(tasks=1, samples=samples, labels=labels)
    assert thm14_sound(samples=samples, labels=labels, lone=0).value <= printed.value


def test_the_smallest_counter_example_to_theorem_14_has_nine_points():
    family = catalogue.cube(shared=9, free=0)
    assert least_candidate(family, 1) == 1
    least_bound = thm14_printed(tasks=1, samples=1, labels=1).value
    assert 8 < least_bound < vc_dimension(family.concepts) == 9
    assert thm14_sound(samples=1, labels=1, lone=lone_concepts(family)).value == 9


def test_searches_past_the_limit_are_refused_before_they_start(monkeypatch):
    table = np.random.default_rng(0).random((500, 200)) < 0.5
    family = Family.of({"a": table, "b": table, "c": table[:1]})
    monkeypatch.setattr(counting, "combinations", None)
    for search in (
        lambda: vc_dimension(table),
        lambda: growth(table, 9),
        lambda: transfer_growth(family, 5, 20),
        lambda: adversary_growth(family, 0, 5, 20),
        lambda: least_candidate(family, 5),
        lambda: transfer_shatters(family, [range(20)] * 3, [0]),
        lambda: catalogue.boolean(5),
        lambda: catalogue.juntas(12, 6),
        lambda: catalogue.strips(40),
    ):
        with pytest.raises(InputError, match=r"limit is .* Use fewer"):
            search()
    assert growth_ceiling(table, 9) == 500
