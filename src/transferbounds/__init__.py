"""Transfer-learning theory, measured. The names in `__all__` are public; the rest is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from transferbounds.core.errors import InputError

if TYPE_CHECKING:
    from transferbounds.api.certify import certify
    from transferbounds.api.certify_network import certify_network
    from transferbounds.api.certify_scores import certify_scores
    from transferbounds.api.fewshot import fewshot
    from transferbounds.api.plan import plan
    from transferbounds.api.predict import predict
    from transferbounds.core.artifacts.files import load
    from transferbounds.core.paths import SNAKEFILE
    from transferbounds.learners.protocols import Fitted, Learner, Support
    from transferbounds.pipeline.planner.plugins import extend
    from transferbounds.results.fewshot.certificate import FewshotCertificate
    from transferbounds.results.network.certificate import NetworkCertificate
    from transferbounds.results.scores.certificate import ScoresCertificate
    from transferbounds.results.tables.certificate import Certificate
    from transferbounds.results.tables.plan import Plan
    from transferbounds.tasks.rows import Tasks
    from transferbounds.theory.catalogue import bound

__version__ = "0.2.0"
__all__ = [
    "SNAKEFILE",
    "Certificate",
    "FewshotCertificate",
    "Fitted",
    "InputError",
    "Learner",
    "NetworkCertificate",
    "Plan",
    "ScoresCertificate",
    "Support",
    "Tasks",
    "bound",
    "certify",
    "certify_network",
    "certify_scores",
    "extend",
    "fewshot",
    "load",
    "plan",
    "predict",
]

# Each name's module is imported on first use, since every job and dry run imports this package.
_HOMES = {
    "SNAKEFILE": "core.paths",
    "Certificate": "results.tables.certificate",
    "FewshotCertificate": "results.fewshot.certificate",
    "Fitted": "learners.protocols",
    "Learner": "learners.protocols",
    "NetworkCertificate": "results.network.certificate",
    "Plan": "results.tables.plan",
    "ScoresCertificate": "results.scores.certificate",
    "Support": "learners.protocols",
    "Tasks": "tasks.rows",
    "bound": "theory.catalogue",
    "certify": "api.certify",
    "certify_network": "api.certify_network",
    "certify_scores": "api.certify_scores",
    "extend": "pipeline.planner.plugins",
    "fewshot": "api.fewshot",
    "load": "core.artifacts.files",
    "plan": "api.plan",
    "predict": "api.predict",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
