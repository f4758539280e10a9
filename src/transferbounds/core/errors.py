"""The error that users see as one message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_CHOICES = 40


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the fix."""


def suggest(word: object, choices: Iterable[str]) -> str:
    """A sentence that offers the choices nearest to a mistyped word, or else all of them."""
    options = sorted(choices)
    folded = {option.casefold(): option for option in options}
    near = [folded[match] for match in get_close_matches(str(word).casefold(), folded)]
    if near:
        return f"Did you mean {' or '.join(map(repr, near))}?"
    if not options:
        return "There is none."
    unlisted = len(options) - _MOST_CHOICES
    more = f" and {unlisted} more" if unlisted > 0 else ""
    return f"Choose from: {', '.join(options[:_MOST_CHOICES])}{more}."
