"""Runs the examples of a page of the manual, and quotes what they print.

| A block | Is |
|---|---|
| `python` | run, and keeps its names for the page's later blocks |
| `sh` | run line by line, unless it starts with `pip`, `make` or `snakemake` |
| `text` | what the last of those printed |
| any, after a line that ends in `` `name.ext`: `` | written to that file |

A comment on the line above a block changes that:

| Comment | Means |
|---|---|
| `<!-- not run -->` | the block is a sketch, and is left alone |
| `<!-- fails -->` | the command is refused, and its message is what it printed |
| `<!-- paragraph 1 -->`, `<!-- paragraphs 2-3 -->` | only these are quoted |
| `<!-- reads NAME -->` | the block needs this file, which the reader has to bring |
"""

import gzip
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, NamedTuple

from transferbounds.api.predict import PredictionWarning
from transferbounds.cli.main import main

ROOT = Path(__file__).resolve().parents[1]
_WIDTH = 100
_BLOCK = re.compile(
    r"(?:`(?P<file>[^`\s]+\.\w+)`:\n\n)?"
    r"(?:^<!-- (?P<comment>[^\n]*) -->\n)?"
    r"^```(?P<language>\w+)\n(?P<body>.*?)^```$",
    re.DOTALL | re.MULTILINE,
)


class Quote(NamedTuple):
    """A block of output: what the page shows, what was printed, and where it stands."""

    shown: str
    printed: str
    span: tuple[int, int]


def pages_with_examples() -> list[Path]:
    """The pages whose examples are run. Those of Background and Reference are not."""
    pages = [ROOT / "README.md", *ROOT.glob("docs/start/*.md"), *ROOT.glob("docs/guides/*.md")]
    return [page for page in sorted(pages) if any(map(_is_run, _blocks(page)))]


def files_read(page: Path) -> list[str]:
    return re.findall(r"^<!-- reads (\S+) -->$", page.read_text("utf-8"), re.MULTILINE)


def bring(name: str, data: Path, folder: Path) -> None:
    """Puts a file of the folder `data` where the examples run. It may be gzipped there."""
    if (data / name).is_file():
        shutil.copy(data / name, folder)
    else:
        (folder / name).write_bytes(gzip.decompress((data / f"{name}.gz").read_bytes()))


def follow(page: Path, folder: Path) -> list[Quote]:
    """Does in `folder` what the page says, and returns its blocks of output."""
    quotes, printed, names = [], "", {"__name__": "__main__"}
    blocks = list(_blocks(page))
    with chdir(folder):
        for block in blocks:
            if block["file"]:
                Path(block["file"]).parent.mkdir(parents=True, exist_ok=True)
                Path(block["file"]).write_text(block["body"], "utf-8")
            elif _is_run(block):
                printed = _run(block, names).replace(f"{Path.cwd()}{os.sep}", "")
            elif block["language"] == "text":
                excerpt = _excerpt(printed, block["comment"] or "")
                quotes.append(Quote(block["body"], excerpt, block.span("body")))
    return quotes


def with_quotes(text: str, quotes: list[Quote]) -> str:
    """The page's text, showing what was printed."""
    for quote in reversed(quotes):
        text = text[: quote.span[0]] + quote.printed + text[quote.span[1] :]
    return text


def _blocks(page: Path) -> Iterator[re.Match[str]]:
    found = _BLOCK.finditer(page.read_text("utf-8"))
    return (block for block in found if block["comment"] != "not run")


def _is_run(block: re.Match[str]) -> bool:
    if block["language"] == "sh" and re.match(r"(pip|make|snakemake) ", block["body"]):
        return False
    return block["language"] in ("sh", "python") and not block["file"]


def _run(block: re.Match[str], names: dict[str, Any]) -> str:
    """What the block prints. Progress is left out, and a command's notes count if they are all."""
    output, notes = io.StringIO(), io.StringIO()
    with redirect_stdout(output), redirect_stderr(notes):
        if block["language"] == "python":
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", PredictionWarning)
                exec(block["body"], names)
            ours = [each.message for each in caught if each.category is PredictionWarning]
            return "".join(f"Warning: {message}\n\n" for message in ours) + output.getvalue()
        for line in block["body"].replace("\\\n", "").splitlines():
            if _exit_status(line) != (2 if block["comment"] == "fails" else 0):
                raise RuntimeError(f"This did not go as its page says: {line}\n{notes.getvalue()}")
    if block["comment"] == "fails":
        return notes.getvalue()[notes.getvalue().index("transferbounds") :]
    return output.getvalue() or notes.getvalue()


def _exit_status(line: str) -> int:
    """Our commands run in this process, which spares each the imports. `run` would replace it."""
    program, *words = shlex.split(line, comments=True) or ["true"]
    if program == "transferbounds" and words[0] != "run":
        return main(words)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        line, shell=True, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )
    print(done.stdout, end="")
    print(done.stderr, end="", file=sys.stderr)
    return done.returncode


def _excerpt(printed: str, comment: str) -> str:
    paragraphs = printed.strip("\n").split("\n\n")
    if wanted := re.fullmatch(r"paragraphs? (\d+)(?:-(\d+))?", comment):
        paragraphs = paragraphs[int(wanted[1]) - 1 : int(wanted[2] or wanted[1])]
    if not any(paragraphs):
        raise RuntimeError(f"The page quotes more than was printed:\n{printed}")
    return "".join(f"{_wrapped(line)}\n" for line in "\n\n".join(paragraphs).splitlines())


def _wrapped(line: str) -> str:
    """A long sentence is folded, as a terminal would fold it. A row of a table is not."""
    if "  " in line.strip():
        return line.rstrip()
    return textwrap.fill(line, _WIDTH, subsequent_indent="  ", break_on_hyphens=False)
