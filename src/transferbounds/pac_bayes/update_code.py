"""A prefix-free code for a sparse, quantised update.

An update moves a few of d coordinates, each by one of 16 `LEVELS`. Its string has three parts:
how many coordinates move, which ones, and the level of each. Nothing else is trained.
"""

from collections.abc import Mapping
from math import comb

from transferbounds.theory.roots import least_integer

SIZES = tuple(2.0**-j for j in range(8))
LEVELS = (*SIZES, *(-size for size in SIZES))
_LEVEL_BITS = 4

# The level of each coordinate that moves.
Update = Mapping[int, float]


def _written(number: int, width: int) -> str:
    return format(number, f"0{width}b") if width else ""


def _rank_bits(dimension: int, count: int) -> int:
    """The bits that tell apart all sets of `count` coordinates."""
    return (comb(dimension, count) - 1).bit_length()


def encode(update: Update, dimension: int) -> str:
    """The update as a string of 0 and 1."""
    places = sorted(update)
    if places and not 0 <= places[0] <= places[-1] < dimension:
        raise ValueError(f"an update can move only the coordinates 0 to {dimension - 1}")
    # Elias's gamma code: the zeros in front say how many more digits the number has.
    count = format(len(places) + 1, "b")
    count = "0" * (len(count) - 1) + count
    # The set's place among all sets of its size, in the combinatorial number system.
    rank = sum(comb(place, order) for order, place in enumerate(places, start=1))
    levels = (_written(LEVELS.index(update[place]), _LEVEL_BITS) for place in places)
    return count + _written(rank, _rank_bits(dimension, len(places))) + "".join(levels)


def _largest_place(rank: int, order: int) -> int:
    """The largest place whose comb(place, order) is at most the rank."""
    return least_integer(lambda place: comb(place, order) > rank) - 1


def decode(bits: str, dimension: int) -> dict[int, float]:
    """Undoes `encode`, and raises a ValueError for any string that it cannot have written."""
    unread = bits

    def read(width: int) -> int:
        nonlocal unread
        if width > len(unread):
            raise ValueError("the update's bits end too early")
        digits, unread = unread[:width], unread[width:]
        return int(digits or "0", 2)

    zeros = len(bits) - len(bits.lstrip("0"))
    count = read(2 * zeros + 1) - 1
    if count * _LEVEL_BITS > len(unread):
        raise ValueError("the update's bits end too early")
    rank = read(_rank_bits(dimension, count))
    if rank >= comb(dimension, count):
        raise ValueError(f"the update's bits name no set of {dimension} coordinates")
    places = []
    for order in range(count, 0, -1):
        places.append(_largest_place(rank, order))
        rank -= comb(places[-1], order)
    update = {place: LEVELS[read(_LEVEL_BITS)] for place in reversed(places)}
    if unread:
        raise ValueError("the update's bits go on after its end")
    return update
