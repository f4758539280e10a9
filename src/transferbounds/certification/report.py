"""The offline report. It holds summaries only: no row or category, and task names on request."""

from base64 import b64encode
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from transferbounds import __version__
from transferbounds.certification import charts, fine_print, sentences, wording
from transferbounds.certification.findings import Findings
from transferbounds.core.words import counted
from transferbounds.evaluation.losses import QUANTITY
from transferbounds.learners.catalogue import LEARNERS

THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)


def template(name: str) -> Template:
    loader = PackageLoader("transferbounds", "certification")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined).get_template(name)


def render(found: Findings, y: np.ndarray, predicted: np.ndarray) -> str:
    """`y` and `predicted` are those of the certificate tasks' scored rows."""
    c = found.certificate
    has_curve = c.labels and found.curve(c.learner).count() > 1
    drawn = [charts.spread, *([charts.learning_curve] if has_curve else [])]
    rare = found.rare_class
    return template("certificate.html").render(
        c=c,
        loss_name=wording.LOSS_NAMES[c.loss],
        headline=[line.split(": ", 1) for line in sentences.headline(found)],
        single_tasks=list(sentences.single_tasks(found)),
        comparisons=list(sentences.comparisons(found)),
        worst=sentences.worst_tasks(found),
        scope=list(fine_print.scope(found)),
        ordered=found.intake.columns.order is not None,
        data=[*fine_print.reading(found), *fine_print.features(c, 60)],
        exclusions=list(fine_print.exclusions(c)),
        model=fine_print.model(found),
        charts={each.__name__: b64encode(charts.svg(each, found)).decode() for each in drawn},
        rare=rare and c.target["classes"][rare[0]],
        thresholds=list(_thresholds(y, predicted[:, 0], rare[0])) if rare else [],
        learners=list(_learners(found)),
        amount=partial(wording.amount, loss=c.loss),
        counted=counted,
        seed=found.intake.options.seed,
        version=__version__,
    )


def _thresholds(y: np.ndarray, second: np.ndarray, rare: int) -> Iterator[dict[str, Any]]:
    wanted, chances = y == 2 * rare - 1, second if rare else 1 - second
    for threshold in THRESHOLDS:
        flagged = chances >= threshold
        if flagged.any() and wanted.any():
            yield {
                "threshold": threshold,
                "flagged": int(flagged.sum()),
                "recall": flagged[wanted].mean(),
                "precision": wanted[flagged].mean(),
            }


def _learners(found: Findings) -> Iterator[dict[str, Any]]:
    c, among = found.certificate, found.intake.users or found.intake.ours
    for name in sorted(c.baselines, key=c.baselines.__getitem__):
        rows = found.results.rows(name, "validation")
        values = rows.loc[rows["quantity"] == QUANTITY[c.loss], "value"]
        competed = name in among and len(among) > 1 and len(values)
        yield {
            "name": name,
            "description": LEARNERS[name].description,
            "validation": found.unit * values.mean() if competed else None,
            "certificate": c.baselines[name],
        }
