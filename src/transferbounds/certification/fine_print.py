"""In sentences: which model it is, what its guarantee covers, and how the table was read."""

from collections.abc import Iterator

import numpy as np

from transferbounds.certification.certificate import Certificate
from transferbounds.certification.findings import Findings
from transferbounds.certification.intake import Intake
from transferbounds.certification.media import PLURAL
from transferbounds.certification.wording import LOSS_NAMES, percent, sure
from transferbounds.core.words import counted, listed
from transferbounds.evaluation.losses import LOG_FLOOR
from transferbounds.features.given import GivenScores
from transferbounds.learners.catalogue import LEARNERS

FAMILIAR = 0.05


def model(found: Findings) -> str:
    c, among = found.certificate, found.intake.users or found.intake.ours
    sentence = f"The model is {c.learner}: {LEARNERS[c.learner].description}."
    if len(among) > 1:
        tasks = counted(c.tasks["validation"], "task")
        sentence += f" It was picked from {len(among)}, on {tasks} kept for choosing."
    for medium, encoder in found.intake.chosen.items():
        tried, count = len(found.intake.encoders[medium]), found.intake.choosing_tasks
        picked = f", picked from {tried} on {counted(count, 'training task')}" * (tried > 1)
        sentence += f" The encoder of {PLURAL[medium]} is {encoder.name}{picked}."
    return sentence


def scope(found: Findings) -> Iterator[str]:
    c, intake = found.certificate, found.intake
    sized = f" that have more than {counted(c.labels, 'row')}" * bool(c.labels)
    unseen = " that neither training nor the choice saw" * intake.trains
    yield (
        f"All this rests on {counted(len(found.by_task), 'task')}{unseen}, each counted equally. "
        f"It covers new tasks like them{sized}. The limits that are {sure(c.delta)} hold together."
    )
    if intake.columns.given:
        yield (
            f"It covers the predictions in {listed(intake.columns.given, 2)} only if their model "
            "never saw the tasks tested. That cannot be checked here"
            + ("." if intake.split.holdout else "; --holdout names the tasks that it did not see.")
        )
    if intake.chosen:
        yield (
            "It covers a pretrained encoder only if that was not trained on these tasks, which "
            "cannot be checked here."
        )
        yield from _familiar(intake)
    if intake.split.holdout:
        yield (
            "You named the tasks to test on. They speak for new tasks that arise as they did, and "
            "for the whole table only if you picked them at random."
        )
    if intake.columns.order is not None and c.labels:
        yield (
            f"A task's labels are its first rows by {intake.columns.order!r}, and its later rows "
            "are scored. That covers drift within a task, but not later tasks that differ."
        )


def _familiar(intake: Intake) -> Iterator[str]:
    """Where tasks share their texts, as raters do, new tasks like them share them too."""
    places, rows = intake.data.places, intake.data.rows.frame
    for name, medium in intake.columns.media.items():
        trained = rows[name].iloc[np.r_[places["source"], places["validation"]]]
        if (share := rows[name].iloc[places["certificate"]].isin(trained).mean()) >= FAMILIAR:
            yield (
                f"{percent(share)} of the rows tested have a value of {name!r} that training saw "
                f"too. Tasks whose {PLURAL[medium]} are more often new may do worse."
            )


def reading(found: Findings) -> Iterator[str]:
    c, intake = found.certificate, found.intake
    column = c.target["column"]
    if classes := c.target.get("classes"):
        numbered = len(classes) > 2 and all(name.lstrip("-").isdigit() for name in classes)
        hint = " If it is a quantity, set the target type to number." if numbered else ""
        yield f"{column!r} was read as {len(classes)} classes.{hint}"
        for name in intake.columns.given:
            given = GivenScores(name, intake.data.outcome)
            if len(classes) == 2 and not given.names_classes(given.for_scoring(intake.frame)[name]):
                yield f"{name!r} was read as the probability of {classes[-1]!r}."
    elif c.upper is None:
        yield f"{column!r} was read as a number."
    else:
        low, high = c.target["range"]
        kept = "" if LEARNERS[c.learner].as_given else " Predictions stay in that range."
        yield (
            f"{column!r} was read as a number, with the range {low:,.9g} to {high:,.9g}.{kept} In "
            f"the mean and its limit a miss counts as at most {high - low:,.9g}; if larger ones "
            "occur, even rarely, the uncapped mean may be far higher."
        )
    if c.loss == "log":
        yield f"The log loss counts a probability below {LOG_FLOOR:g} as {LOG_FLOOR:g}."


def features(c: Certificate, most: int = 6) -> Iterator[str]:
    for kind, names in c.features.items():
        if names and kind != "encoders":
            yield f"Read as {kind}: {listed(names, most)}."
    if not any(c.features.values()) and not c.learner.startswith("predictions"):
        yield "No column could serve as a feature, so each task gets one answer for all its rows."


def exclusions(c: Certificate) -> Iterator[str]:
    if count := c.excluded["small_tasks"]:
        yield (
            f"Too small to score, and so used for training only and not covered: "
            f"{counted(count, 'task')} with at most {counted(c.labels, 'labelled row')}."
        )
    if count := c.excluded["undefined_tasks"]:
        yield (
            f"Not covered: {counted(count, 'task')} whose scored rows hold one class only, where "
            f"the {LOSS_NAMES[c.loss]} is undefined."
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
