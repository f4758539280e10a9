"""Derives the other lists of dependencies from pyproject.toml. It needs the standard library only.

`python -m tools.dependencies environment` prints environment.yml, for conda.
`python -m tools.dependencies lowest` prints constraints that hold each range to its lower end.
"""

import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FROM_CONDA = {
    "lightgbm": "lightgbm",
    "matplotlib": "matplotlib-base",
    "numpy": "numpy",
    "pandas": "pandas",
    "pillow": "pillow",
    "psutil": "psutil",
    "pyarrow": "pyarrow",
    "scikit-learn": "scikit-learn",
    "scipy": "scipy",
    "timm": "timm",
    "torch": "pytorch-cpu",
}
"""The packages with compiled code, by their names on conda-forge. Pip installs the others."""
ENVIRONMENT = """\
# Made from pyproject.toml by `make lock`.
# micromamba create -f environment.yml && micromamba activate transferbounds
# For a GPU, replace pytorch-cpu with pytorch-gpu.
name: transferbounds
# Without `nodefaults`, which conda 26.7 takes for a channel and fails to find on a mirror.
channels: [conda-forge]
dependencies:
  - python=3.11
{conda}
  - pip
  - pip:
{pip}
"""


def ranges(without_extra: str = "") -> dict[str, str]:
    """The range of versions of each package that the product or one of its extras needs."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = list(project["dependencies"])
    for extra, requirements in project["optional-dependencies"].items():
        if extra != without_extra:
            declared += requirements
    found = {}
    for requirement in declared:
        match = re.fullmatch(r"([\w.-]+)(>=.*)", requirement)
        if match is None:
            raise SystemExit(f"pyproject.toml: give {requirement} a lowest version, as in a>=1.2")
        found[match[1]] = match[2]
    return dict(sorted(found.items()))


def environment() -> str:
    conda, pip = [], []
    for name, versions in ranges().items():
        if name in FROM_CONDA:
            conda.append(f"  - {FROM_CONDA[name]}{versions}")
        else:
            pip.append(f"      - {name}{versions}")
    return ENVIRONMENT.format(conda="\n".join(conda), pip="\n".join(pip))


def lowest() -> str:
    """The Slurm plugin is left out, since it asks for a newer numpy than the product does."""
    floors = {name: versions[2:].partition(",")[0] for name, versions in ranges("slurm").items()}
    return "".join(f"{name}=={floor}\n" for name, floor in floors.items())


if __name__ == "__main__":
    print({"environment": environment, "lowest": lowest}[sys.argv[1]](), end="")
