"""The manual's links lead somewhere, its generated parts are current, and its examples run."""

import doctest
import inspect
import json
import re
import runpy
from contextlib import chdir
from dataclasses import fields
from difflib import SequenceMatcher

import docstring_parser
import numpy as np
import pytest
from tiny_models import from_the_hub
from workspace import REPOSITORY

import transferbounds
from benchmarks import page as benchmarks_page
from tools import examples, quotes, reference
from transferbounds.core.pretrained_model import DEFAULTS
from transferbounds.learners.catalogue import OURS
from transferbounds.pipeline.planner.describe import meaning
from transferbounds.pipeline.planner.documents import read_yaml

DOCS = REPOSITORY / "docs"
README = REPOSITORY / "README.md"
PAGES = [README, REPOSITORY / "config/README.md", *sorted(DOCS.rglob("*.md"))]
PUBLIC = [getattr(transferbounds, name) for name in transferbounds.__all__]
FUNCTIONS = [each for each in PUBLIC if inspect.isfunction(each)]
RESULTS = [name for name in transferbounds.__all__ if name.endswith(("Certificate", "Plan"))]


def text(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", text(page))


def relative(page):
    return str(page.relative_to(REPOSITORY))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each link's file and anchor. Addresses on the web are left out."""
    found = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page))
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


@pytest.mark.parametrize("page", PAGES, ids=relative)
def test_links(page):
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), f"{target}#{anchor}"


def test_the_index_and_the_site_list_every_page():
    index = DOCS / "README.md"
    pages = set(DOCS.rglob("*.md"))
    assert pages - {target for target, _ in links(index)} == {index}
    navigation = re.findall(r"- (\S+\.md)$", text(REPOSITORY / "mkdocs.yml"), re.MULTILINE)
    assert pages <= {DOCS / name for name in navigation}


def test_the_pages_that_the_source_names_exist():
    for path in [REPOSITORY / "Snakefile", *(REPOSITORY / "src").rglob("*.py")]:
        for name, anchor in re.findall(r"docs/([\w/-]+\.md)#?([\w-]*)", text(path)):
            assert (DOCS / name).is_file(), f"{path} names {name}"
            assert not anchor or anchor in anchors(DOCS / name), f"{path} names #{anchor}"


def test_the_generated_pages_are_current():
    current = reference.pages(REPOSITORY) | {benchmarks_page.PAGE: benchmarks_page.text()}
    stale = [relative(page) for page, wanted in current.items() if text(page) != wanted]
    assert not stale, "Run `make docs`."


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_a_public_function_documents_each_parameter_and_its_result(function):
    parsed = docstring_parser.parse(inspect.getdoc(function), docstring_parser.Style.GOOGLE)
    documented = [each.arg_name.lstrip("*") for each in parsed.params if each.description]
    assert sorted(documented) == sorted(inspect.signature(function).parameters)
    assert parsed.returns and parsed.examples


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_the_example_of_a_public_function_runs(function, tmp_path):
    names = dict(vars(inspect.getmodule(function)))
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(function), names, "", None, 0)
    if all(doctest.SKIP in line.options for line in example.examples):
        pytest.skip("the example needs a run of the workflow")
    with chdir(tmp_path):
        assert doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.parametrize("name", RESULTS)
def test_every_field_of_a_result_is_described(name):
    result = getattr(transferbounds, name)
    shown = [field.name for field in fields(result) if field.repr]
    assert [field for field in shown if not meaning(result, field)] == []


def test_every_learner_of_ours_is_described():
    assert set(OURS) <= set(re.findall(r"`(\w+)`", text(DOCS / "background/learners.md")))


def test_the_quoted_numbers_are_those_that_were_measured():
    stored = json.loads(text(quotes.STORED))
    for page, phrases in quotes.listed("phrases").items():
        shown = text(REPOSITORY / page)
        for phrase in phrases:
            assert quotes.with_numbers(shown, phrase, stored) == shown, phrase


def test_every_quoted_number_has_a_source():
    for name in json.loads(text(quotes.STORED)):
        origin, *folder, number = name.split(".")
        if folder:
            assert f"results/quoted/{origin}/{folder[0]}" in text(REPOSITORY / "Makefile"), name
        else:
            assert number in read_yaml(REPOSITORY / f"config/studies/{origin}.yaml")["numbers"]


def test_the_readme_has_no_typed_result():
    stored = json.loads(text(quotes.STORED))
    figures = re.findall(r"\d+\.\d+%?|\d+%", prose(README))
    assert set(figures) - set(stored.values()) == {"3.11", "95%"}


def test_the_citation_names_this_version():
    assert read_yaml(REPOSITORY / "CITATION.cff")["version"] == transferbounds.__version__


def test_the_example_learner_finds_a_common_slope():
    example = runpy.run_path(str(DOCS / "examples/my_learner.py"))
    x = np.array([[0.0], [1], [2]])
    fitted = example["CommonSlope"]().fit([(x, 2 * x[:, 0] + shift) for shift in (0, 5)], None)
    fitted = type(fitted).restore(fitted.arrays())
    assert isinstance(fitted, transferbounds.Fitted)
    scores = fitted.adapt(transferbounds.Support(x[None, :1], np.array([[7.0]])), x[None])
    assert scores.ravel() == pytest.approx([7, 9, 11])


def words(output):
    return re.sub(r"-?\d+(?:[.,]\d+)*", "0", output).split()


@pytest.mark.slow
@pytest.mark.parametrize("page", examples.pages_with_examples(), ids=relative)
def test_the_examples_of_a_page_run(page, tmp_path, request):
    """Another processor may print other digits, and with them a few other words."""
    if re.search(r'--text \w|text="', text(page)):
        from_the_hub(DEFAULTS["text"])
    for name in examples.files_read(page):
        examples.bring(name, request.getfixturevalue("shared") / "data", tmp_path)
    for quote in examples.follow(page, tmp_path):
        likeness = SequenceMatcher(None, words(quote.shown), words(quote.printed), autojunk=False)
        assert likeness.ratio() >= 0.7, f"Run `make quotes`. It now prints:\n{quote.printed}"
    for origin in quotes.listed("pictures").values():
        if origin["from"].startswith(folder := f"quoted/{page.stem}/"):
            assert (tmp_path / origin["from"].removeprefix(folder)).is_file()
