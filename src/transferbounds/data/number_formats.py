"""How people spell numbers. Each function takes the distinct texts of one column."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

NO_VALUE = r"na|n/a|n\.a\.|nan|null|[?.]|#(div/0|value|ref|name|num|null|n/a)[!?]?"
DOUBTFUL_POINT = r"[+-]?[1-9]\d{0,2}(\.\d{3})+"
"""As text, 1.200 may be a thousand and two hundred."""

_NO_NUMBER = rf"{NO_VALUE}|none|missing|[-–—]"
_EXPONENT = r"(e[+-]?\d+)?"
_NUMBER = {
    ".": rf"[+-]?((\d+|[1-9]\d{{0,2}}(,\d{{3}})+)(\.\d*)?|\.\d+){_EXPONENT}|[+-]?inf(inity)?",
    ",": rf"[+-]?(\d+|[1-9]\d{{0,2}}(\.\d{{3}})+)(,\d+)?{_EXPONENT}",
}
_UNIT = r"^(-?)[$€£¥] ?| ?[%$€£¥]$"


def matching(texts: pa.Array, pattern: str) -> np.ndarray:
    """Which of the texts match the regular expression `pattern` as a whole."""
    found = pc.match_substring_regex(texts, f"^(?s:{pattern})$")
    return np.asarray(found.to_numpy(zero_copy_only=False))


def normalized(texts: pa.Array, form: Literal["NFC", "NFKC"]) -> pa.Array:
    """The texts in this normal form of Unicode."""
    if pc.all(pc.string_is_ascii(texts)).as_py():
        return texts
    return pa.array([unicodedata.normalize(form, text) for text in texts.to_pylist()], texts.type)


def plain_spelling(texts: pa.Array) -> pa.Array:
    """Each number without units, spaces or unusual minus signs, and "" for a mark of a gap."""
    texts = pc.utf8_lower(normalized(texts, "NFKC"))
    texts = pc.replace_substring_regex(texts, f"^(?:{_NO_NUMBER})$", "")
    if matching(texts, "true|false|").all():
        return pc.replace_substring(pc.replace_substring(texts, "true", "1"), "false", "0")
    if not matching(texts, r".*([−(%$€£¥ '’].*|-)").any():
        return texts
    texts = pc.replace_substring(texts, "−", "-")
    texts = pc.replace_substring_regex(texts, r"^\((.*\d.*)\)$", r"-\1")
    if matching(texts, rf"|.*(?:{_UNIT}).*").all():
        texts = pc.replace_substring_regex(texts, _UNIT, r"\1")
    texts = pc.replace_substring_regex(texts, r"^([\d.,]+)-$", r"-\1")
    grouped = matching(texts, r"[+-]?\d{1,3}([ '’]\d{3})+([.,]\d+)?")
    return pc.if_else(grouped, pc.replace_substring_regex(texts, "[ '’]", ""), texts)


def fits_by_mark(texts: pa.Array) -> dict[str, np.ndarray]:
    """For each decimal mark, which texts from `plain_spelling` are numbers or gaps under it."""
    return {mark: matching(texts, f"|{pattern}") for mark, pattern in _NUMBER.items()}


def to_floats(texts: pa.Array, mark: str) -> np.ndarray:
    """The values of texts from `plain_spelling` that all fit this decimal `mark`."""
    texts = pc.replace_substring(texts, "," if mark == "." else ".", "")
    texts = pc.if_else(pc.equal(texts, ""), "nan", pc.replace_substring(texts, ",", "."))
    return np.asarray(texts.cast(pa.float64()))


def choice_lists(levels: Sequence[str]) -> list[str]:
    """The levels that list several of the others, as `1,3` beside `1` and `3`, if many do."""
    lists = [level for level in levels if re.search("[,;|]", level)][:1000]
    parts = [[part.strip() for part in re.split("[,;|]", level)] for level in lists]
    single = set(levels)
    if len(lists) < 2 or sum(map(single.issuperset, parts)) < 0.8 * len(lists):
        return []
    if all(re.fullmatch(r"\d+,\d+", level) for level in lists):
        # Unlike decimals, choices never repeat (1,1), come in one order, and are not all halves.
        pairs = {frozenset(pair) for pair in parts if pair[0] != pair[1]}
        if len(pairs) < len(lists) or {pair[1] for pair in parts} <= {"0", "5"}:
            return []
    return lists
