"""The report's three charts, as SVG. They hold no text of the user's."""

import io
from collections.abc import Callable

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from transferbounds.certification.findings import Findings
from transferbounds.certification.sentences import LOSS_NAMES
from transferbounds.report.plots.style import GUESS, MEANINGS, RC

CHOSEN, BOUND = MEANINGS["frozen"], MEANINGS["sound"]
COLOURS = {"guess": GUESS, "target_only": MEANINGS["scratch"], "pooled": MEANINGS["pooled"]}


def svg(draw: Callable[[Findings, Axes], None], findings: Findings) -> bytes:
    with mpl.rc_context(RC | {"svg.hashsalt": "report", "font.size": 10, "legend.fontsize": 9}):
        figure, file = Figure((7.2, 3.1), layout="constrained"), io.BytesIO()
        axes = figure.subplots()
        draw(findings, axes)
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()


def _loss_axis(findings: Findings, axis: mpl.axis.Axis, words: str) -> None:
    axis.set_label_text(words.format(LOSS_NAMES[findings.certificate.loss]))
    if findings.certificate.loss == "error":
        axis.set_major_formatter(PercentFormatter(1))


def learning_curve(findings: Findings, axes: Axes) -> None:
    c, curve = findings.certificate, findings.curve
    for name, colour in (COLOURS | {c.learner: CHOSEN}).items():
        label = f"{name} (chosen)" if name == c.learner else name
        axes.plot(curve[name], ":." if name == "guess" else "-o", color=colour, label=label)
    axes.plot([c.labels] * 2, [c.estimate, c.upper], color=BOUND, linewidth=1)
    axes.plot(c.labels, c.upper, "v", color=BOUND, markersize=8, label="certified bound")
    axes.set(xscale="log", xlabel="labels from the new task")
    axes.set_xticks(curve.index, [str(count) for count in curve.index])
    axes.xaxis.set_minor_locator(NullLocator())
    _loss_axis(findings, axes.yaxis, "mean {}")


def spread(findings: Findings, axes: Axes) -> None:
    c, losses = findings.certificate, findings.once
    bins = int(np.clip(2 * np.sqrt(len(losses)), 5, 30))
    low, high = losses.min(), losses.max()
    margin = 0.0 if high > low else 0.02 * (c.upper or 1)
    axes.hist(losses, bins, range=(low, high + margin), color=CHOSEN, alpha=0.75, edgecolor="white")
    axes.axvline(c.estimate, color="black", label="mean")
    axes.axvline(c.upper, color=BOUND, linestyle="--", label="bound on the mean")
    if c.most_tasks is not None:
        axes.axvline(c.most_tasks, color=BOUND, linestyle="-.", label="bound for 90% of tasks")
    axes.axvline(c.trivial, color=GUESS, linestyle=":", label="guessing")
    axes.set_ylabel("certificate tasks")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    _loss_axis(findings, axes.xaxis, "{} on one task")


def baselines(findings: Findings, axes: Axes) -> None:
    c = findings.certificate
    means = findings.by_task.mean().sort_values(ascending=False)
    errors = findings.by_task.sem()[means.index].fillna(0)
    for place, name in enumerate(means.index):
        colour = CHOSEN if name == c.learner else COLOURS.get(name, "#444444")
        label = "chosen on validation" if name == c.learner else None
        axes.errorbar(means[name], place, xerr=errors[name], fmt="o", color=colour, label=label)
    axes.axvline(c.trivial, color=GUESS, linestyle=":", label="guessing")
    axes.set_yticks(range(len(means)), means.index)
    _loss_axis(findings, axes.xaxis, "mean {} on the certificate tasks, ± one standard error")
