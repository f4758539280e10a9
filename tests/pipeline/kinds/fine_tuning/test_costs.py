"""A cluster's requests follow the network that a job trains."""

import pytest

from transferbounds.numerics.architecture import Network
from transferbounds.numerics.layout import layout_of
from transferbounds.pipeline.kinds.fine_tuning.layer_costs import layer_costs
from transferbounds.pipeline.planner.jobs import ancestry
from transferbounds.pipeline.planner.plan import plan_study
from transferbounds.pipeline.planner.settings import RunSettings


@pytest.mark.parametrize("channels", [(), (3,), (3, 5)])
def test_layer_costs_count_the_weights_of_the_real_layout(channels):
    network = Network(channels=channels, hidden=(7,))
    layers = layout_of(network, {"inputs": 64, "image": (8, 8)}).layers
    weights = [layer.fan_in * layer.units for layer in layers]
    assert [each.update for each in layer_costs(network, 64)] == pytest.approx(
        [1e-8 * w for w in weights]
    )


def seconds(network):
    study = {
        "question": "How long?",
        "factory": {"kind": "class_pairs", "dataset": "mnist"},
        "source": {"kind": "joint_erm", "network": network},
        "target": {"kinds": ["frozen", "partial", "full"]},
        "figure": {"kind": "curves", "x": "labels"},
    }
    jobs = ancestry([plan_study("costs", study, RunSettings())])
    return {job.specs[0].kind: job.cost.seconds for job in jobs}


def test_a_target_asks_for_more_the_more_of_the_sources_network_it_moves():
    dense, deep = seconds({"hidden": [8, 8]}), seconds({"channels": [16, 32], "hidden": []})
    assert deep["frozen"] < deep["partial"] < deep["full"]
    assert deep["full"] > 3 * dense["full"]
