"""What `fewshot` says, in the terminal and on its page. It names classes, but shows no example."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from transferbounds.core.examples import Examples
from transferbounds.core.pretrained_model import DEFAULTS
from transferbounds.core.words import counted
from transferbounds.evaluation.classes.checked_input import NO_ENCODER, ClassInput
from transferbounds.evaluation.classes.evaluate import ClassEvaluation, Trial
from transferbounds.evaluation.classes.guarantees import lowest_limit
from transferbounds.evaluation.differences import clearly_above
from transferbounds.learners.episodic.catalogue import DESCRIPTIONS
from transferbounds.results.fewshot.certificate import FewshotCertificate, rivals
from transferbounds.results.page import GUESS_COLOUR, LIMIT_COLOUR, MODEL_COLOUR, chart, render_page
from transferbounds.results.result import Summary
from transferbounds.results.wording import DOWN, OVER_TABLES, UP, amount, at_worst, percent, sure

_HARDEST_CLASSES = 5


@dataclass(frozen=True)
class FewshotReport:
    certificate: FewshotCertificate
    checked: ClassInput
    found: ClassEvaluation

    def summary(self) -> Summary:
        """What the command prints. The comparisons and the details are left to the page."""
        warnings = [f"Warning: {line}" for line in self.certificate.warnings]
        paragraphs = [
            self._why_the_limit_is_higher(),
            list(self._other_statements()),
            [self._model(), *self._assumptions()],
            warnings,
        ]
        return Summary(self._headline(), paragraphs)

    def page(self) -> str:
        c, chosen = self.certificate, self.found.chosen
        return render_page(
            "fewshot.html",
            c=c,
            headline=self._headline(),
            status=c.new_classes_status,
            warnings=c.warnings,
            why_higher=self._why_the_limit_is_higher(),
            other_statements=list(self._other_statements()),
            chart=chart(self.draw_errors),
            tasks=f"{len(chosen.losses.tasks):,}",
            hardest=self._hardest_classes(),
            model=self._model(),
            trials=[self._trial_row(each) for each in self.found.trials],
            comparisons=[self._comparison(*each) for each in rivals(self.found).items()],
            assumptions=list(self._assumptions()),
            samples=self._samples(),
            held_out=self.checked.names("certificate"),
            counted=counted,
            seed=self.checked.seed,
        )

    def _headline(self) -> list[str]:
        c = self.certificate
        task = f"{c.ways} new classes with {counted(c.shots, 'labelled example')} of each"
        held_out = f"{c.classes['certificate']:,} classes that it never learned from"
        lines = [
            f"On {task}, the model's mean error is {_at_most(c.new_classes_upper)} "
            f"({sure(c.delta)}).",
            f"Its measured error was {_rate(c.estimate)}, on {held_out}. Guessing gets "
            f"{_rate(c.trivial)} wrong.",
        ]
        if c.new_classes_status == "vacuous":
            lines.append("So the limit is vacuous: it promises nothing better than guessing.")
        return lines

    def _why_the_limit_is_higher(self) -> list[str]:
        c, groups = self.certificate, len(self.found.chosen.losses.groups)
        lowest = amount(lowest_limit(groups, c.delta_spent["new_classes"]), "error", DOWN)
        sentences = (
            f"The limit allows for new classes that are harder than those tested. The "
            f"{c.classes['certificate']:,} tested classes make {counted(groups, 'task')} with no "
            f"class in common, and from that even a faultless model could be promised no less than "
            f"{lowest}. More classes or fewer ways lower that floor."
        )
        if not self.checked.holds_out_all:
            sentences += (
                f" So does testing on all {sum(c.classes.values()):,} classes, which you get by "
                "fixing one encoder and --learners frozen_mean beforehand."
            )
        return [sentences]

    def _other_statements(self) -> Iterator[str]:
        c = self.certificate
        if c.added_class_upper is not None and c.added_class_estimate is not None:
            known = c.classes["source"] + c.classes["validation"]
            yield (
                f"Take a task of one new class and {c.ways - 1} of your {known:,} known classes, "
                "picked at random with labelled examples from your data. Over such tasks, the mean "
                "error on the new class is "
                f"{self._limit(c.added_class_upper)}. The measured error was "
                f"{_rate(c.added_class_estimate)}."
            )
        yield (
            f"On the {c.classes['certificate']:,} tested classes themselves, and only on the very "
            f"examples that you gave, the mean error is {self._limit(c.upper)}. That says "
            "nothing about new classes."
        )
        yield f"You can be {sure(c.delta)} that all these limits on the mean hold together."
        yield (
            f"{OVER_TABLES}, the chance is at least "
            f"{percent(c.next_task['probability'], DOWN)} that your next {c.ways} new classes "
            f"will show an error of {self._limit(c.next_task['level'])}, if each is scored on "
            f"{self._scored_examples()}."
        )

    def _scored_examples(self) -> str:
        """A class is scored on its share of the queries, or on all examples beyond its shots."""
        size, held_out = self.checked.size, self.checked.roles["certificate"]
        counts = np.minimum(
            self.checked.examples.sizes[held_out] - size.shots, size.queries // size.ways
        )
        if counts.min() == counts.max():
            return counted(int(counts.max()), "example")
        return f"{counts.min()} to {counts.max()} examples, as yours were"

    def _limit(self, limit: float) -> str:
        useless = "" if limit < self.certificate.trivial else ", which is no better than guessing"
        return f"{_at_most(limit)}{useless}"

    def _model(self) -> str:
        c, tried = self.certificate, len(self.found.trials)
        what = f"The model is {c.learner} on {_features(c.encoder)}. It {DESCRIPTIONS[c.learner]}."
        if tried == 1:
            return what
        return (
            f"{what} Of the {tried} that were tried, it erred least on "
            f"{c.classes['validation']:,} validation classes."
        )

    def _assumptions(self) -> Iterator[str]:
        c, origin = self.certificate, self.checked.origin
        yield (
            "The limits assume that new classes arise as yours did, that their labelled examples "
            "are a random choice, and that a task's classes are equally common."
        )
        if self.checked.holds_out_all:
            yield (
                "They also assume that you picked the encoder and the learner before you saw any "
                "result on these classes."
            )
        is_clinc = isinstance(origin, Examples) and origin.dataset == "clinc150"
        if is_clinc and c.encoder == DEFAULTS["text"]:
            yield (
                "This encoder became the default partly for its results on CLINC150, and the "
                "limits do not allow for that choice, so they may be a little too low."
            )
        elif c.encoder != NO_ENCODER:
            yield (
                "If the encoder was trained on these very examples or classes, it may do worse on "
                "others. That cannot be checked here."
            )

    def _comparison(self, name: str, rival: Trial) -> str:
        """On the same tasks. Whether a difference carries over to other classes is said apart."""
        chosen, gain = self.found.chosen, self.certificate.gains[name]
        who = rival.learner
        if rival.encoder != chosen.encoder:
            who += f" on {_features(rival.encoder)}"
        if gain["low"] <= 0 <= gain["high"]:
            return f"There is no clear difference between the model and {who}."
        worse, better = (rival, chosen) if gain["estimate"] > 0 else (chosen, rival)
        direction = "less" if better is chosen else "more"
        size = amount(abs(gain["estimate"]), "error", gain=True)
        carries_over = "The classes are too few to tell whether that holds for others."
        if clearly_above(worse.losses.groups, better.losses.groups):
            carries_over = "The difference also shows across separate groups of the classes."
        return (
            f"On your examples of the tested classes, the model's error is {size} {direction} than "
            f"that of {who}. {carries_over}"
        )

    def _trial_row(self, trial: Trial) -> dict[str, object]:
        return {
            "learner": trial.learner,
            "description": f"It {DESCRIPTIONS[trial.learner]}, on {_features(trial.encoder)}.",
            "is_chosen": trial is self.found.chosen,
            "validation": _rate(trial.validation.mean()) if len(trial.validation) else "none",
            "held_out": _rate(trial.losses.tasks.mean()),
        }

    def _hardest_classes(self) -> list[tuple[str, str]]:
        errors, names = self.found.chosen.losses.added, self.checked.names("certificate")
        worst = np.argsort(-errors, kind="stable")[:_HARDEST_CLASSES]
        return [(names[place], _rate(errors[place])) for place in worst if errors[place] > 0]

    def _samples(self) -> list[tuple[str, str, str, str]]:
        """For each limit: what it is about, its value, its independent sample, and its δ."""
        c, losses = self.certificate, self.found.chosen.losses
        rows = {
            "new_classes": ("new classes", c.new_classes_upper, losses.groups, "group"),
            "added_class": ("one added class", c.added_class_upper, losses.added, "class"),
            "mean": ("the tested classes", c.upper, losses.tasks, "task"),
        }
        return [
            (
                about,
                amount(limit, "error", UP),
                counted(len(sample), unit, "classes" if unit == "class" else ""),
                f"{c.delta_spent[name]:.3g}",
            )
            for name, (about, limit, sample, unit) in rows.items()
            if limit is not None
        ]

    def draw_errors(self, axes: Axes) -> None:
        """A histogram of the error on each tested task."""
        c, errors = self.certificate, self.found.chosen.losses.tasks
        queries = self.checked.size.queries
        # Errors are multiples of one query's share, and bins of another width would show a comb.
        step = max(1, round(errors.max() * queries / 30)) / queries
        edges = np.arange(0, errors.max() + 2 * step, step) - 1e-9
        axes.hist(errors, list(edges), color=MODEL_COLOUR, alpha=0.75, edgecolor="white")
        for level, colour, style, label in (
            (c.estimate, "black", "-", "measured mean"),
            (c.new_classes_upper, LIMIT_COLOUR, "--", "limit on the mean, new classes"),
            (c.next_task["level"], LIMIT_COLOUR, "-.", "limit for the next task"),
            (c.trivial, GUESS_COLOUR, ":", "guessing"),
        ):
            axes.axvline(level, color=colour, linestyle=style, label=label)
        axes.set(xlabel="error on one task", ylabel="tasks tested")
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))


def _rate(error: float) -> str:
    return amount(error, "error")


def _at_most(limit: float) -> str:
    return at_worst(limit, "error")


def _features(encoder: str) -> str:
    return "the raw values" if encoder == NO_ENCODER else encoder
