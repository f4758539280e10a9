"""No step of training returns to the host.

Tensors on torch's `meta` device hold no values, so reading one fails, as does mixing one with a
CPU tensor. That checks both without a GPU.
"""

import numpy as np
import pytest
import torch
from torch.optim.adamw import adamw

from transferbounds.numerics import adam
from transferbounds.numerics.architecture import Network
from transferbounds.numerics.batched import split, tensor
from transferbounds.numerics.layout import initial_weights, layout_of
from transferbounds.pipeline.kinds.fine_tuning import descent, joint
from transferbounds.pipeline.kinds.fine_tuning.specs import JointSchedule

NETWORKS = [
    Network(hidden=(3,), channels=(2,)),
    Network(hidden=(3, 2), activation="sign", shared_layers=1, shared_edges=[(1, 0, 0)]),
]


@pytest.fixture(params=["meta", "cuda"])
def device(request, monkeypatch):
    if request.param == "meta":
        # The fused optimiser has no meta kernel, and the plain one counts its steps on the host.
        def plain(*tensors, fused, **settings):
            adamw(*tensors[:-1], [torch.ones(()) for _ in tensors[-1]], **settings)

        monkeypatch.setattr(adam, "adamw", plain)
    elif not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return request.param


@pytest.fixture
def without_waiting(device):
    def run(step):
        if device == "cuda":
            torch.cuda.set_sync_debug_mode("error")
        try:
            return step()
        finally:
            if device == "cuda":
                torch.cuda.set_sync_debug_mode("default")

    return run


@pytest.mark.parametrize("pool_rows", [None, 5, 500])
@pytest.mark.parametrize("network", NETWORKS)
def test_a_joint_step_stays_on_the_device(device, without_waiting, network, pool_rows):
    layout = layout_of(network, {"inputs": 16, "image": (4, 4)})
    starts = [initial_weights(layout, np.random.default_rng(0))] * 2
    pool = pool_rows and np.ones((pool_rows, 16))
    trainer = joint.JointTrainer(
        layout, starts, [3], JointSchedule(steps=4), pool, device, np.ones(99)
    )
    stored = torch.ones(6, 8, dtype=torch.long) if pool_rows else torch.ones(6, 8, 16)
    block = joint.Block(stored.to(device), torch.ones(6, 8, device=device))
    without_waiting(lambda: [trainer.step(block) for _ in range(4)])
    assert (trainer.done, trainer.losses.device.type) == (4, device)


@pytest.mark.parametrize("network", NETWORKS)
def test_fine_tuning_stays_on_the_device(device, without_waiting, network):
    layout = layout_of(network, {"inputs": 16, "image": (4, 4)})
    start = [
        split(tensor(w[None], device)) for w in initial_weights(layout, np.random.default_rng(0))
    ]
    held = [split(torch.tensor(layer.shared[None], device=device)) for layer in layout.layers]
    x, y = torch.ones(3, 8, 16, device=device), torch.ones(3, 8, device=device)
    steps = descent.descend(
        x,
        y,
        layout.layers,
        start,
        activation=layout.activation,
        rates=[0.1] * 3,
        frozen=held,
        stops=[3],
        batch=4,
    )
    assert without_waiting(lambda: next(steps))[0][0].device.type == device
