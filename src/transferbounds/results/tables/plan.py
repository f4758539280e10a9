"""What `plan` returns, and the same in sentences."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from transferbounds.core.words import counted
from transferbounds.evaluation.loss_names import LOSS_WORDS
from transferbounds.results.wording import amount, at_worst, span, sure, wrapped


@dataclass(frozen=True)
class Plan:
    """What to collect. Only `certified` is a guarantee. `print` gives it in sentences."""

    status: str
    """`reachable`, `unreachable`, or `forecast` if no error was asked for."""
    loss: str
    """That of the run."""
    error: float | None
    """As given."""
    delta: float
    """As given."""
    certified: dict[str, Any] | None
    """The run's own sizes, `estimate`, `upper` and `delta`; null for a theorem."""
    extrapolated: dict[str, Any]
    """`tasks`, `samples`, `labels`, `cost`, `estimate` and `upper`; if unreachable, of the lowest
    bound found. From a run also `low` and `high`, an 80% range for that bound, and the `chance`
    that it meets the goal; these are null under 5 certificate tasks."""
    assumptions: list[str]
    """What the extrapolation rests on, in sentences."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        return wrapped([self._certified(), self._extrapolated(), self.assumptions])

    def _certified(self) -> Iterator[str]:
        run = self.certified
        if not run:
            yield "No data were used, so nothing is certified."
            return
        yield (
            f"Your run had {_sizes(run)}, not counting tasks that are too small to test on. It "
            f"measured a mean {LOSS_WORDS[self.loss]} of {amount(run['estimate'], self.loss)}, "
            f"and guarantees {at_worst(run['upper'], self.loss)} ({sure(run['delta'])})."
        )
        if self.error is not None and run["upper"] <= self.error and run["delta"] <= self.delta:
            yield "That already meets your goal."

    def _extrapolated(self) -> Iterator[str]:
        plan = self.extrapolated
        guarantee = f"a {sure(self.delta)} guarantee of about {amount(plan['upper'], self.loss)}"
        if self.status == "unreachable":
            yield (
                f"By this forecast, a guarantee of {amount(self.error or 0, self.loss)} is "
                f"unreachable. Even {_sizes(plan)} would give only {guarantee}."
            )
        else:
            yield f"The forecast, which may be off, is that {_sizes(plan)} would give {guarantee}."
            cheapest = ", the least that was found" if self.status == "reachable" else ""
            yield f"That costs {plan['cost']:,.10g}{cheapest}."
        if not self.certified:
            return
        if plan["low"] is None:
            yield "The run's tasks are too few, or too alike, to say how far off this may be."
            return
        yield (
            "By the luck of the tasks, four such runs in five would end with a guarantee from "
            f"{span(plan['low'], plan['high'], self.loss)}."
        )
        if self.status == "reachable":
            yield f"The chance that one meets your goal is about {plan['chance']:.0%}."


def _sizes(sizes: dict[str, Any]) -> str:
    return (
        f"{counted(sizes['tasks'], 'task')} of {counted(sizes['samples'], 'row')} and "
        f"{counted(sizes['labels'], 'label')} from the new task"
    )
