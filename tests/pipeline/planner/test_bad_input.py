"""Input that is refused before any job starts, and names that stay as they were written."""

import pytest
import yaml
from plugins import TARGET, write, write_plugin
from workspace import tiny_study, write_study

from transferbounds import InputError
from transferbounds.cli.main import main
from transferbounds.pipeline.planner import studies
from transferbounds.pipeline.planner.plan import make_plan
from transferbounds.pipeline.planner.yaml_text import parse_yaml

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))
MERGES = "a0: &a0 {x: 1}\n" + "".join(
    f"a{i + 1}: &a{i + 1} {{<<: [*a{i}, *a{i}]}}\n" for i in range(40)
)
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(99))


def refusal(folder, study):
    write_study(folder, "tiny", study)
    with pytest.raises(InputError) as caught:
        make_plan({})
    assert str(caught.value).startswith("config/studies/tiny.yaml: ")
    return str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BOMB, "aliases stand for more than the limit of 100,000 values"),
        (MERGES, "aliases stand for more than the limit"),
        (CHAIN, "nested past the limit of 50 levels"),
        ("a: " + "[" * 200 + "]" * 200, "nested past the limit of 50 levels"),
        ("a: &a [*a]", "line 1: *a lies inside itself"),
        ("a: *b", "broken YAML at line 1"),
        ("a: 1\n{{b}}: 2", "line 2: a key must be a word"),
        ("a: {{b}}", "line 1: a key must be a word"),
        ("a: !!int x", "line 1: cannot read 'x' as int"),
        ("a: 0x_", "line 1: cannot read '0x_' as int"),
        ("a: !!bool perhaps", "cannot read 'perhaps' as bool"),
        ("a: " + "9" * 5000, "line 1: cannot read '999"),
        ("a: =", "line 1: cannot read a"),
        ("a: !!python/name:os.getcwd", "line 1: cannot read a"),
        ("a: {<<: 1}", "broken YAML at line 1"),
        ("a: 1\n---\nb: 2", "broken YAML at line 1"),
        ("a:\n\tb: 1", "broken YAML at line 2"),
        ("a: \0", "not UTF-8 text"),
        ("1: 2", "1: unknown key"),
        ("#" * 2_000_001, "passes the limit of 2,000,000 bytes"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_malformed_yaml(here, text, message):
    assert message in refusal(here, text)


def test_anchors_and_merges_still_work():
    text = b"a: &a {x: 1, y: 2}\nb: &b {<<: *a, y: 3}\nc: {<<: *b, z: 1e-3}"
    assert parse_yaml(text)["c"] == {"x": 1, "y": 3, "z": 0.001}


def test_cases_keep_their_names(here):
    figure = "figure: {kind: curves, x: labels, series: {measured: {case: 1.10}}}\n"
    study = {name: value for name, value in tiny_study().items() if name != "figure"}
    cases = "cases: {1.1: {seed: 1}, 1.10: {seed: 2}, no: {seed: 3}, 010: {seed: 4}}"
    write_study(here, "tiny", yaml.safe_dump(study) + figure + cases)
    params = make_plan({}).figures["tiny"].params
    assert [cell["case"] for cell in params["cells"]] == ["1.1", "1.10", "no", "010"]
    assert params["panels"][0]["series"][0]["measured"] == {"case": "1.10"}


@pytest.mark.parametrize(
    ("name", "read"), [("2024_01", 202401), ("007", 7), ("1e3", 1000.0), ("True", True)]
)
def test_a_study_may_be_named_like_a_number(here, name, read):
    for each in (name, "1"):
        write_study(here, each, tiny_study())
    assert make_plan({"studies": read}).selected == [name]
    write(here, "config/config.yaml", f"studies: [{name}]")
    assert make_plan({}).selected == [name]


def test_a_number_that_fits_two_studies_or_none_is_refused(here):
    for name in ("2024_01", "202401"):
        write_study(here, name, tiny_study())
    with pytest.raises(InputError, match=r"both read as 202401\. Put the name in brackets"):
        make_plan({"studies": 202401})
    with pytest.raises(InputError, match="there is no '202402'"):
        make_plan({"studies": 202402})


@pytest.mark.parametrize(
    "name", ["config/studies/a.yaml", "config/config.yaml", "data.csv", "p.py"]
)
def test_a_folder_where_a_file_should_be(here, name):
    table = {"path": "data.csv", "label": "y"}
    write_study(here, "tiny", tiny_study(factory={"kind": "class_splits", "table": table}))
    (here / name).mkdir()
    with pytest.raises(InputError, match=f"{name}.* is a folder"):
        make_plan({"plugins": [name] if name == "p.py" else []})


@pytest.mark.parametrize("taken", ["new", "new/config", "new/config/config.yaml/inside"])
def test_init_writes_nothing_where_something_stands_in_its_way(here, capsys, taken):
    write(here, taken, "mine")
    assert main(["init", "new"]) == 2
    assert "so nothing was written" in capsys.readouterr().err
    assert [path for path in here.rglob("*") if path.is_file()] == [here / taken]


def curves(**settings):
    return {"figure": {"kind": "curves", "x": "labels", **settings}}


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        (curves(x="lables"), "figure: there is no column 'lables'. Did you mean 'labels'"),
        (curves(facet="factory.noize"), "Did you mean 'factory.noise'"),
        (curves(series={"y": "truth"}), "no column 'truth' among the `measured` rows"),
        (curves(series={"bounds": {"varient": "sound"}}), "Did you mean 'variant'"),
        (curves(series={"against": {"by": "lerner"}}), "Did you mean 'learner'"),
        ({"figure": {"kind": "heatmap", "x": "labels", "y": "taks"}}, "no column 'taks'"),
        ({"claims": {"c": {"kind": "trend", "x": "n", "direction": "falls"}}}, "claims.c: there"),
    ],
)
def test_a_mistyped_column(here, sections, message):
    assert message in refusal(here, tiny_study(**sections))


def test_a_plugin_s_own_columns_pass_and_a_near_miss_does_not(here):
    def plan(x):
        code = '@extend("target", uses_source=False)\ndef mine(job):\n    yield dict(label=1)'
        write_plugin(here, code, target={"kinds": ["mine"], **TARGET}, **curves(x=x))
        return make_plan({})

    assert plan("label").figures and plan("computed_name").figures
    with pytest.raises(InputError, match="Did you mean 'labels'"):
        plan("lables")


def numbers(count):
    return list(range(1, count + 1))


@pytest.mark.parametrize(
    "sections",
    [
        {"sweep": {"seed": numbers(3000)}},
        {"sweep": {"seed": numbers(70), "source.steps": numbers(100)}},
        {"sweep": {"seed": numbers(100)}, "cases": {f"c{i}": {} for i in range(300)}},
        {"sweep": {"seed": numbers(900)}, "cases": {i: {"replicates": i} for i in numbers(20)}},
    ],
)
def test_too_many_jobs_are_refused_from_a_few_cells(here, monkeypatch, sections):
    made, make = [], studies._cell
    monkeypatch.setattr(studies, "_cell", lambda *given: made.append(1) or make(*given))
    assert "the limit of 20,000 jobs" in refusal(here, tiny_study(**sections))
    assert len(made) < 50


def test_jobs_that_cells_share_count_once(here, monkeypatch):
    monkeypatch.setattr(studies, "_FEW_CELLS", 0)
    sweep = {"factory.tasks": numbers(8), "bounds.delta": [0.1, 0.2, 0.3]}
    write_study(here, "tiny", tiny_study(sweep=sweep, cases={"a": {}, "b": {"source.steps": 3}}))
    jobs = len(make_plan({}).jobs) - 1
    assert make_plan({"limits": {"jobs": jobs}}).figures
    with pytest.raises(InputError, match=f"about {jobs} jobs"):
        make_plan({"limits": {"jobs": jobs - 1}})
