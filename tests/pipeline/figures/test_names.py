"""No identifier reaches a legend or an axis of a shipped study, and each states its finding."""

import re

import pytest
from workspace import REPOSITORY

from transferbounds.pipeline.figures.names import BOUNDS, LEARNERS, axis_name, describe
from transferbounds.pipeline.figures.scope import FIRST_SUBJECTS, LAST_SUBJECTS
from transferbounds.pipeline.planner.documents import read_yaml
from transferbounds.theory.catalogue import FORMULAS

STUDIES = {path.stem: read_yaml(path) for path in (REPOSITORY / "config/studies").glob("*.yaml")}
# Such as "amit_meir" and "factory.tasks", or the names that the code has for a bound's variants.
IDENTIFIER = re.compile(r"[a-z]{2}[_.][a-z]{2}|\b(printed|sound)\b")


def values_under(keys, node):
    """Every value that one of these keys has, at any depth."""
    if isinstance(node, dict):
        for key, value in node.items():
            if key in keys:
                yield from value if isinstance(value, list) else [value]
            yield from values_under(keys, value)
    elif isinstance(node, list):
        for item in node:
            yield from values_under(keys, item)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"bound": "amit_meir", "variant": "sound"}, "Amit and Meir"),
        ({"bound": "galanti_thm13", "variant": "sound"}, "Theorem 13, our version"),
        ({"variant": "random", "labels": 1}, "prior that saw no data, 1 label"),
        ({"factory.tasks": 1000.0, "factory.noise": 0.25}, "1,000 source tasks, noise = 0.25"),
        ({"samples": 4096, "b": 1e-9}, "4,096 samples a task, b = 10⁻⁹"),
        ({"case": "my_case", "depth": 2, "labels": float("nan")}, "Mine, 2 layers"),
    ],
)
def test_groups_are_named_in_words(values, words):
    assert describe(values, {"my_case": "Mine", "depth": "{} layer(s)"}) == words


def test_an_axis_takes_the_words_of_its_study_first():
    assert axis_name("factory.tasks", {}) == "source tasks, k"
    assert axis_name("factory.tasks", {"factory.tasks": "streams"}) == "streams"


def test_every_formula_has_words():
    assert FORMULAS.keys() - BOUNDS.keys() == set(), "Add these to BOUNDS in names.py."


def test_every_learner_and_bound_that_a_shipped_study_names_has_words():
    unnamed = set()
    for name, study in STUDIES.items():
        known = {*BOUNDS, *LEARNERS, *study["figure"].get("names", {})}
        targets = list(values_under({"target"}, study))
        learners = [*values_under({"kinds"}, targets), *values_under({"target.kinds"}, study)]
        learners = [each for each in learners if isinstance(each, str)]
        used = {*learners, *values_under({"bound"}, study["figure"])}
        unnamed |= {(name, each) for each in used - known}
    assert unnamed == set(), "Add these to names.py, or to the study's `figure.names`."


def test_no_label_of_a_shipped_figure_is_an_identifier():
    keys = {"label", "title", "xlabel", "ylabel"}
    labels = [
        (name, text) for name, s in STUDIES.items() for text in values_under(keys, s["figure"])
    ]
    assert len(labels) > 400
    assert [(name, text) for name, text in labels if IDENTIFIER.search(text)] == []


def test_every_shipped_study_has_a_finding_and_a_place_on_the_page():
    subjects = (*FIRST_SUBJECTS, *LAST_SUBJECTS)
    assert [name for name, study in STUDIES.items() if "finding" not in study] == []
    assert [name for name, study in STUDIES.items() if study["subject"] not in subjects] == []
