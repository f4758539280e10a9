"""The numbers and pictures that the manual takes from a run's folder.

`STUDY.NAME` is one of a study's `numbers`. `FOLDER.FIELD` is an error rate in the
`certificate.json` of `quoted/FOLDER`, where `make quotes` runs the manual's commands.
"""

import csv
import json
import math
from pathlib import Path

from PIL import Image

PICTURES = {
    "docs/label_efficiency.png": "figures/label_efficiency.png",
    "docs/tutorial-study.png": "quoted/tutorial-study/results/figures/mine.png",
}
_WIDTH = 1000


def numbers(run: Path) -> dict[str, str]:
    """Each number of the run, by its name, as the manual writes it."""
    found = {}
    for path in run.glob("numbers.csv"):
        for row in csv.DictReader(path.read_text("utf-8-sig").splitlines()):
            found[f"{row['study']}.{row['name']}"] = row["text"]
    for path in run.glob("quoted/*/certificate.json"):
        for name, value in json.loads(path.read_text("utf-8")).items():
            if isinstance(value, float):
                # A bound is rounded away from what it promises.
                shown = math.ceil(round(1000 * value, 6)) / 1000 if "upper" in name else value
                found[f"{path.parent.name}.{name}"] = f"{shown:.1%}"
    return found


def copy_pictures(run: Path, root: Path) -> None:
    """Those that the run has, made small enough to keep in the repository."""
    for name, origin in PICTURES.items():
        if (run / origin).is_file():
            picture = Image.open(run / origin).convert("RGB")
            picture.thumbnail((_WIDTH, _WIDTH))
            picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(
                root / name, optimize=True
            )
