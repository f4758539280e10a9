"""The inner loops against plain descent, the augmentation, and odd pools."""

import copy

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

from transferbounds import InputError
from transferbounds.learners.episodic.anil import Anil
from transferbounds.learners.episodic.maml import Maml
from transferbounds.learners.episodic.metric_choice import fit_metric
from transferbounds.learners.episodic.network_learner import SHARPNESS
from transferbounds.learners.episodic.protonet import ProtoNet
from transferbounds.learners.episodic.settings import WholeInnerLoop
from transferbounds.learners.episodic.training import resampled, symmetries
from transferbounds.learners.protocols import Support
from transferbounds.tasks.episodes import Classes

X = np.random.default_rng(0).normal(size=(24, 5)).astype(np.float32)
POOL = Classes(X, np.arange(24) % 6)


def fit(learner, **settings):
    settings = WholeInnerLoop(**{"steps": 2, "hidden": 6, "body_rate": 0.05} | settings)
    return learner.fit(POOL, settings, np.random.default_rng(0))


@pytest.mark.parametrize(("learner", "body_rate"), [(Anil, 0), (Maml, 0.05)])
def test_the_inner_loop_is_gradient_descent_on_the_balanced_loss(learner, body_rate):
    model, x, y = fit(learner), torch.tensor(X), torch.tensor([0, 0, 0, 1, 2, 2])
    body = copy.deepcopy(model.backbone)
    means = torch.stack([body(x[:6])[y == each].mean(0) for each in range(3)]).detach()
    head = torch.nn.Linear(5, 3)
    head.load_state_dict({"weight": 2 * SHARPNESS * means, "bias": -SHARPNESS * (means**2).sum(1)})
    groups = [{"params": body.parameters(), "lr": body_rate}, {"params": head.parameters()}]
    # The head descends the sum over the three classes, and the body their mean.
    optimiser, before = torch.optim.SGD(groups, lr=3), head(body(x[6:])).detach()
    for _ in range(2):
        optimiser.zero_grad()
        cross_entropy(head(body(x[:6])), y, weight=1 / y.bincount()).backward()
        optimiser.step()
    z = np.stack([model.embed(X)] * 2)
    found = model.adapt(Support(z[:, :6], y.repeat(2, 1).numpy()), z[:, 6:])[1]
    assert found == pytest.approx(head(body(x[6:])).detach().numpy(), abs=1e-4)
    assert np.abs(found - before.numpy()).max() > 0.01


@pytest.mark.parametrize("first_order", [False, True])
def test_maml_has_the_exact_gradient_unless_it_is_first_order(first_order):
    model, episode = fit(Maml, first_order=first_order).double(), torch.tensor(X).double()
    episode, bias = episode.view(4, 6, 5), model.backbone.body.change[-1].bias
    (slope,) = torch.autograd.grad(model.episode_loss(episode, 2), bias)
    losses = []
    for change in (1e-6, -2e-6):
        bias.data[0] += change
        losses.append(model.episode_loss(episode, 2).item())
    is_exact = slope[0].item() == pytest.approx((losses[0] - losses[1]) / 2e-6, rel=1e-4)
    assert is_exact != first_order


@pytest.mark.parametrize("shape", [(2, 4, 4), (1, 3, 5)])
def test_turned_classes_are_the_mirror_images_and_turns_that_keep_the_shape(shape):
    image, count = np.arange(np.prod(shape), dtype=np.float32).reshape(shape), symmetries(shape)
    images = torch.tensor(np.stack([image] * count))
    found = resampled(images, np.arange(count), 0, np.random.default_rng(0)).round().int().numpy()
    turned = (np.rot90(each, k, (1, 2)) for each in (image, image[..., ::-1]) for k in range(4))
    wanted = {tuple(each.ravel()) for each in turned if each.shape == shape}
    assert {tuple(each.ravel()) for each in found} == wanted and (found[0] == image).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"shots": 4}, "has 4 examples, and training for 4 shots needs 5"),
        ({"channels": 4}, "need pixels"),
        ({"turned_classes": True}, "need pixels"),
        ({"learning_rate": 1e30, "steps": 5}, "diverged"),
    ],
)
def test_training_that_cannot_work_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        fit(ProtoNet, **settings)


@pytest.mark.parametrize(
    ("classes", "each", "width"), [(2, 9, 3), (4, 2, 1), (12, 3, 800), (200, 2, 4)]
)
def test_the_metric_copes_with_odd_pools(classes, each, width):
    rng, y = np.random.default_rng(0), np.repeat(np.arange(classes), each)
    x = 1000 + rng.permutation(classes)[y, None] * rng.random(width) + rng.random((len(y), 1)) / 1e3
    x = np.c_[x, np.zeros(len(y))].astype(np.float32)
    metric = fit_metric(Classes(x, y), 5, 3, rng)
    z = metric.embed(x)[None]
    assert (metric.adapt(Support(z[:, ::each], y[None, ::each]), z).argmax(2) == y).all()
    constant = fit_metric(Classes(np.ones_like(x[:, :2]), y), 5, 1, rng)
    assert np.isfinite(constant.embed(x[:, :2])).all()
