"""What was found, in plain sentences, for the terminal and the report alike.

A difference is stated only where it passes the noise between tasks, and no forecast is stated.
"""

from collections.abc import Iterator

from transferbounds.certification import fine_print
from transferbounds.certification.findings import Findings
from transferbounds.certification.wording import (
    DOWN,
    LOSS_NAMES,
    amount,
    at_worst,
    percent,
    span,
    sure,
    wrapped,
)
from transferbounds.core.words import counted
from transferbounds.evaluation.losses import QUANTITY
from transferbounds.evaluation.statements import won

FEW_TASKS = 8
BASELINE_NAMES = {
    "guess": "guessing",
    "target_only": "the task's own labels alone",
    "pooled": "one model for all tasks",
    "against": "the other model",
}


def headline(found: Findings) -> list[str]:
    """Three lines: how good, how sure, and compared with what."""
    c = found.certificate
    name, column = LOSS_NAMES[c.loss], c.target["column"]
    units = {"absolute": f" (in {column!r})", "squared": f" (in {column!r}, squared)"}
    labels = counted(c.labels, "label") if c.labels else "no labels"
    good = f"with {labels} from a new task, the mean {name} is about {amount(c.estimate, c.loss)}"
    few = f", on only {counted(len(found.by_task), 'task')}" * (len(found.by_task) < FEW_TASKS)
    limits = [
        f"{what} is {at_worst(bound, c.loss)}"
        for what, bound in (("the mean", c.upper), ("a typical task's", c.typical))
        if bound is not None
    ]
    if c.status == "vacuous":
        limits[0] += " (a limit no better than guessing)"
    limit = f"{sure(c.delta)} that {', and '.join(limits)}"
    others = [other for other in ("against", "target_only", "pooled") if other in c.baselines]
    compared = ", ".join(
        f"{BASELINE_NAMES[other]} {amount(c.baselines[other], c.loss)}"
        for other in ("guess", *others[:1])
    )
    for other in (*others[:1], "guess"):
        if (c.wins[other]["lower"] or 0) > 0.5:
            beaten = "it beats guessing" if other == "guess" else "it beats the latter"
            compared += f"; {beaten} on most tasks"
            break
    return [
        f"How good: {good}{units.get(c.loss, '')}{few}.",
        f"How sure: {limit if limits else 'the tasks are too few for a limit that is sure'}.",
        f"Compared with: {compared}.",
    ]


def single_tasks(found: Findings) -> Iterator[str]:
    c = found.certificate
    name = LOSS_NAMES[c.loss]
    yield (
        f"The chance is {percent(c.next_task['probability'], DOWN)} or more that your next task's "
        f"{name}, on all its {'other ' * bool(c.labels)}rows, is "
        f"{at_worst(c.next_task['level'], c.loss)}."
    )
    if c.most_tasks is not None:
        yield f"On 90% of all new tasks it is {at_worst(c.most_tasks, c.loss)} ({sure(c.delta)})."
    if c.upper is None:
        yield (
            "The mean has no limit, because nothing says how large a miss can be. To get one, give "
            "the target's least and greatest possible value with --target-range."
        )
    elif c.status == "vacuous" and found.clearly_worse("guess", c.learner):
        yield (
            f"On the {counted(len(found.by_task), 'task')} tested the model is clearly better than "
            "guessing. But so few cannot rule out rare, very bad tasks, and the limit on the mean "
            "allows for those."
        )
    if (rare := found.rare_class) and c.loss == "error":
        yield (
            f"Only {rare[1]:.1%} of the rows are {c.target['classes'][rare[0]]!r}, so the "
            "error says little: a model that never gives that answer errs on just those. Try "
            "--loss auc, and see the report for recall and precision."
        )


def comparisons(found: Findings) -> Iterator[str]:
    c = found.certificate
    for other in reversed(c.wins):
        if other != c.learner:
            yield _comparison(found, other)
    if "target_only" in c.baselines:
        if found.clearly_worse(c.learner, "target_only"):
            yield "Transfer hurts here: a task's own labels alone do better than this model."
        elif found.clearly_worse("pooled", "target_only"):
            yield "Plain pooling hurts here: it is worse than a task's own labels alone."
    if (cv := c.cross_validated) and cv["trained_on"]:
        yield (
            f"Cross-validation, which trains on {counted(int(cv['trained_on']), 'task')} at a "
            f"time, gives {amount(cv['estimate'], c.loss)} ({span(cv['low'], cv['high'], c.loss)})."
            " That is no guarantee, and not this model."
        )


def _comparison(found: Findings, other: str) -> str:
    c = found.certificate
    size = amount(abs(c.baselines[other] - c.estimate), c.loss, gain=True)
    verdict = "no clear difference on average"
    if found.clearly_worse(c.learner, other):
        verdict = f"worse by about {size}"
    elif found.clearly_worse(other, c.learner):
        verdict = f"better by about {size}"
        if (least := c.gains.get(other, {}).get("lower") or 0) > 0:
            verdict += f" ({sure(c.delta)}: {amount(least, c.loss, DOWN, gain=True)} or more)"
    sentence = f"Against {BASELINE_NAMES[other]} ({amount(c.baselines[other], c.loss)}): {verdict}."
    if len(found.by_task) < FEW_TASKS:
        return sentence
    wins = c.wins[other]
    surely = (
        f" ({sure(c.delta)}: {percent(wins['lower'], DOWN)} or more of new ones)"
        if wins["lower"]
        else ""
    )
    lost = won(found.results.losses(other, QUANTITY[c.loss]), found.chosen).mean()
    return (
        f"{sentence} It won on {percent(wins['estimate'])} of the tasks tested{surely}, and lost "
        f"on {percent(lost)}."
    )


def worst_tasks(found: Findings) -> list[tuple[str, str]]:
    """Their names and losses, if the user asked for them."""
    c = found.certificate
    worst = found.by_task[c.learner].nlargest(found.intake.options.worst)
    return [(str(name), amount(loss, c.loss)) for name, loss in worst.items()]


def as_text(found: Findings) -> str:
    c, worst = found.certificate, ", ".join(f"{n!r} ({loss})" for n, loss in worst_tasks(found))
    groups = [
        [f"Warning: {warning}" for warning in c.warnings],
        [*single_tasks(found), *[f"The worst tasks tested: {worst}."] * bool(worst)],
        comparisons(found),
        [fine_print.model(found), *fine_print.scope(found)],
        [*fine_print.reading(found), *fine_print.features(c), *fine_print.exclusions(c)],
    ]
    return "\n".join([*headline(found), "", wrapped(groups)])
