"""Whatever can change a result changes its key."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from plugins import last_jobs, write, write_plugin
from workspace import REPOSITORY, tiny_study

from transferbounds.core.examples import Embedding
from transferbounds.pipeline.planner import code
from transferbounds.pipeline.planner.jobs import ancestry
from transferbounds.pipeline.planner.plan import plan_study
from transferbounds.pipeline.planner.settings import RunSettings
from transferbounds.pipeline.planner.syntax import summarise

SOURCE = """
{head}
@extend("source")
def learn(job{settings}):
    {body}
"""


def plugin(folder, head="", body="pass", setting="", value=None):
    text = SOURCE.format(head=head, body=body, settings=f", *, {setting}" if setting else "")
    write_plugin(folder, text, source={"kind": "learn", **({"data": value} if setting else {})})


def key():
    return last_jobs()[-1].key


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("data: Path", "d/a.txt"),
        ("data: Path | None = None", "d/a.txt"),
        ("data: Path | None = None", "d"),
        ("data: list[Path]", ["d/b.txt", "d/a.txt"]),
        ("data: set[Path]", ["d/b.txt", "d/a.txt"]),
        ("data: dict[str, tuple[Path, int]]", {"x": ["d/a.txt", 1]}),
        ("data: Nested", {"file": "d/a.txt"}),
    ],
)
def test_the_file_behind_any_path_counts(here, setting, value):
    head = "from pydantic import BaseModel\nclass Nested(BaseModel):\n    file: Path"
    plugin(here, head, setting=setting, value=value)
    write(here, "d/b.txt", "other")
    keys = [write(here, "d/a.txt", text) and key() for text in ("1", "2", "1")]
    assert keys[0] != keys[1] and keys[0] == keys[2]


def test_the_order_of_a_set_does_not_count(here):
    plugin(here, setting="data: set[str]", value=list("qwertyuiop"))
    assert last_jobs()[-1].params["settings"]["data"] == sorted("qwertyuiop")


@pytest.mark.parametrize(
    ("head", "body", "edited"),
    [
        ("import learn as namesake", "pass", "learn.py"),
        ("import helpers.inner", "pass", "helpers/__init__.py"),
        ("from helpers.inner import A", "pass", "helpers/sibling.py"),
        ("", "from helpers import inner", "helpers/inner.py"),
        ("", "import bare.inner", "bare/inner.py"),
        ("import importlib", "importlib.import_module('helpers.inner')", "helpers/inner.py"),
        ("", "import far", "elsewhere/far.py"),
        ("", "import far", "elsewhere/farther.py"),
        ("import sys; sys.path.insert(0, 'lib')", "import placed", "lib/placed.py"),
        (
            "from typing import TYPE_CHECKING\nif not TYPE_CHECKING:\n    import helpers",
            "pass",
            "helpers/__init__.py",
        ),
    ],
)
def test_a_user_s_module_counts(here, monkeypatch, head, body, edited):
    monkeypatch.setenv("PYTHONPATH", str(here / "elsewhere"))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "path_importer_cache", {})
    for name in ("learn", "helpers/__init__", "helpers/sibling", "bare/inner", "lib/placed"):
        write(here, f"{name}.py", "A = 1\n")
    write(here, "helpers/inner.py", "from .sibling import A\n")
    write(here, "elsewhere/far.py", "import farther\n")
    write(here, "elsewhere/farther.py", "A = 1\n")
    plugin(here, head, body)
    before, text = key(), (here / edited).read_text()
    write(here, edited, f'"""Words."""\n{text}# A remark.\n')
    assert key() == before
    write(here, edited, f"{text}B = 2\n")
    assert key() != before


def test_a_library_on_the_path_is_not_read(here, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(here / "target"))
    write(here, "target/installed/__init__.py", "")
    write(here, "target/installed-1.dist-info/RECORD", "installed/__init__.py,,\n")
    write(here, "target/own.py", "")
    plugin(here, body="import installed, own, json, yaml")
    modules = last_jobs()[-1].code.modules
    assert [name for name in modules if "transferbounds" not in name] == [":learn", "own"]


@pytest.mark.parametrize(
    ("head", "body", "module", "covered"),
    [
        ("import transferbounds", "transferbounds.bound('x')", "theory.catalogue", True),
        ("import transferbounds as tb", "tb.bound('x')", "theory.heldout", True),
        ("import transferbounds as tb", "getattr(tb, 'bound')", "theory.catalogue", True),
        ("import transferbounds.core", "transferbounds.bound('x')", "theory.catalogue", True),
        ("from transferbounds import bound", "pass", "theory.catalogue", True),
        ("", "from transferbounds import certify", "evaluation.guarantees", True),
        ("import transferbounds", "transferbounds.load('x')", "theory.catalogue", False),
    ],
)
def test_code_reached_through_the_package_counts(here, head, body, module, covered):
    plugin(here, head, body)
    assert (f"transferbounds.{module}" in last_jobs()[-1].code.modules) == covered


@pytest.fixture(scope="module")
def copied(tmp_path_factory):
    root = tmp_path_factory.mktemp("code")
    shutil.copytree(REPOSITORY / "src", root / "src", ignore=shutil.ignore_patterns("*.pyc"))
    (root / ".snakemake").mkdir()
    return root


TRAINED = {"joint_erm", "frozen", "scratch", "heldout_mean"}


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("core/job.py", {"teacher", *TRAINED}),
        ("numerics/architecture.py", {"teacher", *TRAINED}),
        ("pipeline/worker/execute.py", {"teacher", *TRAINED}),
        ("pipeline/kinds/fine_tuning/specs.py", TRAINED),
        ("pipeline/kinds/fine_tuning/__init__.py", TRAINED),
        ("pipeline/worker/stages/target.py", TRAINED - {"joint_erm"}),
        ("core/bound_rows.py", {"heldout_mean"}),
        ("pipeline/kinds/stability/specs.py", set()),
        ("pipeline/snakemake/wiring.py", set()),
    ],
)
def test_our_own_code_counts_where_it_runs(copied, monkeypatch, module, expected):
    def keys():
        jobs = ancestry([plan_study("tiny", tiny_study(), RunSettings())])
        return {job.key for job in jobs if job.stage != "figure"}

    monkeypatch.setattr(code, "OWN_ROOT", copied / "src")
    before = keys()
    with (copied / "src/transferbounds" / module).open("a") as file:
        file.write("\nCHANGED = True\n")
    assert {key.split("-")[0] for key in keys() - before} == expected


def digest(text):
    return summarise(Path("file.py"), text.encode(), "", "")[0]


def test_different_code_has_different_digests():
    texts = ["x = 1", "x = 1.0", "x = True", "x = '1'", "x = b'1'", "x = None", "x = 0", "x = []"]
    texts += ["x = f'{a}'", "x = f'{a!r}'", "x = f'{a:3}'", "x = f'{a} '", "x = f' {a}'"]
    texts += ["x = {**a, b: a}", "x = {b: a, **a}", "def f(*, a, b=1): 0", "def f(*, a=1, b): 0"]
    texts += ["if a:\n b()\nc()", "if a:\n b()\n c()", "if a:\n b()\nelse:\n c()"]
    assert len(set(map(digest, texts))) == len(texts)


_DIGESTS = """
import sys, pathlib
from transferbounds.pipeline.planner.syntax import summarise
for path in sorted(pathlib.Path(sys.argv[1]).rglob("*.py")):
    print(path, summarise(path, path.read_bytes(), "", ""))
"""
_AWKWARD = r'''
def f(a, /, *b, c=1) -> u"x":
    return f"{a!r:>{c}} {a=} {a:} {{}} {b['k']:{c}.{c}f}" "\N{EM DASH}" f"""{"'"}\n\U0001fae8"""
class C(D, e=1):
    lambda: (yield)
'''


def test_a_digest_is_the_same_in_every_python():
    """The value was read from Python 3.11, 3.12 and 3.13."""
    assert digest(_AWKWARD) == "665d2593d8c69368"


def test_other_pythons_agree_on_the_planner_s_code():
    found = [*Path.home().glob(".pyenv/versions/3.1[1-9]*/bin/python")]
    if not (others := [each for each in found if each.resolve() != Path(sys.executable).resolve()]):
        pytest.skip("pyenv has no other Python")
    folder, env = (
        REPOSITORY / "src/transferbounds/pipeline/planner",
        {"PYTHONPATH": str(REPOSITORY / "src")},
    )
    outputs = {
        subprocess.check_output([python, "-B", "-c", _DIGESTS, folder], env=env)
        for python in (sys.executable, *others)
    }
    assert len(outputs) == 1


def test_an_embedding_s_key_covers_the_code_that_embeds():
    modules = code.CodeDigests().of([Embedding.run]).modules
    assert "transferbounds.pipeline.worker.stages.embed_examples" in modules
    assert "transferbounds.features.pretrained.loading" in modules
