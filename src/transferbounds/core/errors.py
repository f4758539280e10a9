"""The error that users see as one message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the fix."""


def suggest(word: object, choices: Iterable[str]) -> str:
    """A sentence that offers the choices nearest to a mistyped word, or else all of them."""
    options = sorted(choices)
    folded = {option.casefold(): option for option in options}
    near = [folded[match] for match in get_close_matches(str(word).casefold(), folded)]
    if near:
        return f"Did you mean {' or '.join(map(repr, near))}?"
    more = f" and {len(options) - 40} more" if len(options) > 40 else ""
    return f"Choose from: {', '.join(options[:40])}{more}." if options else "There is none."
