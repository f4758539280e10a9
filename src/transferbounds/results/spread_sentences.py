"""Spreads and calibration in words.

Every figure comes with its interval, and a fault is stated only if the interval rules out chance.
`task_word` is what the user calls a task, such as "hospital". It is used in the singular only, so
that a column's name will do.
"""

from collections.abc import Callable

from transferbounds.evaluation.estimates.calibration import Calibration
from transferbounds.evaluation.estimates.spread_model import Spread

Show = Callable[[float], str]


def spread_sentences(spread: Spread, measure: str, task_word: str, show: Show) -> list[str]:
    """Say what the typical task's true value is, and how far a new task's may be from it.

    Args:
        spread: In the measure's own direction, so an AUC as an AUC.
        measure: Its name in a sentence, such as "AUC" or "error".
        task_word: What a task is called.
        show: Writes one value.

    Example:
        >>> spread = Spread(0.79, 0.78, 0.80, 0.73, 0.85)
        >>> print(spread_sentences(spread, "AUC", "hospital", "{:.2f}".format)[1])
        It puts the median hospital's at about 0.79 (95% interval 0.78 to 0.80).
    """
    return [
        f"A random-effects estimate, which is no guarantee, takes out the luck of the rows. It "
        f"puts a new {task_word}'s true {measure} between {show(spread.new_task_low)} and "
        f"{show(spread.new_task_high)} (95% prediction interval).",
        f"It puts the median {task_word}'s at {with_interval(spread, show)}.",
    ]


def calibration_sentences(calibration: Calibration, task_word: str, event_name: str) -> list[str]:
    """Say whether the probabilities are too low or too high, and too extreme or too cautious.

    Args:
        calibration: As `evaluation.estimates.calibration` gives it.
        task_word: What a task is called.
        event_name: The class whose probability is predicted, as it is to be printed.
    """
    ratio, slope = calibration.observed_over_expected, calibration.slope
    sentences = [
        f"Of the rows tested, {calibration.observed:,} are {event_name}, where the model expects "
        f"{calibration.expected:,.1f}.",
        f"For the typical {task_word}, {_level(ratio)}: observed over expected is "
        f"{with_interval(ratio, _ratio)}. {_new_task(ratio, task_word)}",
    ]
    if slope is not None:
        sentences.append(
            f"For the typical {task_word}, {_steepness(slope)}: the calibration slope is "
            f"{with_interval(slope, _slope)}. {_new_task(slope, task_word, _slope)}"
        )
    return [*sentences, "Both would ideally be 1." if slope else "It would ideally be 1."]


def calibration_warning(calibration: Calibration, task_word: str, event_name: str) -> str | None:
    """A sentence to lead with if the probabilities are off by a factor of two, or else None.

    Args:
        calibration: As `evaluation.estimates.calibration` gives it.
        task_word: What a task is called.
        event_name: The class whose probability is predicted, as it is to be printed.
    """
    ratio = calibration.observed_over_expected
    if ratio.estimate > 2 and ratio.low > 1:
        fault = "too low, and " + ("less" if ratio.low > 2 else "probably less") + " than half of"
    elif ratio.estimate < 0.5 and ratio.high < 1:
        fault = "too high, and " + ("more" if ratio.high < 0.5 else "probably more") + " than twice"
    else:
        return None
    return (
        f"For the typical {task_word}, the probabilities of {event_name} are {fault} what they "
        f"should be: observed over expected is {with_interval(ratio, _ratio)}. Recalibrate the "
        "model before you use them as risks."
    )


def with_interval(spread: Spread, show: Show) -> str:
    """The typical task's value and its interval."""
    return f"about {show(spread.estimate)} (95% interval {show(spread.low)} to {show(spread.high)})"


def _ratio(value: float) -> str:
    return f"{value:.2f}" if 0.1 <= value < 100 else f"{value:.2g}"


def _slope(value: float) -> str:
    return f"{value:z,.2f}"


def _new_task(spread: Spread, task_word: str, show: Show = _ratio) -> str:
    return (
        f"A random-effects estimate puts a new {task_word}'s between "
        f"{show(spread.new_task_low)} and {show(spread.new_task_high)}."
    )


def _level(ratio: Spread) -> str:
    # Rounded as they are printed, so that no verdict stands beside an interval that ends at 1.00.
    if round(ratio.low, 2) > 1:
        return f"the probabilities are {'slightly ' if ratio.high < 1.2 else ''}too low"
    if round(ratio.high, 2) < 1:
        return f"the probabilities are {'slightly ' if ratio.low > 1 / 1.2 else ''}too high"
    return "the probabilities are not clearly too low or too high"


def _steepness(slope: Spread) -> str:
    if slope.high < 0:
        return "the probabilities point the wrong way"
    if round(slope.high, 2) < 1:
        return f"the probabilities are {'slightly ' if slope.low > 1 / 1.2 else ''}too extreme"
    if round(slope.low, 2) > 1:
        return f"the probabilities are {'slightly ' if slope.high < 1.2 else ''}too cautious"
    return "the probabilities are not clearly too extreme or too cautious"
