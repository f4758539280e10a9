"""pyproject.toml is the one list of dependencies, and the other lists follow it."""

import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tools.dependencies import ROOT, environment, lowest, ranges

LOCK = (ROOT / "constraints.txt").read_text()


def test_the_lock_pins_every_dependency_within_its_range_and_names_no_registry():
    pins = [Requirement(line) for line in LOCK.splitlines() if not line.startswith("#")]
    versions = {canonicalize_name(pin.name): str(pin.specifier).removeprefix("==") for pin in pins}
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]
    declared = [name + span for name, span in ranges().items()]
    for wanted in map(Requirement, [*declared, *(each for g in groups.values() for each in g)]):
        assert versions[canonicalize_name(wanted.name)] in wanted.specifier, "run `make lock`"
    assert "://" not in LOCK and "--" not in LOCK


def test_the_conda_environment_is_current():
    assert (ROOT / "environment.yml").read_text() == environment(), "run `make lock`"


def test_the_lowest_versions_are_the_lower_ends_of_the_ranges():
    assert "snakemake==9.27\n" in lowest() and "slurm" not in lowest()
