"""The manual's links lead somewhere, and its tables leave nothing out."""

import re
from dataclasses import fields
from inspect import signature

import pytest
from workspace import REPOSITORY

import transferbounds
from transferbounds.certification.certificate import Certificate
from transferbounds.certification.sizing.answer import Plan
from transferbounds.learning.learners.catalogue import LEARNERS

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


@pytest.mark.parametrize(
    ("function", "result", "more"), [("certify", Certificate, LEARNERS), ("plan", Plan, ())]
)
def test_every_argument_and_field_is_described(function, result, more):
    arguments = signature(getattr(transferbounds, function)).parameters
    names = {*arguments, *(field.name for field in fields(result) if field.repr), *more}
    assert names <= set(re.findall(r"`(\w+)`", text(DOCS / f"{function}.md")))


def test_every_study_is_described():
    pages = "".join(text(page) for page in [*DOCS.glob("studies-*.md"), DOCS / "guarantees.md"])
    for study in (REPOSITORY / "config/studies").glob("*.yaml"):
        assert f"`{study.stem}`" in pages
