"""`fewshot` on unseen classes, as means over splits: `python -m benchmarks.fewshot_errors FOLDER`.

FOLDER holds clinc150.json, cifar100.zip and omniglot28.npz.
"""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pandas as pd

from transferbounds import FewshotCertificate, fewshot
from transferbounds.core.examples import Examples
from transferbounds.data.examples import read_examples
from transferbounds.features.pretrained.embed import embed_examples
from transferbounds.learners.episodic.catalogue import restore
from transferbounds.learners.protocols import Support, embedded
from transferbounds.results.fewshot.model import FewshotModel
from transferbounds.tasks.class_split import rows_of, split_classes
from transferbounds.tasks.episodes import draw_episodes

ENCODERS = {
    "clinc150.json": ["sentence-transformers/all-MiniLM-L6-v2"],
    "cifar100.zip": ["facebook/dinov2-small", "timm/resnet18.a1_in1k"],
    "omniglot28.npz": ["none"],
}
COVERAGE, TASKS, QUERIES_OF_CLASS = 0.9, 300, 10


def set_quality(run: FewshotCertificate, path: Path, seed: int) -> dict[str, float]:
    """Of the prediction sets, on validation classes, which neither train nor calibrate a model."""
    saved = FewshotModel.load(run.out / "model.parquet")
    description, calibration = saved.description, saved.calibration
    assert calibration is not None
    examples = read_examples(
        Examples(dataset="clinc150" if path.suffix == ".json" else None, path=path)
    )
    classes = split_classes(np.arange(len(examples.names)), run.ways, seed)["validation"]
    rows, y = rows_of(examples.classes, classes)
    if description.encoder:
        features = embed_examples(examples, description.encoder.encoder()).features[rows]
    else:
        features = examples.numbers(rows, description.image)
    model = restore(run.learner, saved.arrays)
    x, rng, first = embedded(model, features), np.random.default_rng(seed), run.ways * run.shots
    measured = []
    for task in draw_episodes(y, run.ways, run.shots + QUERIES_OF_CLASS, TASKS, rng, run.shots):
        labels, truth = np.split(np.arange(len(task)) % run.ways, [first])
        support, queries = np.split(x[task], [first])
        strangers = x[rng.choice(np.flatnonzero(~np.isin(y, y[task])), len(queries))]
        (scores,) = model.adapt(Support(support[None], labels[None]), queries[None])
        in_set = calibration.near_classes(support, labels, queries, COVERAGE)
        belongs = in_set.any(axis=1)
        in_set[belongs, scores.argmax(axis=1)[belongs]] = True
        strangers_sets = calibration.near_classes(support, labels, strangers, COVERAGE)
        measured.append(
            {
                "covered": in_set[np.arange(len(truth)), truth].mean(),
                "empty_for_members": 1 - belongs.mean(),
                "empty_for_strangers": 1 - strangers_sets.any(axis=1).mean(),
            }
        )
    return dict(pd.DataFrame(measured).mean())


def measure(path: Path, encoders: list[str], shots: int, seed: int) -> dict[str, float | None]:
    run = fewshot(path, shots=shots, encoder=encoders, seed=seed, progress=False)
    print(path.name, seed, shots, run.encoder, run.learner, flush=True)
    # The first encoder is the default, so it was fixed before this run.
    frozen = fewshot(
        path, shots=shots, encoder=encoders[0], learners="frozen_mean", seed=seed, progress=False
    )
    return {
        "chosen": run.estimate,
        "upper": run.upper,
        "new_classes_upper": run.new_classes_upper,
        "added_class_upper": run.added_class_upper,
        "next_task": run.next_task["level"],
        "frozen_on_all_classes": frozen.estimate,
        "its_new_classes_upper": frozen.new_classes_upper,
        **run.baselines,
        **run.encoders,
        **set_quality(run, path, seed),
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=ENCODERS, default=list(ENCODERS))
    parser.add_argument("--encoders", nargs="+", help="in place of each data set's own")
    parser.add_argument("--shots", nargs="+", type=int, default=[1, 5])
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=100)
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.splits)
    for name in args.only:
        for shots in args.shots:
            encoders = args.encoders or ENCODERS[name]
            runs = pd.DataFrame(
                measure(args.folder / name, encoders, shots, seed) for seed in seeds
            )
            print(f"{name}, {shots}-shot, in percent:")
            print((100 * runs.agg(["mean", "min", "max"]).T).round(2).to_string())


if __name__ == "__main__":
    main()
