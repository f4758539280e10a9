"""Transfer-learning theory, measured. The names in `__all__` are public; the rest is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from transferbounds.core.errors import InputError

if TYPE_CHECKING:
    from transferbounds.certification.episodic.run import fewshot
    from transferbounds.certification.run import certify, predict
    from transferbounds.certification.sizing.api import plan
    from transferbounds.core.artifacts.files import load
    from transferbounds.core.paths import SNAKEFILE
    from transferbounds.learners.protocols import Fitted, Learner
    from transferbounds.pipeline.planner.plugins import extend
    from transferbounds.theory.catalogue import bound

__version__ = "0.1.0"
__all__ = [
    "SNAKEFILE",
    "Fitted",
    "InputError",
    "Learner",
    "bound",
    "certify",
    "extend",
    "fewshot",
    "load",
    "plan",
    "predict",
]

# Imported on first use, since every job and every dry run imports this package.
_HOMES = {
    "SNAKEFILE": "core.paths",
    "Fitted": "learners.protocols",
    "Learner": "learners.protocols",
    "bound": "theory.catalogue",
    "certify": "certification.run",
    "extend": "pipeline.planner.plugins",
    "fewshot": "certification.episodic.run",
    "load": "core.artifacts.files",
    "plan": "certification.sizing.api",
    "predict": "certification.run",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
