"""What a certificate says, in whole sentences, for the terminal and the report alike.

A difference is stated only where it passes the noise between tasks. A sentence that speaks of new
tasks carries its claims, with the figures as they are printed, so that a study can set each
against the truth.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import floor
from typing import NamedTuple

from transferbounds.core.words import counted
from transferbounds.evaluation.differences import clearly_above
from transferbounds.evaluation.guarantees import won
from transferbounds.evaluation.loss_names import LOSS_WORDS, NUMERIC
from transferbounds.evaluation.tables.findings import Findings
from transferbounds.results.tables.certificate import Certificate
from transferbounds.results.wording import (
    DOWN,
    OVER_TABLES,
    UP,
    TaskWord,
    amount,
    at_worst,
    joined,
    percent,
    rounded,
    span,
    sure,
)

FEW_TASKS = 8
"""With fewer, the share of tasks won is not worth stating."""
# For a baseline that the sentence before has named in full.
_SHORT_WORDS = {
    "guess": "guessing",
    "target_only": "learning from the labels alone",
    "pooled": "the linear model",
    "last_label": "the last label",
    "against": "the other model",
}


class Claim(NamedTuple):
    statement: str
    """The name of a guarantee, or `better_than_<baseline>` or `worse_than_<baseline>`."""
    limit: float


class Sentence(NamedTuple):
    text: str
    claims: tuple[Claim, ...] = ()


def baseline_words(name: str, task: TaskWord) -> str:
    return {
        "guess": "guessing one answer for all",
        "target_only": f"learning from each {task.one}'s own labels alone",
        "pooled": f"one linear model for all {task.many}",
        "last_label": f"repeating each {task.one}'s last label",
        "against": "the other model",
    }[name]


@dataclass(frozen=True)
class Sentences:
    certificate: Certificate
    findings: Findings

    @property
    def task(self) -> TaskWord:
        return TaskWord.of(self.findings.settings.columns.task)

    @property
    def loss_name(self) -> str:
        return LOSS_WORDS[self.certificate.loss]

    def headline(self) -> list[Sentence]:
        """The guarantee, what was measured, and how that compares."""
        lines = [self._main_guarantee(), self._measured(), self._verdict()]
        if self.certificate.upper is None:
            lines.append(
                Sentence(
                    "Rare, huge errors could move the mean anywhere, so it gets a guarantee only "
                    "with --target-range LOW HIGH, a range that must be known beforehand and never "
                    "read off the table."
                )
            )
        return lines

    def single_tasks(self) -> Iterator[Sentence]:
        """What the headline leaves to say about one new task."""
        c = self.certificate
        if c.upper is not None and (levels := self._levels()):
            yield Sentence(f"You can also be {sure(c.delta)} that {levels.text}.", levels.claims)
        if c.upper is not None or self._levels():
            following = self._next_task()
            yield Sentence(f"{OVER_TABLES}, {following.text}.", following.claims)
        if c.status == "vacuous" and self._clearly_worse("guess", c.learner):
            yield Sentence(
                f"So few {self.task.many} cannot rule out rare, very bad ones. The limit on the "
                "mean allows for those, and so is far from what was measured."
            )
        if self.findings.details.missed_total:
            yield Sentence(self.findings.details.missed_total)
        event = self.findings.details.event
        if event and event.is_rare and c.loss == "error":
            yield Sentence(
                f"Only {event.share:.1%} of the rows are {event.name!r}, so the error says little: "
                "a model that never gives that answer errs on just those. Try --loss auc."
            )

    def comparisons(self) -> Iterator[Sentence]:
        """The model against each baseline in full, and what cross-validation found."""
        c = self.certificate
        for other in reversed(self.findings.baselines):
            if other != c.learner:
                yield self._comparison(other)
        if "target_only" in c.wins and self._clearly_worse("pooled", "target_only"):
            yield Sentence(
                f"Plain pooling hurts here: {baseline_words('pooled', self.task)} is clearly worse "
                f"than {baseline_words('target_only', self.task)}."
            )
        folds = c.cross_validated
        if folds and folds["trained_on"]:
            yield Sentence(
                f"Cross-validation, which trains on {self.task.counted(int(folds['trained_on']))} "
                f"at a time, gives a mean {self.loss_name} of {amount(folds['estimate'], c.loss)} "
                f"(95% interval {span(folds['low'], folds['high'], c.loss)}). That is no "
                "guarantee, and those are other fits than the certified one."
            )

    def _main_guarantee(self) -> Sentence:
        """On the mean if it can be limited, and otherwise the best that needs no range."""
        c = self.certificate
        if c.upper is not None:
            body = (
                f"you can be {sure(c.delta)} that the model's mean {self.loss_name} over new "
                f"{self.task.many}{self._covered()} is {at_worst(c.upper, c.loss)}"
            )
            if c.status == "vacuous":
                body += ", a limit that is no better than guessing"
            claims: tuple[Claim, ...] = (self._limit("mean", c.upper),)
        elif levels := self._levels():
            body, claims = f"you can be {sure(c.delta)} that {levels.text}", levels.claims
        else:
            following = self._next_task()
            body, claims = following.text, following.claims
        conditions = "This holds for one run: not if you try several settings and keep the best"
        if column := self.findings.settings.columns.predictions:
            conditions += f", nor if the model behind {column!r} saw the {self.task.many} tested"
        return Sentence(f"{self._labels()}, {body}. {conditions}.", claims)

    def _labels(self) -> str:
        c, one = self.certificate, self.task.one
        if not c.labels:
            return f"With no labels from a new {one}"
        if c.order is None:
            return f"With {counted(c.labels, 'randomly chosen label')} from a new {one}"
        rows = "row" if c.labels == 1 else f"{c.labels:,} rows"
        return f"With labels for a new {one}'s first {rows} by {c.order!r}"

    def _levels(self) -> Sentence | None:
        """A clause about half of the tasks and about most of them."""
        c, claims = self.certificate, []
        parts: list[str] = []
        for statement, level, share in (
            ("typical", c.typical, "half"),
            ("most_tasks", c.most_tasks, "90%"),
        ):
            if level is None:
                continue
            limit = at_worst(level, c.loss)
            whom = f"{share} of new {self.task.many}{self._covered()}"
            first = f"{whom} will show {self._measured_loss()} of {limit}"
            parts.append(f"{share} of them {limit}" if parts else first)
            claims.append(self._limit(statement, level))
        return Sentence(", and ".join(parts), tuple(claims)) if parts else None

    def _next_task(self) -> Sentence:
        """A clause about one new task."""
        c, level = self.certificate, self.certificate.next_task["level"]
        return Sentence(
            f"the chance is at least {percent(c.next_task['probability'], DOWN)} that your next "
            f"{self.task.one}{self._covered()} will show {self._measured_loss()} of "
            f"{at_worst(level, c.loss)}",
            (self._limit("next_task", level),),
        )

    def _covered(self) -> str:
        """What narrows the tasks of a guarantee: some losses are undefined with one class."""
        if self.certificate.excluded["undefined_tasks"]:
            classes = self.findings.reading.classes
            both = " and ".join(map(repr, classes))
            return f" with both {both}" if len(classes) == 2 else " with two classes or more"
        return ""

    def _measured_loss(self) -> str:
        """One task's loss, which includes the luck of its rows."""
        name = f"mean {self.loss_name}" if self.certificate.loss in NUMERIC else self.loss_name
        return f"{'an' if name[0] in 'eA' else 'a'} {name}"

    def _rivals(self) -> list[str]:
        """The plainest baselines, and the one that the reader would most likely use otherwise."""
        c = self.certificate
        others = [name for name in ("against", "target_only", "pooled") if name in c.wins]
        others = [name for name in others if name != c.learner][:1]
        always = [name for name in ("guess", "last_label") if name in c.wins and name != c.learner]
        return [*always, *others]

    def _measured(self) -> Sentence:
        c, tested = self.certificate, len(self.findings.chosen.task)
        column = c.target["column"]
        units = {
            "absolute": f" in units of {column!r}",
            "squared": f" in units of {column!r} squared",
        }
        theirs = [
            f"{amount(self.findings.mean(name), c.loss)} for {baseline_words(name, self.task)}"
            for name in self._rivals()
        ]
        against = f", against {joined(theirs)}" if theirs else ""
        return Sentence(
            f"On the {self.task.counted(tested)} tested, its mean {self.loss_name} was "
            f"{amount(c.estimate, c.loss)}{units.get(c.loss, '')}{against}."
        )

    def _verdict(self) -> Sentence:
        c, rivals = self.certificate, self._rivals()
        hurts = "target_only" in c.wins and self._standing("target_only") == "worse"
        if hurts and "target_only" not in rivals:
            rivals.append("target_only")
        clauses, claims = [], []
        for standing, words in self._verdict_words().items():
            names = [name for name in rivals if self._standing(name) == standing]
            if names:
                connective = "or" if standing == "unclear" else "and"
                them = joined([_SHORT_WORDS[name] for name in names], connective)
                if len(names) > 1 and names == self._rivals():
                    them = "any of them" if standing == "unclear" else "each of them"
                clauses.append(words.format(them))
            if standing != "unclear":
                claims += [Claim(f"{standing}_than_{name}", 0.0) for name in names]
        text = f"In that comparison, which is no guarantee, it {', but '.join(clauses)}."
        if hurts:
            text += f" Transfer hurts here: a new {self.task.one} is better off on its own."
        elif c.learner in ("guess", "target_only", "last_label") and self.findings.choice.tasks:
            text += (
                f" Learning from other {self.task.many} did not help when the learner was chosen, "
                f"so the model amounts to {baseline_words(c.learner, self.task)}."
            )
        return Sentence(text if clauses else "", tuple(claims))

    def _verdict_words(self) -> dict[str, str]:
        if self.findings.largest_loss is None:
            return {
                "better": "beats {} clearly more often than it loses",
                "worse": "loses to {} clearly more often than it wins",
                "unclear": "is not clearly ahead of or behind {}",
            }
        return {
            "better": "is clearly better than {}",
            "worse": "is clearly worse than {}",
            "unclear": "is not clearly different from {}",
        }

    def _comparison(self, other: str) -> Sentence:
        c, theirs, standing = self.certificate, self.findings.mean(other), self._standing(other)
        size = amount(abs(theirs - c.estimate), c.loss, gain=True)
        found = f"the model is {standing} by about {size} on average"
        if self.findings.largest_loss is None:
            side = "lower" if c.estimate < theirs else "higher"
            found = f"the model's mean was {size} {side} on the {self.task.many} tested"
        elif standing == "unclear":
            found = "the model shows no clear difference on average"
        text = f"Against {baseline_words(other, self.task)} ({amount(theirs, c.loss)}), {found}."
        claims = []
        least_gain = c.gains[other]["lower"] if other in c.gains else None
        if least_gain is not None and least_gain > 0:
            least = amount(least_gain, c.loss, DOWN, gain=True)
            text += f" You can be {sure(c.delta)} that the gain is at least {least}."
            claims.append(Claim(f"gain_over_{other}", float(rounded(least_gain, c.loss, DOWN))))
        if len(self.findings.chosen.task) >= FEW_TASKS:
            wins = c.wins[other]
            lost = won(self.findings.test_losses[other], self.findings.chosen).mean()
            text += (
                f" It won on {percent(wins['estimate'])} of the {self.task.many} tested, and lost "
                f"on {percent(lost)}."
            )
            if wins["lower"] is not None and wins["lower"] >= 0.5:
                text += (
                    f" You can be {sure(c.delta)} that it wins on at least "
                    f"{percent(wins['lower'], DOWN)} of new ones."
                )
                claims.append(Claim(f"wins_over_{other}", floor(100 * wins["lower"]) / 100))
        return Sentence(text, tuple(claims))

    def _standing(self, other: str) -> str:
        if self._clearly_worse(other, self.certificate.learner):
            return "better"
        return "worse" if self._clearly_worse(self.certificate.learner, other) else "unclear"

    def _clearly_worse(self, first: str, second: str) -> bool:
        """By the mean loss; or, if that has no largest value, by the tasks won and lost.

        A few huge losses that no tested task shows could reverse any difference of such means.
        """
        one, other = self.findings.test_losses[first], self.findings.test_losses[second]
        if self.findings.largest_loss is None:
            return clearly_above(won(other, one), won(one, other))
        return clearly_above(one.mean, other.mean)

    def _limit(self, statement: str, limit: float) -> Claim:
        return Claim(statement, float(rounded(limit, self.certificate.loss, UP)))
