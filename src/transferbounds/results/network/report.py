"""A network's certificate in sentences, and as a page."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from transferbounds.core.words import counted
from transferbounds.pac_bayes.evidence import Evidence
from transferbounds.results.result import Summary
from transferbounds.results.wording import UP, amount, sure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from transferbounds.results.network.certificate import NetworkCertificate

_PRIORS = {
    "random": "The prior was centred on fresh random weights, and saw no data.",
    "learned": "The prior was trained on data that were set apart, and those are not scored.",
    "given": "The prior was centred on the weights that the network came with. The guarantee holds "
    "only if those weights never saw these rows, which nothing here can check.",
    "transferred": "The prior was the posterior that the earlier tasks gave.",
}


def _rate(error: float) -> str:
    return amount(error, "error")


def _limit(error: float) -> str:
    return amount(error, "error", UP)


def _headline(c: "NetworkCertificate") -> list[str]:
    if c.covers == "new" and c.head == "learned":
        rows = counted(c.labels + c.rows // c.tasks, "row")
        scope = f"on average over new tasks like these, once it has learned from {rows} of each"
    elif c.covers == "new":
        scope = f"on average over new tasks like these, given {counted(c.labels, 'label')} of each"
    elif c.tasks == 1:
        scope = "on new rows of this task"
    else:
        scope = f"on new rows, on average over these {c.tasks:,} tasks"
    lines = [f"The network's error is at most {_limit(c.upper)} {scope} ({sure(c.delta)})."]
    if c.status == "vacuous":
        lines.append(f"That says nothing, since guessing errs on {_rate(c.trivial)}.")
    return lines


def _measured(c: "NetworkCertificate") -> list[str]:
    return [
        f"On the {counted(c.rows, 'scored training row')} its mean error is {_rate(c.estimate)}, "
        f"and that of guessing is {_rate(c.trivial)}.",
        f"The bound pays {c.kl:,.0f} nats for what {counted(c.weights, 'weight')} learned"
        + (", heads included." if (c.covers, c.head) == ("seen", "learned") else "."),
    ]


def _about_the_prior(c: "NetworkCertificate") -> list[str]:
    sentences = [_PRIORS[c.prior]]
    if c.prior != "random":
        sentences.append(
            f"Before this training, the network at its centre errs on {_rate(c.prior_estimate)} of "
            f"the same rows, which as a held-out test gives at most {_limit(c.prior_upper)}. That "
            "is a separate statement about another network, with its own chance of failing."
        )
    return sentences


def _advice(c: "NetworkCertificate") -> list[str]:
    """What could help a bound that says nothing."""
    if c.status != "vacuous":
        return []
    if c.estimate >= 0.9 * c.trivial:
        return ["The network learned little. Try more steps or labels, or another network."]
    more = "tasks" if c.covers == "new" else "rows"
    return [f"More {more}, a smaller network or a learned prior may give a lower bound."]


def _warnings(c: "NetworkCertificate") -> list[str]:
    if not c.settings.get("allow_repeats"):
        return []
    return ["Repeated rows were allowed. The limit holds only if equal rows are separate draws."]


def summary(c: "NetworkCertificate") -> Summary:
    return Summary(_headline(c), [_warnings(c), _measured(c), _about_the_prior(c), _advice(c)])


def _conditions(c: "NetworkCertificate") -> list[str]:
    if c.covers == "seen":
        sampling = [
            "Each task's rows were drawn independently, and its new rows are drawn as those were.",
            f"A task's head is built from the same {counted(c.labels, 'row')} as in training.",
            "The limit is on the mean over these tasks. It says nothing of any other task.",
        ]
    else:
        sampling = [
            "The tasks were drawn independently, and a new task is drawn as they were. New tasks "
            "of the same classes are not tasks of new classes.",
            "The limit is on the mean over new tasks, and one task can do worse.",
        ]
    if c.settings["dealings"] > 1:
        sampling.append("Within a task, the order of the rows of one class means nothing.")
    runs = c.settings.get("choices", 1)
    listed = "the only one planned" if runs == 1 else f"one of at most {runs:,} that were listed"
    return [
        *sampling,
        f"This run was {listed} before any result on these rows was seen. A network, prior or "
        "seed that was designed after such a result needs fresh rows.",
        "No example occurs twice, not even shifted, rotated or otherwise altered.",
        "The rows were not scaled or selected with the help of other scored rows.",
        "It is about the stored network alone. Further training voids it.",
    ]


def _parts(c: "NetworkCertificate") -> list[tuple[str, str]]:
    parts = [
        ("Scored tasks", f"{c.tasks:,}"),
        ("Scored rows", f"{c.rows:,}"),
        ("Training error", _rate(c.estimate)),
        ("Nats for the drawn weights, ln(dQ/dP)", f"{c.terms['log_ratio']:,.1f}"),
        ("Nats for the choice of scales, draw and run", f"{c.terms['log_choices']:,.1f}"),
    ]
    if c.head == "learned":
        parts.append(("Nats for a task's head, on average", f"{c.terms['head_log_ratio']:,.1f}"))
    return [*parts, ("δ", f"{c.delta:g}"), ("Bound", _limit(c.upper))]


def _draw_errors(c: "NetworkCertificate", errors: np.ndarray, axes: "Axes") -> None:
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    from transferbounds.results.page import GUESS_COLOUR, LIMIT_COLOUR, MODEL_COLOUR

    top = min(1.0, 1.05 * max(errors.max(), c.upper, c.trivial))
    axes.hist(errors, bins=40, range=(0, top), color=MODEL_COLOUR, label="tasks")
    axes.axvline(c.upper, color=LIMIT_COLOUR, linestyle="--", label="limit on the true mean")
    axes.axvline(c.trivial, color=GUESS_COLOUR, linestyle=":", label="guessing")
    axes.set(xlabel="training error of a task", ylabel="tasks")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))


def report(c: "NetworkCertificate", evidence: Evidence) -> str:
    # Imported here, since only a run with a folder needs matplotlib.
    from transferbounds.results.page import chart, render_page

    errors = evidence.errors.reshape(c.tasks, -1).mean(axis=1)
    return render_page(
        "network.html",
        headline=_headline(c),
        status=c.status,
        warnings=_warnings(c),
        measured=_measured(c) + _advice(c),
        errors=chart(partial(_draw_errors, c, errors)),
        prior=_about_the_prior(c),
        parts=_parts(c),
        conditions=_conditions(c),
        settings=[(name, value) for name, value in c.settings.items() if value is not None],
    )
