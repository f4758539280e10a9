"""The offline report of `fewshot`. It names classes, and shows no example but in a warning."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from transferbounds.certification.episodic import sentences
from transferbounds.certification.episodic.findings import ClassFindings
from transferbounds.certification.episodic.study import DESCRIPTIONS, queries
from transferbounds.results import page


def _spread(found: ClassFindings, axes: Axes) -> None:
    c, errors = found.certificate, found.chosen.tasks
    # Errors are multiples of one query's share, so bins of another width would show a false comb.
    step = max(1, round(errors.max() * queries(c.ways) / 30)) / queries(c.ways)
    edges = np.arange(0, errors.max() + 2 * step, step) - 1e-9
    axes.hist(errors, list(edges), color=page.MODEL_COLOUR, alpha=0.75, edgecolor="white")
    for level, colour, style, label in (
        (c.estimate, "black", "-", "mean"),
        (c.upper, page.LIMIT_COLOUR, "--", "sure limit for these classes"),
        (c.new_classes_upper, page.LIMIT_COLOUR, "-.", "sure limit for other classes"),
        (c.trivial, page.GUESS_COLOUR, ":", "guessing"),
    ):
        axes.axvline(level, color=colour, linestyle=style, label=label)
    axes.set(xlabel="error on one task", ylabel="tasks tested")
    axes.xaxis.set_major_locator(MaxNLocator(6))
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))


def render(found: ClassFindings) -> str:
    return page.render_page(
        "fewshot.html",
        c=found.certificate,
        headline=[line.split(": ", 1) for line in sentences.headline(found)],
        model=sentences.model(found),
        comparisons=list(sentences.comparisons(found)),
        scope=list(sentences.scope(found)),
        chart=page.chart(lambda axes: _spread(found, axes)).partition(",")[2],
        scores=found.scores,
        tasks=len(found.chosen.tasks),
        descriptions=DESCRIPTIONS,
        held=found.intake.names("certificate"),
        rate=sentences.rate,
        seed=found.intake.options.seed,
    )
