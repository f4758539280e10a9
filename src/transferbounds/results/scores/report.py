"""The report of `certify_scores`. It names columns, and no task."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes

from transferbounds.results.page import GUESS_COLOUR, LIMIT_COLOUR, MODEL_COLOUR, chart, render_page
from transferbounds.results.scores.sentences import ScoresSentences

_MOST_POINTS = 2_000
"""Beyond this many, points are drawn as one picture, so that the page stays small."""


def render_scores_report(sentences: ScoresSentences) -> str:
    """The page, as HTML."""
    certificate, compared = sentences.certificate, sentences.scores.against is not None
    return render_page(
        "scores.html",
        certificate=certificate,
        sentences=sentences,
        word=sentences.task_word,
        headline=sentences.headline(),
        warnings=certificate.warnings,
        status="informative",
        scores_chart=chart(partial(_draw_scores, sentences)),
        pairs_chart=chart(partial(_draw_pairs, sentences)) if compared else None,
    )


def _draw_scores(sentences: ScoresSentences, axes: Axes) -> None:
    """Each score against its rows, as in a funnel plot, or else against its rank."""
    certificate, scores, word = sentences.certificate, sentences.scores, sentences.task_word
    if scores.rows is None:
        across = np.arange(1, certificate.tasks + 1)
        values = np.sort(scores.values)[:: -1 if certificate.higher_is_better else 1]
        axes.set_xlabel(f"{word.many}, from best to worst")
        axes.locator_params(axis="x", integer=True)
    else:
        across, values = scores.rows, scores.values
        axes.set_xlabel("rows behind the score")
        if across.max() > 20 * across.min():
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:,.0f}")
    _draw_points(axes, across, values, "one task")
    if spread := certificate.spread:
        label = f"a new task's {'' if certificate.luck == 'included' else 'true '}score (95%)"
        ends = spread["new_task_low"], spread["new_task_high"]
        axes.axhspan(*ends, color=LIMIT_COLOUR, alpha=0.12, linewidth=0, label=label)
    axes.axhline(certificate.estimate, color="black", label="mean")
    if certificate.limit is not None:
        axes.axhline(
            certificate.limit, color=LIMIT_COLOUR, linestyle="--", label="limit on the mean"
        )
    level = certificate.next_task["level"]
    axes.axhline(level, color=LIMIT_COLOUR, linestyle=":", label="limit for the next task")
    axes.set_ylabel(certificate.score)


def _draw_pairs(sentences: ScoresSentences, axes: Axes) -> None:
    scores = sentences.scores
    assert scores.against is not None
    ends = [
        min(scores.values.min(), scores.against.min()),
        max(scores.values.max(), scores.against.max()),
    ]
    axes.plot(ends, ends, ":", color=GUESS_COLOUR, label="equal scores")
    _draw_points(axes, scores.against, scores.values, "one task")
    axes.set(xlabel=scores.columns.against, ylabel=scores.columns.score)


def _draw_points(axes: Axes, across: np.ndarray, up: np.ndarray, label: str) -> None:
    many = len(up) > _MOST_POINTS
    axes.scatter(
        across, up, 12, MODEL_COLOUR, alpha=0.7, linewidths=0, label=label, rasterized=many
    )
