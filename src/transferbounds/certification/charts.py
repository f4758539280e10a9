"""The report's charts, as SVG. They hold no text of the user's."""

import io
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter
from numpy.typing import ArrayLike

from transferbounds.certification.findings import Findings
from transferbounds.certification.sentences import BASELINE_NAMES
from transferbounds.certification.wording import DOWN, LOSS_NAMES, RATES, percent
from transferbounds.pipeline.figures.plots.style import GUESS, MEANINGS, RC

CHOSEN, BOUND = MEANINGS["frozen"], MEANINGS["sound"]
COLOURS = {"guess": GUESS, "target_only": MEANINGS["scratch"], "pooled": MEANINGS["pooled"]}
COLOURS |= {"against": "#444444"}
STYLES = {"guess": ":.", "target_only": "-v", "pooled": "->", "against": "-s"}


def svg(draw: Callable[[Any, Axes], None], findings: object) -> bytes:
    with mpl.rc_context(RC | {"svg.hashsalt": "report"}):
        # Small, so that its letters are large on a phone.
        figure, file = Figure((3.8, 2.6)), io.BytesIO()
        axes = figure.subplots()
        draw(findings, axes)
        figure.subplots_adjust(left=0.14, right=0.97, bottom=0.14, top=0.82)
        axes.legend(loc="lower left", bbox_to_anchor=(-0.15, 1.03), ncols=2)
        figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()


def _loss_axis(findings: Findings, axis: mpl.axis.Axis, words: str) -> None:
    axis.set_label_text(words.format(LOSS_NAMES[findings.certificate.loss]))
    if findings.certificate.loss in RATES:
        axis.set_major_formatter(PercentFormatter(1))


def _shown(findings: Findings, loss: ArrayLike) -> Any:
    return 1 - np.asarray(loss) if findings.certificate.loss == "auc" else np.asarray(loss)


def label_ticks(counts: Iterable[int], certified: int) -> list[int]:
    """The counts, less those so near the certified one that their labels would touch."""
    return [count for count in counts if count == certified or not 0.7 < count / certified < 1.4]


def learning_curve(findings: Findings, axes: Axes) -> None:
    c = findings.certificate
    for name, colour in (COLOURS | {c.learner: CHOSEN}).items():
        if name in c.baselines:
            curve = findings.curve(name)
            label = "this model" if name == c.learner else BASELINE_NAMES[name]
            style = "-o" if name == c.learner else STYLES[name]
            axes.plot(curve.index, _shown(findings, curve), style, color=colour, label=label)
    if c.upper is not None:
        ends = _shown(findings, [c.estimate, c.upper])
        axes.plot([c.labels] * 2, ends, color=BOUND, linewidth=1)
        axes.plot(c.labels, ends[1], "D", color=BOUND, label="sure limit on the mean")
    axes.set(xscale="log", xlabel="labels from the new task")
    ticks = label_ticks(curve.index, c.labels)
    axes.set_xticks(ticks, [str(count) for count in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    _loss_axis(findings, axes.yaxis, "mean {}")


def spread(findings: Findings, axes: Axes) -> None:
    c, losses = findings.certificate, _shown(findings, findings.unit * findings.chosen.once)
    bins = int(np.clip(2 * np.sqrt(len(losses)), 5, 30))
    low, high = losses.min(), losses.max()
    margin = 0.0 if high > low else 0.02 * (c.trivial or 1)
    axes.hist(losses, bins, range=(low, high + margin), color=CHOSEN, alpha=0.75, edgecolor="white")
    chance = percent(c.next_task["probability"], DOWN)
    for level, colour, style, label in (
        (c.estimate, "black", "-", "mean"),
        (c.upper, BOUND, "--", "sure limit on the mean"),
        (c.next_task["level"], BOUND, "-.", f"limit for the next task ({chance} chance)"),
        (c.trivial, GUESS, ":", "guessing"),
    ):
        if level is not None:
            axes.axvline(_shown(findings, level), color=colour, linestyle=style, label=label)
    axes.set_ylabel("tasks tested")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.xaxis.set_major_locator(MaxNLocator(6))
    _loss_axis(findings, axes.xaxis, "{} on one task")
