"""Follows the tutorials. `python tests/tutorials.py FOLDER` also updates what they show.

| A block | Is |
|---|---|
| after a line that ends in `` `name.ext`: `` | written to that file |
| `sh` | run line by line, but for `pip install` |
| `python` | run |
| `text` | lines that the block before it prints, whatever their numbers |
"""

import io
import os
import re
import shlex
import subprocess
import sys
from contextlib import chdir, redirect_stdout
from pathlib import Path

from transferbounds.cli.main import main

TUTORIALS = sorted((Path(__file__).resolve().parents[1] / "docs").glob("tutorial-*.md"))
_BLOCK = re.compile(r"(?:`([^`\s]+\.\w+)`:\n\n)?^```(\w+)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def _command(line):
    """Ours run in this process, which spares each the imports. `run` would replace it."""
    program, *words = shlex.split(line, comments=True) or ["true"]
    if program == "transferbounds" and words[0] != "run":
        assert main(words) == 0, line
    elif [program, *words[:1]] != ["pip", "install"]:
        env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        done = subprocess.run(line, shell=True, env=env, capture_output=True, text=True)
        assert done.returncode == 0, f"{line}\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
        print(done.stdout)


def _as_printed(line, printed):
    words = (r"[\d.,]+".join(map(re.escape, re.split(r"\d[\d.,]*", word))) for word in line.split())
    found = re.search(r"\s+".join(words), printed)
    assert found, f"Nothing like {line!r} was printed:\n{printed}"
    return " ".join(found[0].split())


def follow(page, folder):
    """Does what the page says in `folder`. Returns the page with the numbers that were printed."""
    text, printed, names = page.read_text("utf-8"), io.StringIO(), {}
    with chdir(folder):
        for file, language, body in _BLOCK.findall(text):
            if file:
                Path(file).parent.mkdir(parents=True, exist_ok=True)
                Path(file).write_text(body, "utf-8")
            elif language == "text":
                lines = [_as_printed(line, printed.getvalue()) for line in body.splitlines()]
                text = text.replace(body, "\n".join([*lines, ""]))
            else:
                assert language in ("sh", "python"), f"Name the file for this block:\n{body}"
                with redirect_stdout(printed := io.StringIO()):
                    if language == "python":
                        exec(body, names)
                    else:
                        for line in body.replace("\\\n", "").splitlines():
                            _command(line)
    return text


if __name__ == "__main__":
    for tutorial in TUTORIALS:
        place = Path(sys.argv[1], tutorial.stem).resolve()
        place.mkdir(parents=True, exist_ok=True)
        tutorial.write_text(follow(tutorial, place), "utf-8")
