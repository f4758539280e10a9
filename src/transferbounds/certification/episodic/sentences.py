"""What `fewshot` says, in the terminal and in its report."""

from collections.abc import Iterator

from transferbounds.certification.episodic.findings import ClassFindings, paired
from transferbounds.certification.episodic.intake import NO_ENCODER
from transferbounds.certification.episodic.study import DESCRIPTIONS
from transferbounds.core.words import counted
from transferbounds.results.wording import DOWN, amount, at_worst, sure, wrapped


def rate(value: float) -> str:
    return amount(value, "error")


def _on(encoder: str) -> str:
    return "the raw values" if encoder == NO_ENCODER else encoder


def headline(found: ClassFindings) -> Iterator[str]:
    c, held = found.certificate, found.certificate.classes["certificate"]
    yield (
        f"Measured: from {counted(c.shots, 'example')} of each of {c.ways} classes, the model gets "
        f"{rate(c.estimate)} of their other examples wrong, on {held} held-out classes that it "
        f"never saw. Guessing gets {rate(c.trivial)} wrong."
    )
    yield (
        f"Guarantee for those {held} classes: {_limit(c.upper, c.status)} It covers tasks drawn "
        "from the very examples that you gave of them."
    )
    groups, limit = len(found.chosen.groups), _limit(c.new_classes_upper, c.new_classes_status)
    floor = amount(1 - (c.delta / 2) ** (1 / groups), "error", DOWN)
    yield (
        f"Guarantee for other classes like them: {limit} {held} classes make just "
        f"{counted(groups, 'task')} with no class in common, and from that even a faultless model "
        f"could be promised no less than {floor}. More classes or fewer ways lower it."
    )
    yield f"Both: they limit the mean error over tasks, and together are {sure(c.delta)}."


def _limit(value: float, status: str) -> str:
    useless = "" if status == "informative" else ", which is vacuous: no better than guessing"
    return f"{at_worst(value, 'error')}{useless}."


def model(found: ClassFindings) -> str:
    c = found.certificate
    return (
        f"Model: {c.learner} on {_on(c.encoder)}; it {DESCRIPTIONS[c.learner]}. Of "
        f"{len(found.scores)} tried, it erred least on {c.classes['validation']} validation "
        f"classes. {c.classes['source']} other classes were there to learn from."
    )


def comparisons(found: ClassFindings) -> Iterator[str]:
    """On the same tasks. Whether a difference carries over to other classes is another matter."""
    for name, rival in found.rivals.items():
        gain, theirs = found.certificate.gains[name], found.scores[rival]
        same = rival.encoder == found.certificate.encoder
        who = rival.learner if same else f"{_on(rival.encoder)}, with {rival.learner},"
        said = f"{who} gets {rate(theirs.tasks.mean())} wrong."
        if gain["low"] <= 0 <= gain["high"]:
            yield f"{said} There is no clear difference."
            continue
        sign = 1 if gain["estimate"] > 0 else -1
        size, low, high = (
            amount(each, "error", gain=True)
            for each in (abs(gain["estimate"]), *sorted([abs(gain["low"]), abs(gain["high"])]))
        )
        apart = paired(sign * theirs.groups, sign * found.chosen.groups)["low"] > 0
        yield (
            f"{said} On these classes the model is {'better' if sign > 0 else 'worse'} by {size} "
            f"({low.removesuffix(' points')} to {high.removesuffix(' points')}); "
            + (
                "that also shows across separate groups of them."
                if apart
                else "they are too few to tell whether that carries over to others."
            )
        )


def scope(found: ClassFindings) -> Iterator[str]:
    c = found.certificate
    yield (
        "New classes must arise as yours did, independently of each other, and their labelled "
        "examples must be a random choice. All classes of a task are equally common."
    )
    if c.encoder != NO_ENCODER:
        yield (
            "If the encoder was trained on these very examples or classes, it may do worse on "
            "others. That cannot be checked here."
        )


def as_text(found: ClassFindings) -> str:
    warnings = (f"Warning: {line}" for line in found.certificate.warnings)
    return wrapped([headline(found), [model(found), *comparisons(found)], scope(found), warnings])
