"""MkDocs' hooks, which make a site of pages that are written to be read on GitHub.

A link may lead out of `docs`, as to a study or a test. The site then gets a page with that file.
And the Python reference, which is plain text on GitHub, is typeset by mkdocstrings.
"""

import os
import re
from pathlib import Path
from typing import Any

import griffe
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parents[1]
DOCS, OUTSIDE = ROOT / "docs", "repository"
_LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#\s]+")
_PLAIN_ENTRY = re.compile(r"<!-- (::: [\w.]+) (\[[\w, ]*\]) -->.*?<!-- end -->", re.DOTALL)
_LANGUAGES = {".py": "python", ".yaml": "yaml", ".cff": "yaml", ".toml": "toml"}


class PlainDocstrings(griffe.Extension):
    """Adapts the functions for mkdocstrings, which reads them by griffe."""

    def on_function(self, *, func: griffe.Function, **_: Any) -> None:
        # The annotations name private validators. Each parameter's text says what it takes.
        for parameter in func.parameters:
            parameter.annotation = None
        if func.docstring:
            # Only under this heading does griffe read a doctest as code.
            func.docstring.value = func.docstring.value.replace("\nExample:", "\nExamples:")


def _address(path: Path) -> str:
    """Where a file of the repository stands in the site."""
    if path.is_relative_to(DOCS) and path.suffix in (".md", ".png", ".svg"):
        return path.relative_to(DOCS).as_posix()
    # MkDocs leaves out names that start with a dot.
    name = path.relative_to(ROOT).as_posix().lstrip(".")
    return f"{OUTSIDE}/{name.removesuffix('.md')}.md"


def _linked(page: Path) -> list[Path]:
    found = [(page.parent / name).resolve() for name in _LINK.findall(page.read_text("utf-8"))]
    return [path for path in found if path.is_file()]


def _for_the_site(text: str, page: Path) -> str:
    def address(link: re.Match[str]) -> str:
        target = (page.parent / link[0]).resolve()
        if not target.is_file():
            return link[0]  # MkDocs reports it.
        return os.path.relpath(_address(target), Path(_address(page)).parent)

    typeset = _PLAIN_ENTRY.sub(r"\1\n    options:\n      members: \2", text)
    return _LINK.sub(address, typeset)


def _as_page(path: Path) -> str:
    text = path.read_text("utf-8")
    if path.suffix == ".md":
        return _for_the_site(text, path)
    return f"# {path.relative_to(ROOT)}\n\n````{_LANGUAGES.get(path.suffix, 'text')}\n{text}````\n"


def on_files(files: Files, config: Any) -> Files:
    waiting = [path for page in DOCS.rglob("*.md") for path in _linked(page)]
    while waiting:
        path = waiting.pop()
        if files.get_file_from_path(_address(path)) is None:
            files.append(File.generated(config, _address(path), content=_as_page(path)))
            waiting += _linked(path) if path.suffix == ".md" else []
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    if page.file.src_uri.startswith(f"{OUTSIDE}/"):
        return markdown
    return _for_the_site(markdown, DOCS / page.file.src_uri)
