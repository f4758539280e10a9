"""The setting that a family's spec describes."""

import numpy as np

from transferbounds.pipeline.kinds.finite_families.families import catalogue
from transferbounds.pipeline.kinds.finite_families.families.disks import Disks
from transferbounds.pipeline.kinds.finite_families.families.finite import Family
from transferbounds.pipeline.kinds.finite_families.families.finite_tasks import (
    FiniteTasks,
    input_distributions,
)
from transferbounds.pipeline.kinds.finite_families.families.setting import Setting
from transferbounds.pipeline.kinds.finite_families.families.sines import Sines
from transferbounds.pipeline.kinds.finite_families.families.table import read_family
from transferbounds.pipeline.kinds.finite_families.specs import factories as specs


def build_setting(spec: specs.AnyFamily, rng: np.random.Generator, noise: float = 0.0) -> Setting:
    if isinstance(spec, specs.DiskFamily):
        return Disks(spec.planes, spec.plane_mass, spec.radii, spec.hole)
    if isinstance(spec, specs.SineFamily):
        return Sines(spec.points, spec.partner, spec.origin_mass)
    family = _finite(spec)
    distributions = input_distributions(
        family.points, spec.distributions, spec.concentration, spec.first_mass, rng
    )
    subject = None if spec.subject is None else family.index(spec.subject)
    return FiniteTasks(family, distributions, noise, subject)


def _finite(spec: specs.FiniteFamily) -> Family:
    match spec:
        case specs.Boolean():
            return catalogue.boolean(spec.variables)
        case specs.Cube():
            return catalogue.cube(spec.shared, spec.free)
        case specs.ConstantFamily():
            return catalogue.constants(spec.points, spec.lone)
        case specs.Juntas():
            return catalogue.juntas(spec.variables, spec.relevant)
        case specs.Strips():
            return catalogue.strips(spec.count)
    assert isinstance(spec, specs.TabulatedFamily)
    return read_family(spec.path)
