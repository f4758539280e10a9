"""Scoring N-way K-shot episodes against easyfsl, on the same features and episodes."""

from collections.abc import Iterator

import numpy as np
import torch
from easyfsl.datasets import FeaturesDataset
from easyfsl.methods import PrototypicalNetworks
from easyfsl.samplers import TaskSampler
from easyfsl.utils import evaluate
from torch.utils.data import DataLoader

from benchmarks.timing import Row, at_least, side_by_side
from transferbounds.evaluation.classes.scoring import episode_errors
from transferbounds.learners.episodic.nearest_mean import NearestMean
from transferbounds.learners.protocols import Support
from transferbounds.tasks.episodes import EpisodeSize, draw_episodes

EPISODES, WAYS, QUERIES = 1000, 5, 15
# The held-out third of CLINC150, at MiniLM's width. The values do not change the time.
CLASSES, PER_CLASS, WIDTH = 50, 150, 384


class GivenEpisodes(TaskSampler):
    """Our episodes, class by class, in place of those that it would draw."""

    def __init__(self, rows: np.ndarray, shots: int) -> None:
        self.n_way, self.n_shot, self.n_query, self.n_tasks = WAYS, shots, QUERIES, len(rows)
        self.episodes = (
            rows.reshape(len(rows), -1, WAYS).swapaxes(1, 2).reshape(rows.shape).tolist()
        )

    def __iter__(self) -> Iterator[list[int]]:
        return iter(self.episodes)


@torch.no_grad()
def _bare_predictions(x: np.ndarray, support: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """easyfsl's classifier in a loop of ours, without its loader."""
    model, y, found = PrototypicalNetworks(), torch.arange(support.shape[1]) % WAYS, []
    for shown, asked in zip(support, queries, strict=True):
        model.process_support_set(torch.from_numpy(x[shown]), y)
        found.append(model(torch.from_numpy(x[asked])).argmax(1))
    return torch.stack(found).numpy()


def _compare(shots: int) -> Row:
    rng = np.random.default_rng(0)
    y = np.arange(CLASSES).repeat(PER_CLASS)
    x = 0.5 * rng.standard_normal((CLASSES, WIDTH))[y] + rng.standard_normal((len(y), WIDTH)) * 1.3
    x = x.astype(np.float32)
    rows = draw_episodes(y, WAYS, shots + QUERIES, EPISODES, rng)
    support, queries = np.split(rows, [shots * WAYS], axis=1)
    size = EpisodeSize(WAYS, shots, WAYS * QUERIES)
    sampler = GivenEpisodes(rows, shots)
    loader = DataLoader(
        FeaturesDataset(y.tolist(), torch.from_numpy(x), [*map(str, range(CLASSES))]),
        batch_sampler=sampler,
        collate_fn=sampler.episodic_collate_fn,
    )
    found = {}
    peer, bare, ours = side_by_side(
        lambda: found.update(peer=1 - evaluate(PrototypicalNetworks(), loader, "cpu", False)),
        lambda: found.update(bare=_bare_predictions(x, support, queries)),
        lambda: found.update(ours=episode_errors(NearestMean(), x, rows, size).mean()),
    )
    labels = np.tile(np.arange(shots * WAYS) % WAYS, (EPISODES, 1))
    predictions = NearestMean().adapt(Support(x[support], labels), x[queries]).argmax(2)
    differing = int((predictions != found["bare"]).sum())
    return at_least(
        f"Nearest mean on {EPISODES:,} episodes, {WAYS}-way {shots}-shot",
        peer / ours,
        20,
        f"{ours:.3f} s against {peer:.2f} s for easyfsl's evaluate, and {bare:.2f} s for its "
        f"classifier without its loader; error {found['ours']:.5f} against {found['peer']:.5f}; "
        f"{differing} of {predictions.size:,} predictions differ",
        not differing and bool(np.isclose(found["ours"], found["peer"])),
    )


def measure() -> Iterator[Row]:
    yield _compare(1)
    yield _compare(5)
