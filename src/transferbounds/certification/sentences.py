"""A certificate in plain sentences, for the terminal and the report alike."""

import math
import textwrap
from collections.abc import Iterable, Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Decimal

from transferbounds.certification.certificate import Certificate
from transferbounds.certification.study import LEARNERS

LOSS_NAMES = {"error": "error", "absolute": "absolute error", "squared": "squared error"}
BASELINE_NAMES = {"target_only": "the task's own labels alone", "pooled": "the pooled model"}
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
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _enough(tasks: int | None) -> str:
    return f" About {tasks:,} tasks like these would show it." if tasks else ""


def headline(c: Certificate) -> Iterator[str]:
    name, loss = LOSS_NAMES[c.loss], c.loss
    units = {"error": "", "absolute": ", in the units", "squared": ", in squared units"}[loss]
    units += f" of {c.target['column']!r}" if units else ""
    yield (
        f"With {counted(c.labels, 'label')} from a new task, the mean {name} is about "
        f"{amount(c.estimate, loss)}, and at most {amount(c.upper, loss, UP)}{units}. "
        f"Guessing gives {amount(c.trivial, loss)}."
    )
    if c.status != "informative":
        if tasks := c.tasks_needed["mean"]:
            why = (
                f"The estimate is better, but {counted(c.tasks['certificate'], 'certificate task')}"
                f" {'is' if c.tasks['certificate'] == 1 else 'are'} too few to prove that."
                + _enough(tasks)
            )
        else:
            why = "Nor is the estimate, so more tasks alone would not help; try more labels or other features."
        yield f"The bound is no better than guessing. {why}"
    if c.most_tasks is None:
        yield (
            "There are too few tasks to say what holds on 90% of them; "
            f"that takes {c.tasks_needed['most_tasks']:,} with more than {counted(c.labels, 'row')}."
        )
    else:
        yield f"On 90% of new tasks, the {name} measured this way is at most {amount(c.most_tasks, loss, UP)}."


def transfer(c: Certificate) -> Iterator[str]:
    yield (
        f"The learner is {c.learner}: {LEARNERS[c.learner]}. It was the best of {len(c.baselines)} "
        f"on {counted(c.tasks['validation'], 'validation task')}."
    )
    alone = c.baselines["target_only"]
    if c.learner == "target_only" or c.estimate > alone:
        best = min(
            loss for name, loss in c.baselines.items() if name not in ("guess", "target_only")
        )
        verdict = (
            "Transfer hurts" if best > alone or c.estimate > alone else "Transfer hardly helps"
        )
        other = (
            ("the chosen learner", c.estimate)
            if c.estimate > alone
            else ("the best transfer", best)
        )
        yield (
            f"{verdict} here: a task's own labels alone give {amount(alone, c.loss)}, "
            f"and {other[0]} gives {amount(other[1], c.loss)}."
        )
    for baseline, gain in c.gains.items():
        if baseline == c.learner or (baseline == "target_only" and c.estimate > alone):
            continue
        start = f"Against {BASELINE_NAMES[baseline]} ({amount(c.baselines[baseline], c.loss)}) it"
        size, lower = (
            amount(abs(gain["estimate"]), c.loss, gain=True),
            amount(gain["lower"], c.loss, DOWN, True),
        )
        if gain["lower"] > 0:
            yield f"{start} gains about {size}, and at least {lower}."
        elif gain["estimate"] > 0:
            yield (
                f"{start} gains about {size}, which is not proved: the lower bound is {lower}."
                + _enough(c.tasks_needed[f"gain_over_{baseline}"])
            )
        else:
            yield f"{start} {f'loses about {size}' if gain['estimate'] else 'gains nothing'}."
    if c.baselines["pooled"] > alone >= c.estimate and c.learner != "target_only":
        yield "Plain pooling hurts here: it is worse than a task's own labels alone."


def scope(c: Certificate) -> Iterator[str]:
    spent = c.delta_spent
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
    if "classes" in c.target:
        yield (
            f"{c.target['column']!r} was read as {len(c.target['classes'])} classes."
            + (
                " If it is a quantity, set the target type to number."
                * (
                    len(c.target["classes"]) > 2
                    and all(each.lstrip("-").isdigit() for each in c.target["classes"])
                )
            )
        )
    else:
        low, high = c.target["range"]
        yield (
            f"{c.target['column']!r} was read as a number from {low:,.6g} to {high:,.6g}. "
            f"Predictions stay in that range, and a miss counts as at most {high - low:,.6g}."
        )


def exclusions(c: Certificate) -> Iterator[str]:
    if count := c.excluded["small_tasks"]:
        yield (
            f"Too small to score, and so used for training only and not covered: "
            f"{counted(count, 'task')} with at most {counted(c.labels, 'labelled row')}."
        )
    for key, what in (("rows_without_target", "target"), ("rows_without_task", "task")):
        if count := c.excluded[key]:
            yield f"Left out: {counted(count, 'row')} with no {what}."
    by_reason: dict[str, list[str]] = {}
    for name, reason in c.excluded["columns"].items():
        by_reason.setdefault(reason, []).append(repr(name))
    for reason, names in by_reason.items():
        more = f" and {len(names) - 8:,} more" * (len(names) > 8)
        yield f"Left out as {reason}: {', '.join(names[:8])}{more}."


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
    return wrapped([headline(c), transfer(c), [*scope(c), *exclusions(c)], warnings])
