"""Finds the spellings of one name, such as `North`, `north ` and `NORTH.`, or `7` and `7.00`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from transferbounds.data.number_formats import normalized

_ALPHABET = 10
"""With this many letters in both cases, a column holds an alphabet, and `a` is not `A`."""


def spelling_keys(names: Sequence[str], keep_case: bool = False) -> list[str]:
    """For each name, a text that all its spellings share.

    Args:
        names: Trimmed cells.
        keep_case: Whether capitals tell names apart.

    Example:
        >>> spelling_keys(["Site 3", "SITE3.", "7.00", "1.10"])
        ['site3', 'site3', '7', '1.10']
    """
    texts = normalized(pa.array(names, pa.large_string()), "NFKC")
    if not keep_case:
        # By way of capitals, so that ß meets SS.
        texts = pc.utf8_lower(pc.utf8_upper(pc.replace_substring(texts, "ß", "ss")))
    for pattern, replacement in (
        # A space between two digits stays: `1 23` is not `12 3`.
        (r"(\d)\s+(\d)", "\\1\x1f\\2"),
        (r"[\s\x{200b}\x{feff}\x{ad}]+", ""),
        (r"([^.])\.$", r"\1"),
        (r"^(0|-?[1-9]\d*)\.0+$", r"\1"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return list(texts.to_pylist())


def spelling_groups(counts: Mapping[str, int]) -> list[list[str]]:
    """The names that have several spellings, each as a list with the most common spelling first.

    Args:
        counts: How many rows hold each spelling.
    """
    names = [name for name in counts if name]
    letters = {name for name in names if len(name) == 1}
    is_alphabet = sum(name.islower() and name.upper() in letters for name in letters) >= _ALPHABET
    keys = spelling_keys(names, keep_case=is_alphabet)
    if len(set(keys)) == len(keys):
        return []
    groups = defaultdict(list)
    for key, name in zip(keys, names, strict=True):
        groups[key].append(name)
    return [
        sorted(group, key=lambda name: (-counts[name], len(name), name))
        for group in groups.values()
        if len(group) > 1
    ]


def case_may_matter(group: Sequence[str]) -> bool:
    """Whether these spellings may be different codes, as are `Aa` and `aa`, or `x7Qb` and `x7qB`.

    Args:
        group: Spellings of one key.
    """
    cased = set(spelling_keys(group, keep_case=True))
    if len(cased) == 1:
        return False
    letters = next(iter(cased)).lower()
    if letters.isalpha() and len(set(letters)) == 1:
        return True
    # Ids that are told apart by their capitals are single words, with capitals anywhere.
    irregular = [
        name
        for name in group
        if " " not in name
        and name not in (name.lower(), name.upper(), name.title(), name.capitalize())
    ]
    return len(set(spelling_keys(irregular, keep_case=True))) > 1


def respell(names: pd.Series, known: Sequence[str]) -> pd.Series:
    """Names in the spelling that is known, where exactly one known name is clearly the same.

    Args:
        names: Trimmed cells.
        known: The spellings to use. A cell that is one of them stays as it is.

    Example:
        >>> respell(pd.Series(["NORD", "West"]), ["Nord", "Süd"]).tolist()
        ['Nord', 'West']
    """
    unknown = sorted(set(names.unique()) - {"", *known})
    if not unknown:
        return names
    twins = defaultdict(list)
    for key, name in zip(spelling_keys(known), known, strict=True):
        twins[key].append(name)
    replacements = {
        name: twins[key][0]
        for key, name in zip(spelling_keys(unknown), unknown, strict=True)
        if len(twins[key]) == 1 and twins[key][0] and not case_may_matter([name, *twins[key]])
    }
    return replace_names(names, replacements)


def replace_names(names: pd.Series, replacements: Mapping[str, str]) -> pd.Series:
    """The `names`, with each key of `replacements` changed to its value."""
    changed = names.isin(list(replacements))
    return names.mask(changed, names[changed].map(replacements)) if changed.any() else names
