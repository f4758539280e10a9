"""A paired gain over the learner of another case."""

import pytest
from stages import _maker, _run

from transferbounds import InputError
from transferbounds.core.artifacts.files import read_frame
from transferbounds.pipeline.kinds.tasks.specs.binary import Teacher
from transferbounds.pipeline.planner.settings import RunSettings
from transferbounds.pipeline.planner.studies import expand_study
from transferbounds.theory.heldout import paired_gain


def study(cases=None, bounds=None, **sections):
    document = {
        "question": "Do more steps help?",
        "factory": {"kind": "teacher", "inputs": 4, "tasks": 8, "samples": 30},
        "source": {"kind": "joint_erm", "network": {"hidden": [2]}, "steps": 30},
        "target": {
            "kinds": ["frozen"],
            "labels": [5, 10],
            "queries": 20,
            "tasks": {"validation": 4, "certificate": 12, "truth": 6},
        },
        "bounds": {"kinds": "paired_gain", "baseline_case": "short", **(bounds or {})},
        "cases": {"long": {}, "short": {"source.steps": 1}} | (cases or {}),
        "sweep": {"factory.noise": [0, 0.2]},
        "replicates": 2,
        "figure": {"kind": "curves", "x": "labels"},
    }
    return expand_study("test", document | sections, RunSettings())


def test_each_cell_is_compared_task_by_task_with_the_other_case_at_its_point(tmp_path):
    planned = study()
    jobs = _maker().figure(planned).inputs
    tables = {name: read_frame(_run(tmp_path, j)) for name, j in jobs.items() if "/" in name[2:]}
    assert [name for name in tables if "bounds" in name] == [
        f"{i}/bounds/paired_gain" for i in "01"
    ]

    def risks(cell, role, row):
        wanted = "quantity == 'risk' and role == @role and replicate == @row.replicate"
        rows = tables[f"{cell}/target/frozen"].query(f"{wanted} and labels == @row.labels")
        return rows.sort_values("task")["value"].to_numpy()

    for cell in (0, 1):
        rows = tables[f"{cell}/bounds/paired_gain"]
        assert len(rows) == 8 and rows["truth"].abs().max() > 0
        assert set(rows["baseline"] + " of " + rows["baseline_case"]) == {"frozen of short"}
        for row in rows[rows["side"] == "lower"].itertuples():
            ours, theirs = (risks(each, "certificate", row) for each in (cell, cell + 2))
            assert row.value == paired_gain(baseline_losses=theirs, losses=ours, delta=0.05).value
            gain = risks(cell + 2, "truth", row) - risks(cell, "truth", row)
            assert row.truth == pytest.approx(gain.mean())


def test_a_gain_within_a_cell_has_no_column_for_the_case(tmp_path):
    heads = {"target.kinds": ["frozen", "teacher_features"], "sweep": {}}
    planned = study({"long": heads, "short": heads}, {"baseline_case": None, "baseline": "frozen"})
    job = _maker().figure(planned).inputs["0/bounds/paired_gain"]
    rows = read_frame(_run(tmp_path, job))
    assert set(rows["learner"]) == {"teacher_features"}
    assert "baseline_case" not in rows


def test_one_named_baseline_serves_a_whole_sweep_of_sources():
    short = {"target.kinds": ["scratch", "frozen"], "sweep": {}}
    long = {"sweep": {"factory.tasks": [4, 16]}}
    cells = study({"short": short, "long": long}, {"baseline": "scratch"}).cells
    partners = [cell.partners["paired_gain"] for cell in cells[:2]]
    assert [(each.case, list(each.targets)) for each in partners] == [("short", ["scratch"])] * 2


def test_cases_may_differ_in_a_setting_that_changes_only_the_features(monkeypatch):
    monkeypatch.setattr(Teacher, "features_only", ("inputs",))
    assert study({"short": {"factory.inputs": 5}}).cells[0].partners


@pytest.mark.parametrize(
    ("short", "message"),
    [
        ({"seed": 1}, "draws other tasks. Give both cases the same seed"),
        ({"replicates": 3}, "the same replicates"),
        ({"factory.inputs": 5}, "the same factory.inputs"),
        ({"target.queries": 21}, "same labels, queries and certificate tasks"),
        ({"target.tasks.certificate": 13}, "same labels, queries and certificate tasks"),
        ({"target.kinds": ["scratch"]}, "has no learner 'frozen'"),
        ({"sweep": {"factory.noise": [0]}}, "has no cells at {'factory.noise': 0.2}"),
        ({"sweep": {"source.steps": [1, 2]}}, "has 2 cells"),
    ],
)
def test_cases_that_cannot_be_paired_are_refused(short, message):
    with pytest.raises(InputError, match=f"case long: bounds paired_gain: .*{message}"):
        study({"short": short})


def test_an_unknown_case_is_named():
    with pytest.raises(InputError, match=r"no case 'shrt'\. Did you mean 'short'"):
        study(bounds={"baseline_case": "shrt"})
