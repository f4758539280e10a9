"""What `certify` prints, and its page. Neither holds a cell, or names a task unasked."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from transferbounds.core.words import counted
from transferbounds.evaluation.estimates.calibration import Calibration
from transferbounds.evaluation.tables.findings import Findings
from transferbounds.learners.catalogue import LEARNERS
from transferbounds.results.result import Summary
from transferbounds.results.spread_sentences import (
    calibration_sentences,
    spread_sentences,
    with_interval,
)
from transferbounds.results.tables.caveats import Caveats
from transferbounds.results.tables.certificate import Certificate
from transferbounds.results.tables.sentences import Sentence, Sentences, baseline_words
from transferbounds.results.wording import amount


class LearnerRow(NamedTuple):
    name: str
    description: str
    chosen: bool
    choosing: str
    testing: str


@dataclass(frozen=True)
class Report:
    certificate: Certificate
    findings: Findings
    worst: int = 0
    """How many of the worst tasks to name."""

    @cached_property
    def sentences(self) -> Sentences:
        return Sentences(self.certificate, self.findings)

    @cached_property
    def caveats(self) -> Caveats:
        return Caveats(self.certificate, self.findings)

    @property
    def calibration(self) -> Calibration | None:
        event = self.findings.details.event
        return event.calibration if event else None

    def summary(self) -> Summary:
        """The answer first. What only explains it is left to the page."""
        caveats, worst = self.caveats, self._worst_tasks()
        single_tasks = _texts(self.sentences.single_tasks())
        if worst:
            named = ", ".join(f"{name!r} ({loss})" for name, loss in worst)
            single_tasks.append(f"The worst {self.sentences.task.many} tested were {named}.")
        return Summary(
            [line for line in _texts(self.sentences.headline()) if line],
            [
                [f"Warning: {warning}" for warning in self.certificate.warnings],
                single_tasks,
                self._spread(),
                self._calibration_in_brief(),
                [*caveats.model(), *caveats.special_conditions()],
                [*caveats.readings_in_doubt(), *caveats.exclusions()],
            ],
        )

    def page(self) -> str:
        # These import matplotlib, which a caller who wants only the sentences need not wait for.
        from transferbounds.results.page import render_page
        from transferbounds.results.tables.charts import draw_charts

        c, sentences, caveats = self.certificate, self.sentences, self.caveats
        event, calibration = self.findings.details.event, []
        if event and self.calibration:
            calibration = calibration_sentences(
                self.calibration, sentences.task.one, repr(event.name)
            )
        return render_page(
            "certificate.html",
            c=c,
            target=c.target["column"],
            task=sentences.task,
            loss_name=sentences.loss_name,
            status=c.status,
            headline=[line for line in _texts(sentences.headline()) if line],
            warnings=c.warnings,
            single_tasks=_texts(sentences.single_tasks()),
            spread=self._spread(),
            calibration=calibration,
            worst=self._worst_tasks(),
            event=event.name if event else None,
            thresholds=self._thresholds(),
            comparisons=_texts(sentences.comparisons()),
            scope=list(caveats.scope()),
            reading=[*caveats.model(), *caveats.reading()],
            method=list(caveats.method()),
            learners=list(self._learners()),
            delta_spent=list(self._delta_spent()),
            charts=draw_charts(c, self.findings),
            counted=counted,
            seed=self.findings.settings.seed,
        )

    def _spread(self) -> list[str]:
        spread, loss = self.findings.details.spread, self.certificate.loss
        if spread is None:
            return []

        def show(value: float) -> str:
            # The spread of an AUC is one already, where `amount` takes 1 − AUC.
            return amount(1 - value if loss == "auc" else value, loss)

        return spread_sentences(spread, self.sentences.loss_name, self.sentences.task.one, show)

    def _calibration_in_brief(self) -> list[str]:
        if self.calibration is None:
            return []
        show, one = "{:z,.2f}".format, self.sentences.task.one
        ratio, slope = self.calibration.observed_over_expected, self.calibration.slope
        sentences = [
            f"Observed over expected cases of {self.certificate.event!r} should be 1. It is "
            f"estimated at {with_interval(ratio, show)} for the typical {one}. A new {one}'s "
            "true ratio, apart from luck, is likely to lie between "
            f"{show(ratio.new_task_low)} and {show(ratio.new_task_high)}."
        ]
        if slope is not None:
            sentences.append(
                f"The calibration slope, which should also be 1, is {with_interval(slope, show)}."
            )
        return sentences

    def _worst_tasks(self) -> list[tuple[str, str]]:
        worst = self.findings.by_task().nlargest(self.worst)
        return [(str(name), amount(loss, self.certificate.loss)) for name, loss in worst.items()]

    def _thresholds(self) -> list[tuple[float, str, str, str]]:
        event = self.findings.details.event
        return [
            (each.threshold, f"{each.flagged:,}", f"{each.recall:.0%}", f"{each.precision:.0%}")
            for each in (event.thresholds if event and event.is_rare else [])
        ]

    def _learners(self) -> Iterator[LearnerRow]:
        c, choosing = self.certificate, self.findings.choice.losses
        tested = {name: loss for name, loss in c.baselines.items() if loss is not None}
        dropped = [name for name in c.baselines if name not in tested]
        for name in [*sorted(tested, key=tested.__getitem__), *dropped]:
            yield LearnerRow(
                name=name,
                description=LEARNERS[name].description,
                chosen=name == c.learner,
                choosing=amount(choosing[name], c.loss) if name in choosing else "",
                testing=amount(tested[name], c.loss) if name in tested else "dropped",
            )

    def _delta_spent(self) -> Iterator[tuple[str, str]]:
        task = self.sentences.task
        words = {
            "mean": "The limit on the mean",
            "most_tasks": f"The limit for 90% of {task.many}",
            "typical": f"The limit for half of the {task.many}",
            "gain": "The mean gain over",
            "wins": "The share of wins against",
        }
        for statement, delta in self.certificate.delta_spent.items():
            kind, _, baseline = statement.partition("_over_")
            if delta:
                rival = f" {baseline_words(baseline, task)}" if baseline else ""
                yield words[kind] + rival, f"{delta:.3g}"


def _texts(sentences: Iterator[Sentence] | list[Sentence]) -> list[str]:
    return [sentence.text for sentence in sentences]
