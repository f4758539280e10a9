"""What `plan` returns, and the same in sentences."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from transferbounds.core.words import counted
from transferbounds.evaluation.loss_names import LOSS_WORDS
from transferbounds.results.wording import amount, at_worst, span, wrapped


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
        if not (run := self.certified):
            yield "Certified: nothing, as no data were used."
            return
        met = self.error is not None and run["upper"] <= self.error and run["delta"] <= self.delta
        yield (
            f"Certified: {_sizes(run)} gave a mean {LOSS_WORDS[self.loss]} of about "
            f"{amount(run['estimate'], self.loss)}, and "
            f"{at_worst(run['upper'], self.loss)} at δ = {run['delta']:g}."
            + (" That already meets your goal." if met else "")
        )

    def _extrapolated(self) -> Iterator[str]:
        plan = self.extrapolated
        bound = f"a bound of about {amount(plan['upper'], self.loss)} at δ = {self.delta:g}"
        if plan.get("low") is not None:
            bound += f" (with an 80% chance, {span(plan['low'], plan['high'], self.loss)})"
        if self.status == "unreachable":
            yield (
                f"Extrapolated, not certified: a bound of {amount(self.error or 0, self.loss)} is "
                f"unreachable. The best is {bound}, even with {_sizes(plan).rstrip(',')}."
            )
            return
        estimate = amount(plan["estimate"], self.loss)
        bound += f", from an estimate of {estimate}" if self.certified else ""
        yield (
            f"Extrapolated, not certified: {_sizes(plan)} would give {bound}. "
            f"That costs {plan['cost']:,.10g}"
            + (", the least that was found." if self.status == "reachable" else ".")
        )
        if self.certified and plan["low"] is None:
            yield "The run's tasks are too few, or too alike, to say how far off this may be."
        elif self.certified and self.status == "reachable":
            yield f"The chance that such a run meets your goal is about {plan['chance']:.0%}."


def _sizes(sizes: dict[str, Any]) -> str:
    return (
        f"{counted(sizes['tasks'], 'task')} of {counted(sizes['samples'], 'sample')}, "
        f"and {counted(sizes['labels'], 'label')} from the new task,"
    )
