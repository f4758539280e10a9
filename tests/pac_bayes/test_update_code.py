"""The code of an update: it loses nothing, wastes little, and is prefix-free."""

from itertools import product
from math import comb, log2

import numpy as np
import pytest

from transferbounds.pac_bayes.update_code import LEVELS, decode, encode


@pytest.mark.parametrize(("dimension", "count"), [(1, 0), (1, 1), (9, 9), (2**20, 1), (2**20, 40)])
def test_an_update_comes_back_from_bits_of_the_stated_length(dimension, count):
    rng = np.random.default_rng(count)
    places = rng.choice(dimension, count, replace=False).tolist()
    update = dict(zip(places, rng.choice(LEVELS, count).tolist(), strict=True))
    bits = encode(update, dimension)
    assert decode(bits, dimension) == update
    gamma = 2 * int(log2(count + 1)) + 1
    assert len(bits) == gamma + np.ceil(log2(comb(dimension, count))) + 4 * count


def test_a_string_written_by_hand():
    # Two entries; {1, 4} is set number 1 + 6 of ten; then the levels 1/2 and −1.
    assert encode({4: -1.0, 1: 0.5}, 5) == "011" + "0111" + "0001" + "1000"


def test_no_string_begins_another_and_each_names_one_update():
    """Every string of up to 13 bits is tried, which holds all updates of up to two of three."""
    valid = {}
    for bits in ("".join(each) for length in range(14) for each in product("01", repeat=length)):
        try:
            valid[bits] = decode(bits, 3)
        except ValueError:
            continue
    assert len(valid) == 1 + 3 * 16 + 3 * 16**2
    assert all(encode(update, 3) == bits for bits, update in valid.items())
    assert not any(bits[:end] in valid for bits in valid for end in range(len(bits)))
    assert sum(2.0 ** -len(bits) for bits in valid) < 1


@pytest.mark.parametrize("update", [{0: 0.3}, {3: 1.0}, {-1: 1.0}])
def test_what_the_code_cannot_say_is_refused_and_not_rounded(update):
    with pytest.raises(ValueError):
        encode(update, 3)
