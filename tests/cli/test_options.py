"""The command line is derived from the library's signatures and docstrings."""

import functools
import inspect
import json
import re
import subprocess
import sys
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Annotated, Literal

import pandas as pd
import pytest

import transferbounds
from transferbounds.cli.main import COMMANDS, function_of, main

WRAPPERS = [name for name, command in COMMANDS.items() if command.wraps_library]
CERTIFY = ["certify", "t.csv", "--task", "site", "--target", "y", "--labels", "5", "--out", "o"]


@pytest.fixture
def passed(monkeypatch):
    """Runs a command line, and returns the arguments that the library function was given."""

    def run(*words):
        name, given = words[0].replace("-", "_"), {}
        real = getattr(transferbounds, name)

        @functools.wraps(real)
        def record(*values, **named):
            given.update(inspect.signature(real).bind(*values, **named).arguments)
            return SimpleNamespace(to_json=lambda: {"upper": 0.5}, warnings=["Few tasks."])

        monkeypatch.setitem(vars(transferbounds), name, record)
        assert main(words) == 0
        return given

    return run


def test_only_what_the_user_gave_is_passed_on(passed):
    expected = {"table": "t.csv", "task": "site", "target": "y", "labels": 5, "out": "o"}
    assert passed(*CERTIFY) == expected


@pytest.mark.parametrize(
    ("words", "name", "value"),
    [
        (["--features", 'a, b,"c,d"'], "features", ["a", "b", "c,d"]),
        (["--ignore", "a", "--ignore", "b"], "ignore", ["a", "b"]),
        (["--ignore", "[1]"], "ignore", ["[1]"]),
        (["--missing", "-9,-99"], "missing", ["-9", "-99"]),
        (["--missing=-999"], "missing", ["-999"]),
        (["--target-range", "-5", "-1e-1"], "target_range", (-5, -0.1)),
        (["--encoder", "none"], "encoder", ["none"]),
        (["--order", "None"], "order", "None"),
        (["--task", "site, region"], "task", "site, region"),
        (["--holdout", "a,b"], "holdout", "a,b"),
        (["--labels", "0"], "labels", 0),
        (["--loss", "auc"], "loss", "auc"),
        (["--delta", "1e-3"], "delta", 0.001),
        (["--no-progress"], "progress", False),
    ],
)
def test_a_value_arrives_as_the_library_takes_it(passed, words, name, value):
    assert passed(*CERTIFY, *words)[name] == value


def test_a_list_of_whole_numbers(passed):
    assert passed("plan", "--network", "64,16") == {"network": [64, 16]}


def test_the_example_brings_its_table_and_yields_to_options(passed, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    given = passed("certify", "--example", "--labels", "3", "--out", "o")
    # A file, since `plan` must find a run's table again.
    table = pd.read_parquet(given["table"])
    assert (given["task"], given["labels"], table["id"].nunique()) == ("id", 3, 316)


def test_json_stands_alone_on_standard_output(passed, capsys):
    passed(*CERTIFY, "--json")
    output = capsys.readouterr()
    assert json.loads(output.out) == {"upper": 0.5} and output.err == "Warning: Few tasks.\n"


def test_a_new_parameter_becomes_an_option_with_its_help(monkeypatch, capsys):
    def plan(
        rows: pd.DataFrame | str,
        *,
        allow: Annotated[str | Sequence[str], "checked"] = (),
        device: Literal["cpu", "cuda"] = "cpu",
        export_study: bool = False,
        model: object = None,
    ):
        """Plans.

        Args:
            allow: Go on past
                these checks.
        """
        return [rows, allow, device, export_study]

    monkeypatch.setitem(vars(transferbounds), "plan", plan)
    assert main(["plan", "--help"]) == 0
    shown = capsys.readouterr().out
    assert re.search("--allow A,B +Go on past these checks", shown) and "--model" not in shown
    assert main(["plan", "--allow", "a,b", "t", "--export-study"]) == 0
    assert capsys.readouterr().out == "['t', ['a', 'b'], 'cpu', True]\n"


@pytest.mark.parametrize("name", WRAPPERS)
def test_every_parameter_is_an_option_and_has_help(name):
    offered = inspect.signature(function_of(name)).parameters
    taken = inspect.signature(getattr(transferbounds, name.replace("-", "_"))).parameters
    assert taken.keys() - offered.keys() <= {"model"}
    assert [key for key, each in offered.items() if not each.annotation.__metadata__[-1].help] == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["certfy"], "certify"),
        (["certify", "t.csv"], "--out"),
        (["certify", "t.csv", "--out", "o"], "Add --task and --target and --labels"),
        (["certify", "--out", "o"], "either a TABLE or --example"),
        ([*CERTIFY, "--lables", "3"], "--labels"),
        ([*CERTIFY, "--labels", "few"], "few"),
        ([*CERTIFY, "--labels", "2.5"], "2.5"),
        ([*CERTIFY, "--loss", "hinge"], "brier"),
        ([*CERTIFY, "--target-range", "1"], "--target-range"),
        ([*CERTIFY, "--ignore", "--json"], "--ignore"),
        (["plan", "--network", "wide"], "such as 64,16"),
    ],
)
def test_a_bad_command_line_gets_a_message_and_status_2(words, message, capsys):
    assert main(words) == 2
    output = capsys.readouterr()
    assert message in output.err and not output.out


def test_the_overview_loads_no_heavy_library():
    code = "import sys; from transferbounds.cli.main import main; main(['-h']); print(*sys.modules)"
    shown = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert all(name in shown for name in COMMANDS)
    assert not {"numpy", "pandas", "torch", "snakemake"} & set(shown.split())
