"""What the command can tell a user who has the package and no checkout."""

import ast
import json
import re

import pytest
from plugins import last_jobs, run, write, write_plugin
from workspace import REPOSITORY

from transferbounds.cli.main import main
from transferbounds.core.paths import MANUAL
from transferbounds.pipeline.planner.kinds import all_kinds

PLUGIN = '''
@extend("bounds", needs=[], gives=["length"])
def measured(job, *, path: Path, others: list[Path] = (), scale: float = 2):
    """The length of a file."""
    yield {"bound": "length", "quantity": "risk", "value": len(path.read_text())}
'''


@pytest.fixture
def said(capsys):
    def command(*words, status=0):
        assert main(words) == status
        return "".join(capsys.readouterr())

    return command


def test_every_kind_is_listed_and_shows_every_setting(here, said):
    listing = said("kinds")
    for kind in (kind for kinds in all_kinds().values() for kind in kinds.values()):
        assert re.search(rf"^  {kind.kind}\b", listing, re.MULTILINE)
        entry = said("kinds", kind.kind)
        assert all(f"\n  {name}: " in entry for name in kind.model_fields), kind.kind
        assert not re.search(r"(?<!/)docs/|\]\(#", entry), kind.kind


def test_a_kind_comes_with_its_groups_of_settings_and_a_typo_with_a_suggestion(here, said):
    assert re.search(r"^Network\n(.*\n)*  hidden: list", said("kinds", "joint_erm"), re.MULTILINE)
    assert "joint_erm" not in said("kinds", "target")
    assert "Did you mean 'frozen'" in said("kinds", "frozn", status=2)


def test_a_plugin_s_kind_is_shown_and_its_paths_are_listed_as_paths(here, said):
    for name in ("my data.txt", "more.txt"):
        write(here, name, name)
    bounds = {"kinds": ["measured"], "path": "my data.txt", "others": ["more.txt"]}
    figure = {"kind": "curves", "x": "labels", "series": [{"bounds": {}}]}
    write_plugin(here, PLUGIN, bounds=bounds, figure=figure)
    entry = said("kinds", "measured")
    for words in ("The length of a file.", "path: file; required", "scale: number; default 2"):
        assert words in entry

    artifact = str(run(last_jobs()))
    (row,) = json.loads(said("ls", "settings.path=my data.txt", "--json"))
    assert (row["path"], row["others"]) == (artifact, ["more.txt"])
    for text in (said("ls"), said("show", artifact)):
        assert text.startswith(artifact) and "my data.txt" in text and "sha256" not in text


def messages(tree):
    """A module's strings, but for its docstrings."""
    prose = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [str(node.value) for node in constants if node not in prose]


def test_no_message_cites_a_page_by_its_place_in_a_checkout():
    """Cite `transferbounds kinds`, or `MANUAL / page`, which is installed with the package."""
    writers_of_pages = {"reference.py", "claims_pages.py", "quotes.py"}
    package = REPOSITORY / "src/transferbounds"
    for path in [*package.rglob("*.py"), *package.rglob("*.html")]:
        text = path.read_text("utf-8")
        for page in re.findall(r"MANUAL / .([\w-]+\.md)", text):
            assert (MANUAL / page).is_file(), f"{path} cites {page}"
        if path.name not in writers_of_pages:
            shown = messages(ast.parse(text)) if path.suffix == ".py" else [text]
            assert not [each for each in shown if re.search(r"docs/[\w/-]+\.md", each)], path
