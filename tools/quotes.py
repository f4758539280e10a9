"""Rewrites the output, the numbers and the pictures that the manual quotes, from real runs.

    python -m tools.quotes [--data FOLDER] [--only NAME ...]

The examples of each page run in `results/quoted/NAME`, where NAME is the page's. The studies'
numbers and figures are taken from `results`, as far as it has them. `docs/quotes.yaml` lists the
sentences and pictures, and `docs/quotes.json` keeps the numbers, so that a test can check them.
"""

import argparse
import csv
import json
import math
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from PIL import Image, ImageChops

from tools import examples
from tools.examples import ROOT

STORED = ROOT / "docs/quotes.json"
_PLACE = re.compile(r"\{([\w.-]+)\}")
_NUMBER = r"\d+(?:[.,]\d+)*%?"
_WIDTH = 1200


def listed(section: str) -> dict[str, Any]:
    return yaml.safe_load((ROOT / "docs/quotes.yaml").read_text("utf-8"))[section]


def numbers(run: Path) -> dict[str, str]:
    """Each number of the run, by its name, as the manual writes it."""
    found = {}
    for path in run.glob("numbers.csv"):
        for row in csv.DictReader(path.read_text("utf-8-sig").splitlines()):
            found[f"{row['study']}.{row['name']}"] = row["text"]
    for path in run.glob("quoted/*/*/certificate.json"):
        for name, value in json.loads(path.read_text("utf-8")).items():
            if isinstance(value, float):
                # A limit is rounded away from what it promises.
                shown = math.ceil(round(1000 * value, 6)) / 1000 if "upper" in name else value
                found[".".join([*path.parts[-3:-1], name])] = f"{shown:.1%}"
    return found


def names_in(phrase: str) -> list[str]:
    return _PLACE.findall(phrase)


def with_numbers(text: str, phrase: str, values: Mapping[str, str]) -> str:
    """The text with these values in the phrase, which must stand there once, with any numbers."""
    fixed = [r"\s+".join(map(re.escape, part.split(" "))) for part in _PLACE.split(phrase)[::2]]
    found = list(re.finditer(f"({_NUMBER})".join(fixed), text))
    if len(found) != 1:
        raise ValueError(f"This phrase stands {len(found)} times in its page: {phrase}")
    for group, name in reversed(list(enumerate(names_in(phrase), start=1))):
        text = text[: found[0].start(group)] + values[name] + text[found[0].end(group) :]
    return text


def _quote_output(page: Path, run: Path, data: Path | None) -> None:
    if (needed := examples.files_read(page)) and data is None:
        print(f"{page.name} is left as it is. It needs --data, a folder with {', '.join(needed)}.")
        return
    folder = run / "quoted" / page.stem
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name in needed:
        examples.bring(name, data or Path(), folder)
    quotes = examples.follow(page, folder)
    text = examples.with_quotes(page.read_text("utf-8"), quotes)
    page.write_text(text, "utf-8")
    shown = set(re.findall(_NUMBER, "".join(quote.shown for quote in quotes)))
    printed = set(re.findall(_NUMBER, "".join(quote.printed for quote in quotes)))
    prose = set(re.findall(_NUMBER, re.sub(r"(?s)```.*?```", "", text)))
    if stale := sorted((shown - printed) & prose):
        print(f"Read {page.name}: its text has {', '.join(stale)}, which is no longer printed.")


def _quote_numbers(run: Path) -> None:
    measured, phrases = numbers(run), listed("phrases")
    values = json.loads(STORED.read_text("utf-8")) | measured
    for page, its_phrases in phrases.items():
        text = (ROOT / page).read_text("utf-8")
        for phrase in its_phrases:
            text = with_numbers(text, phrase, values)
        (ROOT / page).write_text(text, "utf-8")
    used = sorted({name for some in phrases.values() for each in some for name in names_in(each)})
    STORED.write_text(json.dumps({name: values[name] for name in used}, indent=1) + "\n", "utf-8")
    if kept := [name for name in used if name not in measured]:
        print(f"These were not run, and keep their values: {', '.join(kept)}.")


def _screenshot(report: Path, size: list[int], style: str) -> Image.Image:
    """The top of a report as a browser shows it, with these further rules of style."""
    with tempfile.TemporaryDirectory() as scratch:
        page, picture = Path(scratch, "page.html"), Path(scratch, "page.png")
        page.write_text(f"{report.read_text('utf-8')}<style>{style}</style>", "utf-8")
        options = [f"--screenshot={picture}", f"--window-size={size[0]},{size[1]}"]
        options += [f"--user-data-dir={scratch}", "--force-device-scale-factor=1.5"]
        # The page is our own, and the sandbox does not start in a container.
        command = ["chromium", "--headless", "--no-sandbox", "--hide-scrollbars", *options]
        subprocess.run([*command, page.as_uri()], check=True, capture_output=True)
        shot = Image.open(picture).convert("RGB")
    content = ImageChops.invert(shot).getbbox()
    return shot.crop((0, 0, shot.width, min(shot.height, content[3] + 20))) if content else shot


def _quote_picture(name: str, origin: dict[str, Any], run: Path) -> None:
    path = run / origin["from"]
    if not path.is_file():
        print(f"{name} is left as it is, since there is no {path}.")
        return
    if path.suffix != ".html":
        picture = Image.open(path).convert("RGB")
    elif shutil.which("chromium"):
        picture = _screenshot(path, origin["window"], origin.get("style", ""))
    else:
        print(f"{name} is left as it is. It needs the program chromium.")
        return
    picture.thumbnail((origin.get("width", _WIDTH), picture.height), Image.Resampling.LANCZOS)
    small = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
    small.save(ROOT / "docs/images" / name, optimize=True)


def main() -> None:
    pages = {page.stem: page for page in examples.pages_with_examples()}
    parser = argparse.ArgumentParser(prog="python -m tools.quotes", description=__doc__)
    parser.add_argument("--results", type=Path, default=ROOT / "results", help="the run's folder")
    parser.add_argument("--data", type=Path, help="a folder with the files that pages read")
    parser.add_argument("--only", nargs="*", choices=list(pages), default=list(pages))
    given = parser.parse_args()
    run = given.results.resolve()
    for name in given.only:
        print(f"Running the examples of {name}.", file=sys.stderr, flush=True)
        _quote_output(pages[name], run, given.data)
    _quote_numbers(run)
    for name, origin in listed("pictures").items():
        place = Path(origin["from"]).parts
        if place[0] != "quoted" or place[1] in given.only:
            _quote_picture(name, origin, run)


if __name__ == "__main__":
    main()
