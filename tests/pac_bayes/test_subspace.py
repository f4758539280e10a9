"""The directions of a subspace, against their formula and against autograd."""

import numpy as np
import pytest
import torch

from transferbounds.pac_bayes.subspace import Subspace


def weights():
    return [torch.arange(1.0, 13).reshape(3, 4).requires_grad_(), torch.full((7,), -0.5)]


def flat(parts):
    return torch.cat([each.detach().flatten() for each in parts]).numpy()


@pytest.mark.parametrize("place", [0, 5, 15])
def test_a_direction_is_a_cosine_with_random_signs_and_its_slope_is_the_losses(place):
    parts = weights()
    subspace, centre = Subspace(parts, seed=3), flat(parts)
    assert subspace.dimension == 16
    subspace.move_to({place: 0.25})
    direction = (flat(parts) - centre) / 0.25
    sizes = np.repeat([np.sqrt(np.mean(np.arange(1, 13) ** 2)), 0.5], [12, 7])
    wave = np.sqrt(2) * sizes * np.cos(2 * np.pi * np.arange(19) * place / 32)
    assert np.abs(direction) == pytest.approx(np.abs(wave), abs=1e-4)
    assert set(np.sign(direction * wave)) >= {-1, 1}
    subspace.move_to({})
    assert (flat(parts) == centre).all()
    # The second tensor has no gradient.
    parts[0].square().sum().backward()
    slope = 2 * centre[:12] @ direction[:12]
    assert float(subspace.take_slopes()[place]) == pytest.approx(slope, rel=1e-4)
    assert parts[0].grad is None


def test_the_seed_alone_decides_the_directions():
    def moved(seed):
        parts = weights()
        Subspace(parts, seed).move_to({2: 1.0, 7: -0.5})
        return flat(parts)

    assert (moved(0) == moved(0)).all() and (moved(0) != moved(1)).any()
