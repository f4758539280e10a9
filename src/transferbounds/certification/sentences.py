"""A certificate in plain sentences, for the terminal and the report alike."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal

from transferbounds.certification.certificate import Certificate
from transferbounds.learning.learners.catalogue import LEARNERS

LOSS_NAMES = {"error": "error", "absolute": "absolute error", "squared": "squared error"}
BASELINE_NAMES = {"target_only": "the task's own labels alone", "pooled": "the pooled model"}
NO_TRANSFER = ("guess", "target_only")
TIE = 0.01
"""Losses that differ by less than this share are not called worse."""
UP, DOWN = ROUND_CEILING, ROUND_FLOOR


def amount(value: float, loss: str, rounding: str = ROUND_HALF_EVEN, gain: bool = False) -> str:
    """A loss as a reader wants it. A bound is rounded away from what it promises."""
    if loss == "error":
        percent = Decimal(f"{100 * value:.10f}").quantize(Decimal("0.1"), rounding)
        return f"{percent}{' points' if gain else '%'}"
    places = 2 - math.floor(math.log10(abs(value))) if value else 0
    exact = Decimal(f"{value:.12g}").quantize(Decimal(1).scaleb(-places), rounding)
    return f"{exact:,f}" if abs(places) < 9 else f"{exact:e}"


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def _enough(tasks: int | None) -> str:
    return f" A table of about {tasks:,} such tasks would show it." if tasks else ""


def headline(c: Certificate) -> Iterator[str]:
    name, loss, column = LOSS_NAMES[c.loss], c.loss, c.target["column"]
    units = {
        "error": "",
        "absolute": f", in the units of {column!r}",
        "squared": f", in squared units of {column!r}",
    }[loss]
    yield (
        f"With {counted(c.labels, 'label')} from a new task, the mean {name} is about "
        f"{amount(c.estimate, loss)}, and at most {amount(c.upper, loss, UP)}{units}. "
        f"Guessing gives {amount(c.trivial, loss)}."
    )
    if c.status != "informative" and (tasks := c.tasks_needed["mean"]):
        yield (
            "The bound is no better than guessing. The estimate is, but there are too few tasks; "
            f"with about {tasks:,} such tasks, the bound would be too."
        )
    elif c.status != "informative":
        yield (
            "The bound is no better than guessing, and neither is the estimate. More labels or "
            "other features are likelier to help than more tasks."
        )
    if c.most_tasks is None:
        yield (
            "There are too few tasks to say what holds on 90% of them; that takes "
            f"{c.tasks_needed['most_tasks']:,} with more than {counted(c.labels, 'row')}."
        )
    else:
        level = amount(c.most_tasks, loss, UP)
        yield f"On 90% of new tasks, the {name} on the task's other rows is at most {level}."


def transfer(c: Certificate) -> Iterator[str]:
    yield (
        f"The learner is {c.learner}: {LEARNERS[c.learner].description}. It was the best of {len(c.baselines)} "
        f"on {counted(c.tasks['validation'], 'validation task')}."
    )
    alone = c.baselines["target_only"]
    own = f"a task's own labels alone give {amount(alone, c.loss)}"
    if c.learner in NO_TRANSFER:
        best = min(loss for name, loss in c.baselines.items() if name not in NO_TRANSFER)
        verdict = "Transfer hurts here" if best > alone else "Transfer did not win here"
        yield f"{verdict}: {own}, and the best learner that transfers {amount(best, c.loss)}."
    elif c.estimate > alone + TIE * alone:
        yield f"Transfer hurts here: {own}."
    elif c.baselines["pooled"] > alone + TIE * alone:
        yield "Plain pooling hurts here: it is worse than a task's own labels alone."
    for baseline in c.gains:
        if baseline != c.learner:
            yield _gain(c, baseline)


def _gain(c: Certificate, baseline: str) -> str:
    estimate, lower = c.gains[baseline]["estimate"], c.gains[baseline]["lower"]
    start = f"Against {BASELINE_NAMES[baseline]} ({amount(c.baselines[baseline], c.loss)}) it"
    size, least = amount(abs(estimate), c.loss, gain=True), amount(lower, c.loss, DOWN, gain=True)
    if lower > 0:
        return f"{start} gains about {size}, and at least {least}."
    if estimate > 0:
        enough = _enough(c.tasks_needed[f"gain_over_{baseline}"])
        return f"{start} gains about {size}, but the lower bound is only {least}.{enough}"
    change = f"loses about {size}" if estimate else "gains nothing"
    return f"{start} {change}; the lower bound on the gain is {least}."


def scope(c: Certificate) -> Iterator[str]:
    spent, column = c.delta_spent, c.target["column"]
    yield (
        f"The bounds hold together with probability {1 - c.delta:.10g}. Of δ = {c.delta:g}, "
        f"{spent['mean']:g} went to the mean, {spent['most_tasks']:g} to the 90% level and "
        f"{spent['gain_over_pooled']:g} to each gain."
    )
    yield (
        f"They cover new tasks like yours that have more than {counted(c.labels, 'row')}, "
        f"weighted equally, and rest on {counted(c.tasks['certificate'], 'task')} that neither "
        "training nor the choice saw."
    )
    if classes := c.target.get("classes"):
        numbered = len(classes) > 2 and all(name.lstrip("-").isdigit() for name in classes)
        hint = " If it is a quantity, set the target type to number." if numbered else ""
        yield f"{column!r} was read as {len(classes)} classes.{hint}"
    else:
        low, high = c.target["range"]
        yield (
            f"{column!r} was read as a number, with the range {low:,.9g} to {high:,.9g}. "
            f"Predictions stay in that range, and a miss counts as at most {high - low:,.9g}."
        )


def features(c: Certificate, most: int = 6) -> Iterator[str]:
    for kind, names in c.features.items():
        if names:
            yield f"Read as {kind}: {listed(names, most)}."
    if not any(c.features.values()):
        yield "No column could serve as a feature, so each task gets one answer for all its rows."


def exclusions(c: Certificate) -> Iterator[str]:
    if count := c.excluded["small_tasks"]:
        yield (
            f"Too small to score, and so used for training only and not covered: "
            f"{counted(count, 'task')} with at most {counted(c.labels, 'labelled row')}."
        )
    for key, what in (
        ("rows_without_target", "target (empty, or a mark such as NA)"),
        ("rows_without_task", "task"),
    ):
        if count := c.excluded[key]:
            yield f"Left out: {counted(count, 'row')} with no {what}."
    by_reason: dict[str, list[str]] = {}
    for name, reason in c.excluded["columns"].items():
        by_reason.setdefault(reason, []).append(name)
    for reason, names in by_reason.items():
        yield f"Left out as {reason}: {listed(names, 8)}."


def wrapped(groups: Iterable[Iterable[str]]) -> str:
    """Each sentence on lines of its own, and an empty line between groups."""
    blocks = (
        "\n".join(
            textwrap.fill(line, 100, subsequent_indent="  ", break_on_hyphens=False)
            for line in group
        )
        for group in groups
    )
    return "\n\n".join(filter(None, blocks))


def as_text(c: Certificate) -> str:
    warnings = [f"Warning: {warning}" for warning in c.warnings]
    return wrapped([headline(c), transfer(c), [*scope(c), *features(c), *exclusions(c)], warnings])
