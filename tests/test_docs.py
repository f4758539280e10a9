"""The manual's links lead somewhere, its generated parts are current, and its tutorials run."""

import re
import runpy
from dataclasses import fields

import numpy as np
import pytest
from tiny_models import from_the_hub
from tutorials import TUTORIALS, follow
from workspace import REPOSITORY

import transferbounds
from tools import quotes, reference
from tools.claims_pages import MARKED, pages
from transferbounds.certification.certificate import Certificate
from transferbounds.certification.episodic.certificate import FewshotCertificate
from transferbounds.certification.sizing.answer import Plan
from transferbounds.core.pretrained_model import DEFAULTS
from transferbounds.learners.catalogue import OURS
from transferbounds.learners.protocols import Support
from transferbounds.pipeline.planner.describe import meaning
from transferbounds.pipeline.planner.documents import read_yaml

DOCS = REPOSITORY / "docs"
PAGES = [REPOSITORY / "README.md", REPOSITORY / "config/README.md", *sorted(DOCS.glob("*.md"))]


def text(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPOSITORY)))
def test_links(page):
    for name, anchor in re.findall(r"\]\(([^)#\s]*)#?([^)\s]*)\)", text(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    assert all(f"(docs/{page.name})" in text(PAGES[0]) for page in DOCS.glob("*.md"))


def test_the_reference_is_current():
    for page, current in reference.pages(REPOSITORY).items():
        assert text(page) == current, "run `make docs`"


@pytest.mark.parametrize("result", [Certificate, FewshotCertificate, Plan])
def test_every_field_is_described(result):
    assert all(meaning(result, field.name) for field in fields(result) if field.repr)


def test_every_learner_of_ours_is_described():
    assert set(OURS) <= set(re.findall(r"`(\w+)`", text(DOCS / "certify.md")))


def test_the_pages_that_the_source_names_exist():
    for path in [REPOSITORY / "Snakefile", *(REPOSITORY / "src").rglob("*.py")]:
        for name in re.findall(r"docs/([\w-]+\.md)", text(path)):
            assert (DOCS / name).is_file(), path


def test_every_quoted_number_has_a_source():
    for page in PAGES:
        for _, name, shown, _ in MARKED.findall(text(page)):
            origin, dot, number = name.partition(".")
            study = REPOSITORY / f"config/studies/{origin}.yaml"
            if dot and study.exists():
                assert shown and number in read_yaml(study)["numbers"], name
            elif dot:
                assert shown and f"results/quoted/{origin}" in text(REPOSITORY / "Makefile"), name


def test_the_readme_has_no_typed_result():
    assert re.findall(r"\d+\.\d+", MARKED.sub("", text(PAGES[0]))) == ["3.11"]


def test_a_run_rewrites_the_numbers_that_it_has(tmp_path):
    (tmp_path / "numbers.csv").write_text("study,name,text\nlabel_efficiency,frozen,1.5%\n")
    (tmp_path / "quoted/example").mkdir(parents=True)
    (tmp_path / "quoted/example/certificate.json").write_text('{"upper": 0.8741, "loss": "error"}')
    before, after = (
        {name: shown for _, name, shown, _ in MARKED.findall(readme)}
        for readme in (text(PAGES[0]), pages(REPOSITORY, {}, quotes.numbers(tmp_path))[PAGES[0]])
    )
    assert after == before | {"label_efficiency.frozen": "1.5%", "example.upper": "87.5%"}


def test_the_example_learner_finds_a_common_slope():
    example = runpy.run_path(str(DOCS / "examples/my_learner.py"))
    x = np.array([[0.0], [1], [2]])
    fitted = example["CommonSlope"]().fit([(x, 2 * x[:, 0] + shift) for shift in (0, 5)], None)
    fitted = type(fitted).restore(fitted.arrays())
    assert isinstance(fitted, transferbounds.Fitted)
    scores = fitted.adapt(Support(x[None, :1], np.array([[7.0]])), x[None])
    assert scores.ravel() == pytest.approx([7, 9, 11])


@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.stem)
def test_a_tutorial_runs(page, tmp_path):
    if "--text" in text(page):
        from_the_hub(DEFAULTS["text"])
    follow(page, tmp_path)
    assert any(tmp_path.rglob("*.html"))
    for name, origin in quotes.PICTURES.items():
        if origin.startswith(folder := f"quoted/{page.stem}/"):
            assert (tmp_path / origin.removeprefix(folder)).is_file(), name


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ("```sh\ntransferbounds bound no_such_formula\n```", "no_such_formula"),
        ("```sh\nfalse\n```", "false"),
        ("```sh\necho at most 3\n```\n\n```text\nat least 3\n```", "Nothing like"),
    ],
)
def test_a_wrong_tutorial_fails(blocks, message, tmp_path):
    (tmp_path / "page.md").write_text(blocks)
    with pytest.raises(AssertionError, match=message):
        follow(tmp_path / "page.md", tmp_path)
