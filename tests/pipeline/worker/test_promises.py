"""A user's kinds count as ours by the words that they give, and are held to those words."""

import pytest
from plugins import TARGET, last_jobs, run, write, write_plugin

from transferbounds import InputError, load
from transferbounds.pipeline.planner.describe import own_kinds

RISKS = """
@extend("target", gives={gives}, uses_source=False)
def mine(job):
    for replicate in range(job.replicates):
        for role in job.roles:
            for task in range(len(job.tasks(role).replicate(replicate).x)):
                row = dict(replicate=replicate, role=role, task=task, labels=2)
                row |= dict(quantity="risk", value=float(task % 2))
                {report}
"""


def risks(folder, report, gives=("risk",), bounds="heldout_mean"):
    code = RISKS.format(gives=gives, report=report)
    write_plugin(folder, code, target={"kinds": ["mine"], **TARGET}, bounds={"kinds": [bounds]})
    return load(run(last_jobs()))


def test_a_target_that_reports_every_task_is_certified(here):
    bounds = risks(here, "yield row")
    assert len(bounds) >= 4 and (bounds["value"] > 0.5).all()
    assert set(bounds["variant"]) == {"sound"}


@pytest.mark.parametrize(
    ("report", "message"),
    [
        ("if not task % 2: yield row", "for 5 tasks, but there are 10 certificate tasks"),
        ("if role != 'truth' or task: yield row", "for 4 tasks, but there are 5 truth tasks"),
        ("if not replicate: yield row", r"for 0 tasks, .* \(replicate 1, 2 labels\)"),
        ("yield from (row, row | dict(task=task + 50))", "for 20 tasks, but there are 10"),
        ("yield row | dict(task=0)", "for 1 tasks"),
        ("yield row | dict(quantity='error')", "mine gives 'risk', so heldout_mean reads"),
        ("if role == 'truth': yield row", "`quantity` risk with the `role` certificate"),
    ],
)
def test_a_target_that_leaves_tasks_out_is_refused(here, report, message):
    with pytest.raises(InputError, match=message):
        risks(here, report)


GIVES = """
@extend("target", gives={words}, uses_source=False)
def mine(job):
    for replicate in range(job.replicates):
        for quantity, value in {values}.items():
            yield dict(replicate=replicate, quantity=quantity, value=value)
"""


def giving(folder, words, values, bounds, more="", **sections):
    code = GIVES.format(words=words, values=values) + more
    target = {"kinds": ["mine"], **TARGET, "tasks": {"validation": 1, "certificate": 1, "truth": 1}}
    write_plugin(folder, code, target=target, bounds={"kinds": [bounds]}, **sections)
    return last_jobs()


def test_a_built_in_bound_reads_a_user_s_target(here):
    values = {"worst_gap": 0.125, "log_growth": 2.0}
    bounds = load(run(giving(here, ["worst gap"], values, "uniform_gap")))
    assert set(bounds["learner"]) == {"mine"} and set(bounds["truth"]) == {0.125}
    assert len(bounds) == 4 and bounds["value"].notna().all()


def test_a_quantity_that_only_another_calls_for_is_named(here):
    values = {"worst_gap": 0.1, "log_growth": 2.0, "risk": 0.1}
    with pytest.raises(InputError, match="target mine returned no `quantity` 'training_error'"):
        run(giving(here, ["worst gap"], values, "uniform_gap"))


def _readers():
    for kind in own_kinds():
        for word, quantities in getattr(kind, "needed_quantities", {}).items():
            # These two are refused earlier, for want of a baseline and of their own source.
            if kind.kind not in ("paired_gain", "rival_bound"):
                yield pytest.param(kind, word, quantities, id=f"{kind.kind}-{word}")


@pytest.mark.parametrize(("kind", "word", "quantities"), list(_readers()))
def test_every_bound_names_the_quantities_that_it_lacks(here, kind, word, quantities):
    others = sorted(set(kind.needs) - {word})
    source = f'\n@extend("source", gives={others})\ndef rest(job):\n    return [{{}}, {{}}]'
    jobs = giving(here, [word], {"other": 1.0}, kind.kind, source, source={"kind": "rest"})
    with pytest.raises(InputError, match=f"mine gives '{word}', .* {', '.join(quantities)}"):
        run(jobs)


def test_every_word_that_a_bound_needs_of_a_target_names_its_quantities():
    given = {word for kind in own_kinds() if kind.stage == "target" for word in kind.gives}
    for kind in own_kinds():
        if kind.stage == "bounds" and ".table." not in kind.__module__:
            assert given & set(kind.needs) <= kind.needed_quantities.keys(), kind.kind


def test_a_bound_that_states_no_variant_is_unstated(here):
    code = """
    @extend("bounds")
    def mine(job):
        yield dict(bound="a", quantity="risk", value=0.1)
        yield dict(bound="b", quantity="risk", value=0.1, variant="sound")
    """
    write_plugin(here, code, bounds={"kinds": ["mine"]})
    assert list(load(run(last_jobs()))["variant"]) == ["unstated", "sound"]


NETWORK = """
@extend("source", gives=["network"])
def mine(job):
    arrays = [{arrays}] * job.replicates
    return dict(arrays=arrays, meta={meta})
"""
LAYERS = {"network": {"hidden": [2]}}


def frozen(folder, arrays, meta):
    target = {"kinds": ["frozen"], **TARGET, "penalty": 1, "learning_rate": 0.1}
    code = NETWORK.format(arrays=arrays, meta=meta)
    write_plugin(folder, code, source={"kind": "mine"}, target=target)
    return load(run(last_jobs()))


def test_a_user_s_network_is_fine_tuned(here):
    assert len(frozen(here, "{'shared.0': np.eye(4, 2)}", LAYERS)) == 2 * 15


@pytest.mark.parametrize(
    ("meta", "missing"), [({}, "`meta` entry 'network'"), (LAYERS, "array 'shared.0'")]
)
def test_a_network_that_is_not_delivered_is_named(here, meta, missing):
    with pytest.raises(InputError, match=f"mine, which promises network, returned no {missing}"):
        frozen(here, "{'weights': np.eye(4, 2)}", meta)


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("dict(x=np.ones((6, 2)), y=np.zeros(6))", "promises `binary`, but drew the label 0"),
        ("dict(x=np.full((6, 2), np.nan), y=np.ones(6))", "promises `features`"),
        ("dict(x=np.ones((5, 2)), y=np.ones(5))", "promises `equal_sizes`, but drew 5 samples"),
        ("(np.ones((6, 2)), np.ones(6))", "must return a dict of `x` and `y`"),
    ],
)
def test_a_factory_is_held_to_its_words(here, task, message):
    code = f"""
    @extend("factory", gives=["features", "binary", "equal_sizes"])
    def mine(job):
        return lambda replicate, task: {task}

    @extend("source")
    def nothing(job):
        return [{{}}, {{}}]
    """
    write_plugin(here, code, factory={"kind": "mine", "samples": 6}, source={"kind": "nothing"})
    with pytest.raises(InputError, match=message):
        run(last_jobs())


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", r"^mine\.py, line 6: ZeroDivisionError"),
        ("yield np.ones(2) + np.ones(3)", r"^mine\.py, line 6: ValueError: operands"),
        ("raise SystemExit('enough')", r"^mine\.py, line 6: SystemExit: enough"),
        ("import aid; aid.fail()", r"^aid\.py, line 2: KeyError.*reached from mine\.py, line 6"),
        ("return None", "source mine must return one dict of arrays for each replicate"),
        ("return [{'a': 'text'}] * 2", "source mine returned 'a'"),
    ],
)
def test_a_plugin_s_fault_is_shown_where_it_lies(here, body, message):
    write(here, "aid.py", "def fail():\n    {}['key']")
    write_plugin(here, f'@extend("source")\ndef mine(job):\n    {body}', source={"kind": "mine"})
    with pytest.raises(InputError, match=message):
        run(last_jobs())


def test_a_setting_that_yaml_cannot_give_is_refused(here):
    write_plugin(here, '@extend("source")\ndef mine(job, *, w: np.ndarray):\n    pass')
    with pytest.raises(InputError, match=r"mine\.py, line 4: A setting of mine has a type"):
        last_jobs()


READING_TASKS = """
@extend("source")
def learn(job):
    return [dict(x=job.tasks().replicate(r).x.sum()) for r in range(job.replicates)]

@extend("bounds")
def reads(job, *, role: str):
    for r in range(job.replicates):
        value, truth = job.tasks(role).replicate(r).x.sum(), job.model.arrays[r]["x"]
        yield dict(bound="sum", quantity="x", replicate=r, value=value, truth=float(truth))
"""


def reading_tasks(folder, role, **sections):
    write_plugin(folder, READING_TASKS, bounds={"kinds": ["reads"], "role": role}, **sections)
    return load(run(last_jobs()))


def test_a_user_s_bound_reads_the_tasks_that_the_source_learned_from(here):
    rows = reading_tasks(here, "source", source={"kind": "learn"})
    assert list(rows["value"]) == list(rows["truth"]) and rows["value"].nunique() == 2


@pytest.mark.parametrize(
    ("role", "message"),
    [
        ("source", "no source tasks, because no kind in its cell learns from them"),
        ("truth", "no truth tasks, since each target draws its own.*job.cell.measurements"),
        ("sorce", "Did you mean 'source'"),
    ],
)
def test_a_bound_is_told_why_it_has_no_such_tasks(here, role, message):
    with pytest.raises(InputError, match=message):
        reading_tasks(here, role)
