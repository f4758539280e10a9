"""What capabilities promise, and how the author of a plugin learns it."""

from plugins import last_jobs, run, write_plugin

from transferbounds.cli.main import main
from transferbounds.pipeline.planner.capabilities import CAPABILITIES
from transferbounds.pipeline.planner.describe import own_kinds
from transferbounds.pipeline.planner.plan import make_plan

POSTERIOR = """
@extend("source", gives=["posterior"])
def mine(job):
    return dict(arrays=[{arrays}] * job.replicates, meta={meta})

@extend("bounds", needs=["posterior"])
def own_bound(job): ...
"""
ARRAYS = {"kl": 1.0, "head_kl": [0.5] * 4, "task_errors": [0.1] * 4}
META = {"tasks": 4, "samples": 6, "draws": 0, "gamma": 10.0, "binary": True, "linear_head": True}
META |= {"unit_weights": [[4, 0], [2, 2]], "shared_weights": 4, "head_weights": 2}
META |= {"activation": "sign"}


def warnings_for(folder, arrays, meta, bound="pac_bayes_transfer"):
    code = POSTERIOR.format(arrays=arrays, meta=meta)
    write_plugin(folder, code, source={"kind": "mine"}, bounds={"kinds": [bound]})
    return make_plan({}).warnings


def test_every_capability_of_a_built_in_kind_is_described():
    for kind in own_kinds():
        assert {*kind.needs, *kind.gives} <= CAPABILITIES.keys(), kind.kind
        assert {CAPABILITIES[name].stage for name in kind.gives} <= {kind.stage}, kind.kind


def test_all_that_a_posterior_lacks_is_named_before_it_trains(here):
    (warning,) = warnings_for(here, {"kl": 1.0}, {"tasks": 4})
    assert "the arrays head_kl, task_errors; nor in `meta` samples, draws, gamma" in warning
    assert not (here / "results").exists()


def test_what_the_promise_lists_is_enough_for_the_bound(here):
    promised = CAPABILITIES["posterior"]
    assert (ARRAYS.keys(), META.keys()) == (promised.arrays.keys(), promised.meta.keys())
    assert warnings_for(here, ARRAYS, META) == []
    assert run(last_jobs()).exists()


def test_a_user_s_own_bound_may_need_less(here):
    assert warnings_for(here, {"kl": 1.0}, {}, "own_bound") == []


def test_the_command_shows_a_promise(here, capsys):
    assert main(["kinds", "posterior"]) == main(["kinds", "worst gap"]) == 0
    shown = capsys.readouterr().out
    assert all(name in shown for name in (*ARRAYS, *META, "uniform_gap reads", "log_growth"))
