"""Prints requirements for `make test-lowest`: each range of pyproject.toml at its lower end.

The tools of the tests keep their pins. The Slurm plugin is left out, since it asks for a newer
numpy than the package does; its lower end is the pinned version.
"""

import re
import tomllib
from pathlib import Path

TOOLS = ("editables", "hatchling", "hypothesis", "mpmath", "pytest", "pytest-xdist", "statsmodels")
TOOLS += ("snakemake-storage-plugin-fs",)

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
extras = [names for extra, names in project["optional-dependencies"].items() if extra != "slurm"]
for declared in (name for names in (project["dependencies"], *extras) for name in names):
    floor = re.match(r"([\w-]+)>=([\d.]+)", declared)
    if floor is None:
        raise SystemExit(f"pyproject.toml: give {declared} a lowest version, as in name>=1.2")
    print(f"{floor[1]}=={floor[2]}")
for pin in Path("requirements.txt").read_text().splitlines():
    if pin.partition("==")[0] in TOOLS:
        print(pin)
