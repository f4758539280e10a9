"""Bad config, and what keys do and do not depend on."""

import subprocess
import sys

import pytest
import yaml
from workspace import REPOSITORY, tiny_study, write_study

from transferbounds import InputError
from transferbounds.pipeline.planner import describe
from transferbounds.pipeline.planner.code import CodeDigests
from transferbounds.pipeline.planner.plan import make_plan


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def keys(folder, study, **config):
    write_study(folder, "tiny", study)
    return {job.key for job in make_plan(config).jobs.values()}


def changed(first, second):
    return sorted(key.split("-")[0] for key in second - first)


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (tiny_study(replicate=3), "replicate: unknown key. Did you mean 'replicates'"),
        (tiny_study(factory={"taks": 3}), "factory.taks: unknown key. Did you mean 'tasks'"),
        (
            tiny_study(factory={"tasks": 0}),
            "factory.tasks: got 0. It must be greater than or equal",
        ),
        (
            tiny_study(factory={"tasks": "many"}),
            "factory.tasks: got 'many'. It must be a valid int",
        ),
        (tiny_study(factory={"tasks": True}), "factory.tasks: got True. Write a number"),
        (tiny_study(factory={"tasks": 2.5}), "factory.tasks: got 2.5"),
        (
            tiny_study(factory={"kind": "Teachr"}),
            "no factory kind 'Teachr'. Did you mean 'teacher'",
        ),
        (tiny_study(factory=[1]), "factory: got [1]. Write `key: value`"),
        (tiny_study(bounds={"delta": 0}), "bounds.delta: got 0. It must be greater than 0"),
        (tiny_study(bounds={"delta": float("nan")}), "bounds.delta: got nan"),
        (tiny_study(source={"network": {"hiden": 3}}), "source.network.hiden: unknown key. Did"),
        (tiny_study(target={"lables": 3}), "target.lables: unknown key. Did you mean 'labels'"),
        (tiny_study(target={"labels": []}), "target.labels: got []"),
        (tiny_study(target={"kinds": ["full", "full"]}), "listed twice. Give one a `name`"),
        (tiny_study(sweep={"factory.task": [1]}), "sweep: factory.task: unknown key. Did you mean"),
        (tiny_study(sweep={"factry.tasks": [1]}), "sweep: factry.tasks: unknown key. Did you mean"),
        (tiny_study(sweep={"factory.tasks": [4, 0]}), "sweep: factory.tasks: got 0"),
        (
            tiny_study(sweep={"factory.tasks": 4}),
            "sweep.factory.tasks: got 4. It must be a valid li",
        ),
        (tiny_study(sweep={"factory.tasks": [4, 4]}), "listed twice"),
        (tiny_study(sweep={"factory.tasks.x": [4]}), "cannot set 'x' inside 8"),
        (tiny_study(cases={"a": {"factory.noise": 2}}), "case a: factory.noise: got 2"),
        (tiny_study(source=None), "target frozen needs a source. Add this section"),
        (tiny_study(source={"network": {"channels": [4]}}), "needs 'images'"),
        (tiny_study(bounds={"kinds": "paired_gain", "baseline": "x"}), "add the baseline 'x'"),
        (tiny_study(figure={"kind": "curves"}), "figure.x: this key is required"),
        (
            tiny_study(factory={"tasks": 10**9}),
            "factory.tasks: 2 replicates of 1,000,000,000 tasks",
        ),
        (
            tiny_study(sweep={"seed": list(range(200)), "replicates": list(range(1, 200))}),
            "limits.jobs",
        ),
        (tiny_study(source={"network": {"hidden": [9999, 9999]}}), "limit of 20,000,000 weights"),
        ("question: a\nfactory: {kind: teacher\nseed: 1", "broken YAML at line 2"),
        ("question: a\nquestion: b", "line 2: the key 'question' appears twice"),
        ("- a list", "expected lines of the form `key: value`"),
        ("", "question: this key is required"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_study_names_the_file_the_key_and_the_fix(folder, study, message):
    with pytest.raises(InputError) as caught:
        keys(folder, study)
    assert str(caught.value).startswith("config/studies/tiny.yaml: ")
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"scal": "smoke"}, "scal: unknown key. Did you mean 'scale'"),
        ({"device": "gpu"}, "It must be 'auto', 'cpu' or 'cuda'"),
        ({"studies": ["tny"]}, "there is no 'tny'. Did you mean 'tiny'"),
        ({"plugins": "absent.py"}, "There is no file 'absent.py'"),
        ({"limits": {"samples": "100"}}, "past the limit of 100"),
    ],
)
def test_bad_settings(folder, config, message):
    with pytest.raises(InputError, match=message):
        keys(folder, tiny_study(), **config)


def test_a_fault_in_a_study_that_is_not_selected_is_only_reported(folder):
    write_study(folder, "broken", "question: [")
    write_study(folder, "tiny", tiny_study())
    plan = make_plan({"studies": "tiny"})
    assert list(plan.figures) == ["tiny"]
    assert "broken.yaml" in plan.problems[0]


def test_spelling_order_and_run_settings_leave_keys_alone(folder):
    base = keys(folder, tiny_study())
    respelled = tiny_study(factory={"noise": 0.0, "tasks": "8"}, target={"labels": [10, 5, 5]})
    assert keys(folder, yaml.safe_dump(respelled, sort_keys=True), device="cpu", threads=2) == base


def test_controls_ignore_the_source_but_not_its_architecture(folder):
    base = keys(folder, tiny_study())
    slower = keys(folder, tiny_study(source={"steps": 21}))
    assert changed(base, slower) == ["frozen", "heldout_mean", "joint_erm", "tiny"]
    assert "scratch" in changed(base, keys(folder, tiny_study(source={"network": {"hidden": 4}})))


def test_a_data_file_counts_by_content(folder):
    def study(name, text):
        (folder / name).write_text(text)
        return tiny_study(factory={"kind": "class_splits", "table": {"path": name, "label": "y"}})

    first = keys(folder, study("a.csv", "x,y\n1,0\n"))
    assert keys(folder, study("b.csv", "x,y\n1,0\n")) == first
    assert not keys(folder, study("a.csv", "x,y\n2,0\n")) & first


def test_a_scale_reaches_into_cases_and_sweeps(folder):
    study = tiny_study(
        cases={
            "a": {"factory.tasks": 50},
            "b": {"source": None, "target.kinds": "teacher_features"},
        },
        sweep={"factory.samples": [10, 20]},
        scales={"smoke": {"cases.a.factory.tasks": 3, "sweep.factory.samples": [7]}},
    )
    del study["target"]["steps"]
    sources = [key for key in keys(folder, study, scale="smoke") if key.startswith("joint_erm")]
    assert [key.split("-")[2] for key in sources] == ["3x7"]


def test_planning_imports_no_numerical_library():
    code = (
        "import sys; from transferbounds.pipeline.planner.plan import make_plan; make_plan({}); "
        "print(*sorted({'torch', 'numpy', 'pandas', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_editing_a_formula_retrains_only_the_learners_that_use_one():
    code = CodeDigests()
    for kind in describe.own_kinds():
        # These train on a bound, or size a table's split by one.
        if any(f".kinds.{subject}." in kind.run for subject in ("deep", "pac_bayes", "table")):
            continue
        closure = code.of([kind.run])
        if kind.stage in ("embedding", "factory", "source", "target"):
            assert not [m for m in closure.modules if ".theory" in m or ".bounds" in m], kind.kind
        else:
            assert "torch" not in closure.libraries, kind.kind


def test_every_setting_is_explained():
    kinds = describe.own_kinds()
    unexplained = {
        f"{model.__name__}.{name}"
        for model in (*kinds, *describe.nested(kinds))
        for name in model.model_fields
        if name != "kind" and not describe.meaning(model, name)
    }
    assert not unexplained


def test_the_example_in_the_config_reference_plans(folder):
    example = (REPOSITORY / "config/README.md").read_text().split("```yaml\n")[1].split("```")[0]
    assert sum(key.startswith("joint_erm") for key in keys(folder, example)) == 4
