"""What `certify_scores` found, in sentences, for the terminal and the report alike."""

from dataclasses import dataclass
from decimal import Decimal
from math import floor, log10

import numpy as np

from transferbounds.data.scores import Scores
from transferbounds.evaluation.estimates.spread_model import Spread
from transferbounds.results.result import Summary
from transferbounds.results.scores.certificate import ScoresCertificate
from transferbounds.results.spread_sentences import spread_sentences, with_interval
from transferbounds.results.wording import (
    DOWN,
    NEAREST,
    OVER_TABLES,
    UP,
    TaskWord,
    percent,
    sure,
)


@dataclass(frozen=True)
class ScoresSentences:
    """The sentences about one certificate, in the table's own words and units."""

    certificate: ScoresCertificate
    scores: Scores

    @property
    def task_word(self) -> TaskWord:
        """Tasks are called by their column's name."""
        return TaskWord.of(self.scores.columns.task or [])

    def summary(self) -> Summary:
        """All of it, as the command prints it."""
        warnings = [f"Warning: {warning}" for warning in self.certificate.warnings]
        paragraphs = [warnings, self.comparison(), self.single_tasks(), self.spread(), self.scope()]
        return Summary(self.headline(), paragraphs)

    def headline(self) -> list[str]:
        """The mean score and its limit."""
        found, word = self.certificate, self.task_word
        direction = "higher" if found.higher_is_better else "lower"
        measured = (
            f"Over the {word.counted(found.tasks)}, the mean of {found.score} is "
            f"{self.number(found.estimate)} ({direction} is better)."
        )
        if found.limit is None:
            limit = "has no guaranteed limit without --score-range, the range of possible scores"
        else:
            limit = f"is {self._at_worst(found.limit)} ({sure(found.delta)})"
        return [measured, f"Its mean over new {word.many} {limit}."]

    def single_tasks(self) -> list[str]:
        """The guarantees on the score of one task."""
        found, word = self.certificate, self.task_word
        sentences = []
        for share, level in (("half", found.typical), ("90%", found.most_tasks)):
            if level is None:
                sentences.append(
                    f"The {word.many} are too few for a guarantee on {share} of new ones."
                )
                break
            sentences.append(
                f"On {share} of all new {word.many} or more, {found.score} is "
                f"{self._at_worst(level)} ({sure(found.delta)})."
            )
        next_task = (
            f"{OVER_TABLES}, the chance is at least "
            f"{percent(found.next_task['probability'], DOWN)} that {found.score} is "
            f"{self._at_worst(found.next_task['level'])} on the next {word.one}."
        )
        return [*sentences, next_task]

    def spread(self) -> list[str]:
        """The random-effects estimate, and how it treats sampling noise within a task."""
        found, word = self.certificate, self.task_word.one
        if found.spread is None:
            return []
        spread = Spread(**found.spread)
        if found.luck != "included":
            how = (
                "Each score is a count over its rows, so that luck is binomial."
                if found.luck == "counts"
                else "That luck is judged from how much more the small tasks scatter."
            )
            new_task, typical = spread_sentences(spread, "score", word, self.number)
            return [f"{new_task} {how}", typical]
        why = (
            "With --rows, the two can often be separated."
            if self.scores.rows is None
            else "The numbers of rows do not show how much of it is luck."
        )
        return [
            "A random-effects estimate, which assumes a normal spread and is no guarantee, puts "
            f"a new {word}'s score between "
            f"{self.number(spread.new_task_low)} and {self.number(spread.new_task_high)} (95% "
            f"prediction interval). That mixes true differences with the luck of the rows. {why}",
            f"It puts the median {word}'s score at {with_interval(spread, self.number)}.",
        ]

    def comparison(self) -> list[str]:
        """The paired comparison with the other system, if there is one."""
        found, other, many = self.certificate, self.scores.columns.against, self.task_word.many
        if other is None:
            return []
        gain, wins = found.gains["against"], found.wins["against"]
        won, tied, lost = (
            round(found.tasks * share) for share in (wins["estimate"], wins["tied"], wins["lost"])
        )
        sentences = [f"The mean of {other} is {self.number(found.baselines['against'])}."]
        if tied < found.tasks:
            sentences[0] += f" {self._verdict()}"
        if gain["lower"] is not None and gain["lower"] > 0:
            least = self._difference(gain["lower"], DOWN)
            sentences.append(
                f"Over new {many}, it is better by at least {least} on average "
                f"({sure(found.delta)})."
            )
        elif gain["low"] is not None and gain["low"] > 0:
            lacking = f"{found.tasks:,} are too few for that"
            if gain["lower"] is None:
                lacking = "that takes --score-range"
            sentences.append(
                f"That is an estimate. A guarantee would have to rule out rare {many} on which it "
                f"does far worse, and {lacking}."
            )
        record = (
            f"Of these {many}, {found.score} wins on {won:,}, ties on {tied:,} and loses on "
            f"{lost:,}."
        )
        if wins["lower"] is not None and wins["lower"] >= 0.01:
            share = percent(wins["lower"], DOWN)
            record += f" It wins on at least {share} of new ones ({sure(found.delta)})."
        return [*sentences, record]

    def scope(self) -> list[str]:
        """When the guarantees hold."""
        return [
            f"All this holds if the {self.task_word.many} are independent, new ones arise as these "
            "did, and the scores played no part in training, tuning or choosing the system. The "
            "table cannot show whether that is so."
        ]

    def number(self, value: float, rounding: str = NEAREST) -> str:
        """A score, to three digits or to as many as tell the tasks apart."""
        places = _places(value, 3)
        if deviation := float(np.std(self.scores.values)):
            # Scores that are equal but for floating-point rounding must not ask for 17 digits.
            places = max(places, min(_places(deviation, 2), places + 6))
        if value == 0 or abs(value) < deviation / 10:
            places = max(_places(deviation, 3), 0)
        return _rounded(value, places, rounding) + ("%" if self.scores.in_percent else "")

    def _difference(self, value: float, rounding: str = NEAREST) -> str:
        unit = " points" if self.scores.in_percent else ""
        return _rounded(value, _places(value, 2), rounding) + unit

    def _at_worst(self, limit: float) -> str:
        """The limit as "at least x" or "at most x", rounded so that the claim only weakens."""
        if self.certificate.higher_is_better:
            return f"at least {self.number(limit, DOWN)}"
        return f"at most {self.number(limit, UP)}"

    def _verdict(self) -> str:
        """Calls the system better or worse only if the paired 95% interval excludes 0."""
        gain, name = self.certificate.gains["against"], self.certificate.score
        estimate, low, high = gain["estimate"], gain["low"], gain["high"]
        if low is None or high is None:
            return f"The {self.task_word.many} are too few or too alike for a paired interval."
        if low <= 0 <= high:
            return (
                f"There is no clear difference: on average, {name} may be anything from "
                f"{self._difference(-low)} worse to {self._difference(high)} better (paired 95% "
                "interval)."
            )
        least, most = sorted([abs(low), abs(high)])
        ends = f"{_rounded(least, _places(least, 2), NEAREST)} to {self._difference(most)}"
        return (
            f"On average, {name} is {'better' if low > 0 else 'worse'} by about "
            f"{self._difference(abs(estimate))} (paired 95% interval {ends})."
        )


def _places(value: float, digits: int) -> int:
    """The decimal places that show so many significant digits."""
    return digits - 1 - floor(log10(abs(value))) if value else 0


def _rounded(value: float, places: int, rounding: str) -> str:
    # Twelve digits drop the floating-point error that would round 0.3 up to 0.301.
    exact = Decimal(f"{value:.12g}").quantize(Decimal(1).scaleb(-places), rounding)
    return f"{exact:z,f}" if abs(places) < 12 else f"{exact:ze}"
