"""Which classes teach, which choose, and which are held out. It depends on their sizes alone."""

import numpy as np

from transferbounds.core.errors import InputError
from transferbounds.core.streams import stream

HELD_OUT, VALIDATION = 1 / 3, 1 / 6


def split_classes(
    usable: np.ndarray,
    ways: int,
    seed: int,
    held_out: float = HELD_OUT,
    validation: float = VALIDATION,
) -> dict[str, np.ndarray]:
    """By role. The held-out classes make whole groups of `ways`, since a bound counts groups."""
    count = len(usable)
    held = ways * max(1, int(held_out * count + 1e-9) // ways)
    choosing = max(ways, round(validation * count)) if validation else 0
    if count - held - choosing < ways:
        parts = (
            "learn from, to choose on and to test on" if validation else "learn from and to test on"
        )
        raise InputError(
            f"{count} usable classes are too few for {ways} ways: it takes {ways} each to {parts}, "
            f"and {held + choosing} are set aside. Add classes, or lower `ways`."
        )
    certificate, validating, source = np.split(
        stream(seed, "classes").permutation(usable), [held, held + choosing]
    )
    return {
        "source": source,
        "validation": validating,
        "certificate": certificate,
        "truth": certificate,
    }
