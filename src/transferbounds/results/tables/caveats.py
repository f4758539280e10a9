"""In sentences: which model it is, what its guarantee covers, and how the table was read."""

from collections.abc import Iterator
from dataclasses import dataclass

from transferbounds.core.pretrained_model import PLURAL
from transferbounds.core.words import counted, listed
from transferbounds.evaluation.loss_names import COUNTING, LOSS_WORDS
from transferbounds.evaluation.losses import AMOUNT_FLOOR, LOG_FLOOR
from transferbounds.evaluation.tables.findings import Findings
from transferbounds.learners.catalogue import LEARNERS
from transferbounds.results.tables.certificate import Certificate
from transferbounds.results.wording import TaskWord, joined, percent, sure

FAMILIAR = 0.05
"""From this share on, it is worth saying that tested texts or images were seen in training."""
LEADING_COLUMNS, LEADING_SHARE = 3, 0.05


@dataclass(frozen=True)
class Caveats:
    certificate: Certificate
    findings: Findings

    @property
    def task(self) -> TaskWord:
        return TaskWord.of(self.findings.settings.columns.task)

    def model(self) -> Iterator[str]:
        """What the model is, and which columns carry it."""
        c, columns = self.certificate, self.findings.settings.columns
        if c.learner == "predictions":
            yield f"What was tested is your column {columns.predictions!r}; nothing was trained."
            return
        trained = self.task.counted(c.tasks["source"] + c.tasks["validation"])
        description = LEARNERS[c.learner].description
        scale = {
            "plain": "",
            "log": f", on the logarithm of {c.target['column']!r}",
            "own": f", with {c.target['column']!r} relative to each {self.task.one}'s own level",
        }[self.findings.reading.scale]
        yield f"The model is {description} ({c.learner}). It was trained on {trained}{scale}."
        leading = [name for name, share in c.reliance.items() if share >= LEADING_SHARE]
        leading = leading[:LEADING_COLUMNS] or list(c.reliance)[:LEADING_COLUMNS]
        if leading:
            whether = "it is" if len(leading) == 1 else "these are"
            yield (
                f"Its predictions lean most on {joined([repr(name) for name in leading])}. Make "
                f"sure that {whether} known before {c.target['column']!r} is."
            )

    def method(self) -> Iterator[str]:
        """How the tasks were split, and the learner and the encoders chosen."""
        c, choice = self.certificate, self.findings.choice
        yield (
            f"There were {c.tasks['source']:,} source, {c.tasks['validation']:,} validation and "
            f"{c.tasks['certificate']:,} certificate tasks. The first two kinds train the model, "
            "and the last only tests it."
        )
        if len(choice.compared) > 1:
            yield (
                f"The learner was chosen from {len(choice.compared)}, by their losses on "
                f"{counted(choice.tasks, 'training task')} that each fit had not seen."
            )
            if c.loss in COUNTING:
                yield (
                    f"The choice adds the Brier score to the {LOSS_WORDS[c.loss]}, which alone is "
                    "mostly noise where a class is rare."
                )
        for medium, encoder in self.findings.reading.encoders.items():
            sentence = f"The encoder of {PLURAL[medium]} is {encoder.name}"
            if encoder.tried > 1:
                tasks = counted(encoder.tasks, "training task")
                sentence += f", which was chosen from {encoder.tried} on {tasks}"
            yield f"{sentence}."

    def special_conditions(self) -> Iterator[str]:
        """What this run's guarantee assumes beyond the usual, and nothing here can check."""
        settings, many = self.findings.settings, self.task.many
        # The headline has said so of the certified predictions, but not how to mend it.
        if settings.columns.against or (settings.columns.predictions and not settings.holdout):
            advice = (
                "" if settings.holdout else f" Name the {many} that it did not see in --holdout."
            )
            yield (
                f"The figures for {listed(settings.columns.given, 2)} hold only if the model that "
                f"made those predictions never saw the {many} tested.{advice}"
            )
        if self.findings.reading.encoders:
            yield (
                f"The guarantee holds only if the pretrained encoder was not trained on these "
                f"{many}, which cannot be checked here."
            )
        for name, share in self.findings.reading.familiar.items():
            if share >= FAMILIAR:
                yield (
                    f"{percent(share)} of the rows tested have a value of {name!r} that training "
                    f"saw too. New {many} whose values are more often new may do worse."
                )
        if settings.holdout:
            yield (
                f"You named the {many} to test on. They speak for new ones that arise as they did, "
                "and for the whole table only if you picked them at random."
            )

    def scope(self) -> Iterator[str]:
        """All that the guarantee assumes."""
        c, one, many = self.certificate, self.task.one, self.task.many
        unseen = " that neither training nor the choice saw" if self.findings.trains else ""
        sized = f" that have more than {counted(c.labels, 'row')}" if c.labels else ""
        yield (
            f"All this rests on {self.task.counted(len(self.findings.chosen.task))}{unseen}. Each "
            f"counts equally, whatever its size. It covers new {many} like them{sized}."
        )
        yield f"New {many} must arise as yours did, and no two may share people or copied rows."
        yield from self.special_conditions()
        if c.labels and c.order is None:
            yield (
                f"A new {one}'s labels must be a random choice of its rows. If they are its "
                "earliest rows, run again with --order."
            )
        elif c.labels:
            yield (
                f"Each {one}'s labels are its first rows by {c.order!r}, and its later rows are "
                f"scored. That covers drift within one {one}, but not later {many} that differ."
            )
        yield (
            f"The limits that are {sure(c.delta)} hold together, for one run. If you try several "
            "settings or tables and keep the best, you are less sure than that."
        )

    def readings_in_doubt(self) -> Iterator[str]:
        """How columns and the loss were read, where the user may have meant something else."""
        column, classes = self.certificate.target["column"], self.findings.reading.classes
        if len(classes) > 2 and all(name.lstrip("-").isdigit() for name in classes):
            yield (
                f"{column!r} was read as {len(classes)} classes. If it is a quantity, set the "
                "target type to number."
            )
        if self.certificate.loss in ("poisson", "tweedie"):
            yield (
                "A prediction of 0 would have an infinite deviance, so a prediction counts as at "
                f"least {AMOUNT_FLOOR:.6f} times its row's target."
            )
        for name in self.findings.reading.probabilities:
            yield f"{name!r} was read as the probability of {classes[-1]!r}."
        c = self.certificate
        if not any(c.features.values()) and not c.learner.startswith("predictions"):
            yield (
                f"No column could serve as a feature, so each {self.task.one} gets one answer for "
                "all its rows."
            )

    def reading(self) -> Iterator[str]:
        """How every column was read."""
        c, classes = self.certificate, self.findings.reading.classes
        column = c.target["column"]
        if classes:
            yield f"The target {column!r} has the classes {listed(classes, 10)}."
        elif c.target["range"] is None:
            yield f"The target {column!r} is a number, with no declared range."
        else:
            low, high = c.target["range"]
            yield (
                f"The target {column!r} is a number from {low:,.9g} to {high:,.9g}, as you "
                "declared. Predictions stay in that range."
            )
        yield from self.readings_in_doubt()
        if c.loss == "log":
            yield f"The log loss counts a probability below {LOG_FLOOR:g} as {LOG_FLOOR:g}."
        for kind, names in c.features.items():
            if names and kind != "encoders":
                yield f"These columns were read as {kind}: {listed(names, 60)}."
        yield from list(self.exclusions()) or ["No task, row or feature was left out."]

    def exclusions(self) -> Iterator[str]:
        c, excluded = self.certificate, self.certificate.excluded
        if count := excluded["small_tasks"]:
            yield (
                f"The guarantee does not cover the {self.task.counted(count)} with at most "
                f"{counted(c.labels, 'labelled row')}. Those served for training only."
            )
        if count := excluded["undefined_tasks"]:
            yield (
                f"The guarantee does not cover the {self.task.counted(count)} whose scored rows "
                f"hold one class only, since the {LOSS_WORDS[c.loss]} is undefined there."
            )
        if count := excluded["rows_without_target"]:
            yield f"Left out: {counted(count, 'row')} with no target (empty, or a mark such as NA)."
        if count := excluded["rows_without_task"]:
            yield f"Left out: {counted(count, 'row')} with no {self.task.one}."
        by_reason: dict[str, list[str]] = {}
        for name, reason in excluded["columns"].items():
            by_reason.setdefault(reason, []).append(name)
        for reason, names in by_reason.items():
            yield f"Left out as {reason}: {listed(names, 8)}."
