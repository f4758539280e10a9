"""The charts of `certify`'s report. They name no task, and hold no cell of the table."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter
from numpy.typing import ArrayLike

from transferbounds.evaluation.loss_names import LOSS_WORDS, RATES
from transferbounds.evaluation.tables.findings import Findings
from transferbounds.results.page import GUESS_COLOUR, LIMIT_COLOUR, MODEL_COLOUR, chart
from transferbounds.results.spread_charts import draw_calibration, draw_tasks
from transferbounds.results.tables.certificate import Certificate
from transferbounds.results.wording import DOWN, TaskWord, percent

# Each baseline's line: its colour, its style and its words.
_BASELINES = {
    "guess": (GUESS_COLOUR, ":.", "guessing"),
    "target_only": ("#E69F00", "-v", "own labels alone"),
    "pooled": ("#CC79A7", "->", "one linear model for all"),
    "last_label": ("#D55E00", "-<", "the last label"),
    "against": ("#444444", "-s", "the other model"),
}


def draw_charts(certificate: Certificate, findings: Findings) -> dict[str, str]:
    """Each chart that these findings allow, by name."""
    details, name = findings.details, LOSS_WORDS[certificate.loss]
    word = _word(findings)
    charts = {"losses": chart(partial(_draw_losses, certificate, findings))}
    if len(details.curves.get(certificate.learner, ())) > 1:
        charts["learning_curve"] = chart(partial(_draw_learning_curve, certificate, findings))
    if details.by_task and details.spread:
        by_task, spread, is_rate = details.by_task, details.spread, certificate.loss in RATES
        charts["spread"] = chart(
            lambda axes: draw_tasks(axes, by_task, spread, name, percent=is_rate, word=word)
        )
    if details.event and (found := details.event.calibration):
        ratio = found.observed_over_expected
        charts["calibration"] = chart(lambda axes: draw_calibration(axes, found, word=word))
        charts["observed_over_expected"] = chart(
            lambda axes: draw_tasks(
                axes, found.by_task, ratio, "observed over expected", ideal=1, word=word
            )
        )
    return charts


def label_ticks(counts: Iterable[int], certified: int) -> list[int]:
    """The counts, less those so near the certified one that their labels would touch."""
    return [count for count in counts if count == certified or not 0.7 < count / certified < 1.4]


def _word(findings: Findings) -> TaskWord:
    return TaskWord.of(findings.settings.columns.task)


def _shown(certificate: Certificate, loss: ArrayLike) -> np.ndarray:
    """The AUC for the loss 1 − AUC, and any other loss as it is."""
    return 1 - np.asarray(loss) if certificate.loss == "auc" else np.asarray(loss)


def _label_axis(certificate: Certificate, axis: Axis, words: str) -> None:
    axis.set_label_text(words)
    if certificate.loss in RATES:
        axis.set_major_formatter(PercentFormatter(1))


def _draw_learning_curve(c: Certificate, findings: Findings, axes: Axes) -> None:
    """Each line passes through the estimate, and moves as the curve's tasks show."""
    looks = _BASELINES | {c.learner: (MODEL_COLOUR, "-o", "this model")}
    for name, curve in findings.details.curves.items():
        if c.labels in curve:
            losses = np.array(list(curve.values())) - curve[c.labels] + findings.mean(name)
            colour, style, label = looks[name]
            axes.plot(list(curve), _shown(c, losses), style, color=colour, label=label)
    if c.upper is not None:
        ends = _shown(c, [c.estimate, c.upper])
        axes.plot([c.labels] * 2, ends, color=LIMIT_COLOUR, linewidth=1)
        axes.plot(c.labels, ends[1], "D", color=LIMIT_COLOUR, label="guaranteed limit on the mean")
    axes.set(xscale="log", xlabel=f"labels from the new {_word(findings).one}")
    ticks = label_ticks(findings.details.curves[c.learner], c.labels)
    axes.set_xticks(ticks, [str(count) for count in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    _label_axis(c, axes.yaxis, f"mean {LOSS_WORDS[c.loss]}")


def _draw_losses(c: Certificate, findings: Findings, axes: Axes) -> None:
    losses = _shown(c, findings.chosen.once)
    bins = int(np.clip(2 * np.sqrt(len(losses)), 5, 30))
    low, high = float(losses.min()), float(losses.max())
    if low > 0 and high > 30 * np.median(losses):
        # A few tasks that are far larger than the rest would squeeze those into one bar.
        edges = np.geomspace(low, high, bins + 1)
        axes.set_xscale("log")
    else:
        edges = np.linspace(low, high if high > low else low + 0.02 * (c.trivial or 1), bins + 1)
        axes.xaxis.set_major_locator(MaxNLocator(6))
    axes.hist(losses, edges.tolist(), color=MODEL_COLOUR, alpha=0.75, edgecolor="white")
    chance = percent(c.next_task["probability"], DOWN)
    for level, colour, style, label in (
        (c.estimate, "black", "-", "mean"),
        (c.upper, LIMIT_COLOUR, "--", "guaranteed limit on the mean"),
        (
            c.next_task["level"],
            LIMIT_COLOUR,
            "-.",
            f"next {_word(findings).one:.10}'s limit ({chance})",
        ),
        (c.trivial, GUESS_COLOUR, ":", "guessing"),
    ):
        if level is not None:
            axes.axvline(float(_shown(c, level)), color=colour, linestyle=style, label=label)
    axes.set_ylabel(f"{_word(findings).many} tested")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    _label_axis(c, axes.xaxis, f"{LOSS_WORDS[c.loss]} of one {_word(findings).one}")
