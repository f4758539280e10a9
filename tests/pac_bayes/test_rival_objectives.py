"""A posterior is trained on the very bound that is reported for it."""

import pytest
import torch

from transferbounds.pac_bayes.rival_objectives import RIVAL_OBJECTIVES
from transferbounds.theory.rivals import RIVALS

HEAD_KL = [0.5, 4.0] * 150
SIZES = {"tasks": 300, "delta": 0.04}


@pytest.mark.parametrize("name", RIVALS)
@pytest.mark.parametrize(("error", "kl"), [(0.02, 5.0), (0.3, 120.0)])
def test_each_objective_has_the_value_and_the_slopes_of_its_formula(name, error, kl):
    def formula(error=error, kl=kl, more=0.0):
        head_kl = [each + more for each in HEAD_KL]
        return RIVALS[name](task_empirical=[error], head_kl=head_kl, kl=kl, samples=60, **SIZES)

    inputs = {"empirical": error, "kl": kl, "head_kl": HEAD_KL}
    tensors = {k: torch.tensor(v, dtype=torch.float64).requires_grad_() for k, v in inputs.items()}
    found = RIVAL_OBJECTIVES[name](**tensors, rows=60, **SIZES)
    assert found.item() == pytest.approx(formula().value, rel=1e-9)
    slopes = [each.sum().item() for each in torch.autograd.grad(found, list(tensors.values()))]
    moved = formula(error=error + 1e-7), formula(kl=kl + 1e-7), formula(more=1e-7)
    expected = [(each.value - formula().value) / 1e-7 for each in moved]
    assert slopes == pytest.approx(expected, rel=1e-3)
