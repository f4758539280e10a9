import json
from inspect import signature

import numpy as np
import pytest

from transferbounds import bound
from transferbounds.cli.main import main
from transferbounds.core.errors import InputError
from transferbounds.theory.catalogue import FORMULAS
from transferbounds.theory.inputs import INPUTS

THM2 = {"empirical": 0.1, "kl": 20, "samples": 50, "delta": 0.05}
LISTS = {"task_empirical": [0.1, 0.2], "head_kl": [2, 6], "kl": 1, "tasks": 9, "samples": 9}
LISTS |= {"delta": 0.05}


@pytest.mark.parametrize(
    ("name", "inputs", "message"),
    [
        ("galanti_thm2", THM2 | {"kl": float("nan")}, "kl must be a number"),
        ("galanti_thm2", THM2 | {"kl": float("inf")}, "kl must be a number"),
        ("galanti_thm2", THM2 | {"kl": -1}, "kl must be a number from 0"),
        ("galanti_thm2", THM2 | {"samples": 2.5}, "samples must be a whole number"),
        ("galanti_thm2", THM2 | {"samples": True}, "samples must be a whole number"),
        ("galanti_thm2", THM2 | {"samples": 10**400}, "samples must be a whole number"),
        ("galanti_thm2", THM2 | {"samples": "50"}, "samples must be a whole number"),
        ("galanti_thm2", THM2 | {"delta": 1}, "delta must be a number above 0 and below 1"),
        ("galanti_thm2", THM2 | {"empirical": 10}, "empirical must be a number from 0 to 1"),
        ("galanti_thm2", THM2 | {"sample": 3}, "Did you mean 'samples'"),
        ("galanti_thm2", {"kl": 1}, "Missing empirical, samples, delta"),
        ("galanti_thm2", THM2 | {"samples": 1, "variant": "printed"}, "needs samples >= 2"),
        ("galanti_thm2", THM2 | {"variant": "print"}, "Did you mean 'printed'"),
        ("galanti_thm_2", THM2, "Did you mean 'galanti_thm2'"),
        ("thm11", THM2, "galanti_thm11_certificate"),
        ("liu_eq29_beta", {}, "no variant 'sound'.*printed"),
        ("amit_meir", LISTS | {"head_kl": [1]}, "task_empirical has 2 and head_kl has 1"),
        ("amit_meir", LISTS | {"head_kl": []}, "non-empty list"),
        ("amit_meir", LISTS | {"head_kl": [1, -1]}, r"head_kl\[1\] must be"),
        ("amit_meir", LISTS | {"tasks": 1}, "cannot exceed tasks"),
        ("test_set_upper", {"errors": 3, "n": 2, "delta": 0.1}, "cannot exceed n"),
        ("heldout_mean_kl", {"histogram": [[3, 1]], "queries": 2, "delta": 0.1}, "exceed queries"),
        ("heldout_mean_kl", {"histogram": [[1, 0]], "queries": 2, "delta": 0.1}, "no task"),
        ("heldout_mean_kl", {"histogram": [1, 2], "queries": 2, "delta": 0.1}, "a pair"),
        ("galanti_k_restriction", {"delta": 0.1, "epsilon": 1e-200}, "overflows"),
    ],
)
def test_nonsense_is_refused_with_its_cause(name, inputs, message):
    with pytest.raises(InputError, match=message):
        bound(name, **inputs)


def test_numpy_inputs_and_whole_floats_are_read():
    loose = LISTS | {"head_kl": np.array([2, 6]), "tasks": 9.0, "samples": np.int64(9)}
    assert bound("amit_meir", **loose) == bound("amit_meir", **LISTS)


def test_every_input_is_described_and_every_description_used():
    formulas = [each for known in FORMULAS.values() for each in known.values()]
    assert {key for each in formulas for key in signature(each).parameters} == set(INPUTS)


def test_json_output_is_the_python_result(capsys):
    words = [f"{key}={json.dumps(value)}" for key, value in LISTS.items()]
    assert main(["bound", "amit_meir", "--variant", "printed", *words, "--json"]) == 0
    printed, expected = json.loads(capsys.readouterr().out), bound("amit_meir", **LISTS)
    assert (printed["value"], printed["terms"]) == (expected.value, expected.terms)


def test_a_failed_condition_and_a_false_statement_are_flagged(capsys):
    words = "empirical=0 kl=0 tasks=1e2 samples=50 log_growth=3 delta=.05 epsilon=0.1"
    main(["bound", "galanti_thm5", "--variant", "printed", *words.split()])
    output = capsys.readouterr().out
    assert "Not applicable: it needs tasks >= 2952" in output
    assert "Warning: False" in output


def test_names_and_inputs_can_be_listed(capsys):
    main(["bound"])
    listing = capsys.readouterr().out
    for name in FORMULAS:
        assert name in listing
        assert main(["bound", name]) == 0
    assert "replace-one stability" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["p", "=", "1"], "key=value"),
        (["p=0,1", "budget=1"], "neither a number"),
        (["p=[0.1,", "budget=1"], "JSON list"),
        (["p=0.1", "p=0.2"], "twice"),
        (["variant=sound"], "--variant"),
        (["p=nan", "budget=1"], "p must be"),
    ],
)
def test_bad_words_exit_with_a_message(words, message, capsys):
    assert main(["bound", "kl_inverse", *words, "--json"]) == 2
    output = capsys.readouterr()
    assert message in output.err
    assert not output.out
