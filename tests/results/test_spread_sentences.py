from types import SimpleNamespace

import pytest

from transferbounds.evaluation.estimates.spread_model import Spread
from transferbounds.results.spread_sentences import (
    calibration_sentences,
    calibration_warning,
    spread_sentences,
)

UNCLEAR = (1.1, 0.8, 1.4)


def found(ratio=UNCLEAR, slope=UNCLEAR):
    return SimpleNamespace(
        observed_over_expected=Spread(*ratio, 0.1, 9),
        slope=slope and Spread(*slope, -2, 9),
        observed=1200,
        expected=500.0,
    )


def test_a_spread_is_called_an_estimate_and_uses_the_word_for_a_task():
    spread = Spread(0.79, 0.78, 0.8, 0.73, 0.85)
    text = " ".join(spread_sentences(spread, "AUC", "ward", "{:.2f}".format))
    assert "a new ward's true AUC between 0.73 and 0.85" in text
    assert "about 0.79 (95% interval 0.78 to 0.80)" in text
    assert "random-effects estimate, which is no guarantee" in text


@pytest.mark.parametrize(
    ("calibration", "verdict"),
    [
        (found(ratio=(1.5, 1.2, 1.9)), "are too low"),
        (found(ratio=(1.05, 1.01, 1.1)), "are slightly too low"),
        (found(ratio=(0.7, 0.6, 0.8)), "are too high"),
        (found(ratio=(2.5, 0.9, 6)), "not clearly too low or too high"),
        (found(ratio=(1.05, 1.001, 1.1)), "not clearly too low or too high"),
        (found(slope=(0.5, 0.4, 0.6)), "are too extreme"),
        (found(slope=(1.5, 1.2, 1.9)), "are too cautious"),
        (found(slope=(-1, -1.2, -0.8)), "point the wrong way"),
        (found(slope=(0.5, -0.1, 1.1)), "not clearly too extreme or too cautious"),
        (found(slope=None), "It would ideally be 1."),
    ],
)
def test_a_fault_is_stated_only_beyond_chance(calibration, verdict):
    assert verdict in " ".join(calibration_sentences(calibration, "ward", "'dead'"))


@pytest.mark.parametrize(
    ("ratio", "words"),
    [
        ((2.4, 2.1, 2.7), "too low, and less than half of what they should be"),
        ((2.4, 1.5, 3.7), "too low, and probably less than half of what they should be"),
        ((0.3, 0.2, 0.4), "too high, and more than twice what they should be"),
    ],
)
def test_risks_that_are_off_by_a_factor_of_two_get_a_warning(ratio, words):
    assert words in calibration_warning(found(ratio), "ward", "'dead'")


@pytest.mark.parametrize("ratio", [(2.4, 0.9, 6), (1.5, 1.4, 1.6), (0.4, 0.1, 1.2)])
def test_noise_and_smaller_faults_get_none(ratio):
    assert calibration_warning(found(ratio), "ward", "'dead'") is None
