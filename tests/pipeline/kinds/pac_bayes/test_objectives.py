"""Each training objective is the formula of `theory/`."""

import numpy as np
import pytest
import torch

from transferbounds.pac_bayes.objectives import pac_bayes_kl
from transferbounds.pipeline.kinds.pac_bayes.objectives import TransferObjective
from transferbounds.theory import concentration, pac_bayes


def formula(theorem, variant, errors, head_kl, kl, sizes):
    common = {key: sizes[key] for key in ("tasks", "samples", "delta")}
    common["shared_norm_sq"] = 2 * kl
    if variant == "printed":
        common["epsilon"] = sizes["epsilon"]
    if theorem == 12:
        common |= {"empirical": errors.mean(), "head_weights": sizes["head_weights"]}
        if variant == "printed":
            common["shared_weights"] = sizes["shared_weights"]
    else:
        common |= {"task_empirical": errors, "head_norms_sq": 2 * head_kl}
        if variant == "sound":
            common["gamma"] = sizes["gamma"]
    return getattr(pac_bayes, f"thm{theorem}_{variant}")(**common).value


@pytest.mark.parametrize("variant", ["printed", "sound"])
@pytest.mark.parametrize("theorem", [12, 13])
def test_objective_equals_the_theorem(theorem, variant):
    rng = np.random.default_rng(0)
    for _ in range(25):
        sizes = {
            "tasks": int(10 ** rng.uniform(0.5, 6)),
            "samples": int(10 ** rng.uniform(0.5, 5)),
            "shared_weights": int(rng.integers(1, 500)),
            "head_weights": int(rng.integers(1, 20)),
            "delta": 10 ** rng.uniform(-6, -0.5),
            "epsilon": rng.uniform(0.01, 0.5),
            "gamma": 10 ** rng.uniform(1, 3),
        }
        errors, head_kl, kl = rng.beta(1, 4, 7), rng.exponential(10, 7), rng.exponential(100)
        objective = TransferObjective(theorem, variant, **sizes)
        value = objective(*(torch.tensor(np.asarray(a)) for a in (errors, head_kl, kl)))
        expected = formula(theorem, variant, errors, head_kl, kl, sizes)
        assert value.item() == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("empirical", [0.0, 1e-4, 0.02, 0.5, 0.97, 1.0])
@pytest.mark.parametrize("count", [2, 50, 2000, 10**8])
def test_kl_objective_equals_the_bisection_and_has_finite_gradients(empirical, count):
    for kl in (0.0, 30.0, 1e4):
        inputs = torch.tensor([empirical, kl], dtype=torch.float64, requires_grad=True)
        value = pac_bayes_kl(*inputs, count, 0.05)
        expected = concentration.pac_bayes_kl(empirical, kl, count, 0.05).value
        assert value.item() == pytest.approx(expected, abs=1e-9)
        assert torch.autograd.grad(value, inputs)[0].isfinite().all()


def test_kl_objective_has_the_gradient_of_the_inverse():
    empirical = torch.tensor([0.01, 0.2, 0.6], dtype=torch.float64, requires_grad=True)
    kl = torch.tensor([5.0, 80.0, 1.0], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda p, k: pac_bayes_kl(p, k, 500, 0.05), (empirical, kl))
