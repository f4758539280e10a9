"""`fewshot` on unseen classes, as means over splits: `python -m benchmarks.fewshot_errors FOLDER`.

FOLDER holds clinc150.json, cifar100.zip and omniglot28.npz.
"""

from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from transferbounds import fewshot

ENCODERS = {
    "clinc150.json": ["sentence-transformers/all-MiniLM-L6-v2"],
    "cifar100.zip": ["facebook/dinov2-small", "timm/resnet18.a1_in1k"],
    "omniglot28.npz": ["none"],
}


def errors(path: Path, seeds: range) -> pd.DataFrame:
    rows = []
    # One folder, so that the examples are embedded once.
    with TemporaryDirectory() as out:
        for seed in seeds:
            for shots in (1, 5):
                encoder = ENCODERS[path.name]
                run = fewshot(
                    path, shots=shots, encoder=encoder, seed=seed, out=out, progress=False
                )
                bounds = {"upper": run.upper, "new_classes_upper": run.new_classes_upper}
                row = {"chosen": run.estimate, **bounds, **run.baselines, **run.encoders}
                print(path.name, seed, shots, run.encoder, run.learner, row, flush=True)
                rows.append({"shots": shots, **row})
    return 100 * pd.DataFrame(rows).groupby("shots").agg(["mean", "sem"]).T


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=ENCODERS, default=list(ENCODERS))
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=100)
    args = parser.parse_args()
    for name in args.only:
        seeds = range(args.first_seed, args.first_seed + args.splits)
        print(errors(args.folder / name, seeds).round(2).to_string())


if __name__ == "__main__":
    main()
