"""The offline report. It holds summaries only: no row, no task's name and no category."""

from base64 import b64encode
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from transferbounds import __version__
from transferbounds.certification import charts, sentences
from transferbounds.certification.findings import Findings
from transferbounds.learning.learners.catalogue import LEARNERS


def render(findings: Findings, seed: int) -> str:
    c = findings.certificate
    templates = Environment(
        loader=PackageLoader("transferbounds", "certification"),
        autoescape=True,
        undefined=StrictUndefined,
    )
    drawn = (charts.learning_curve, charts.spread, charts.baselines)
    return templates.get_template("certificate.html").render(
        c=c,
        headline=list(sentences.headline(c)),
        transfer=list(sentences.transfer(c)),
        scope=list(sentences.scope(c)),
        exclusions=list(sentences.exclusions(c)),
        charts={each.__name__: b64encode(charts.svg(each, findings)).decode() for each in drawn},
        means=findings.means.sort_values("certificate", kind="stable").to_dict("index"),
        curve_tasks=findings.curve_tasks,
        amount=partial(sentences.amount, loss=c.loss),
        counted=sentences.counted,
        learners=LEARNERS,
        features=list(sentences.features(c, 60)),
        seed=seed,
        version=__version__,
    )
