"""Named values from an earlier stage, which say whose they are when one is missing."""

from collections.abc import Mapping
from typing import Any, NoReturn

from transferbounds.core.errors import InputError


class MissingOutput(InputError, KeyError):
    __str__ = ValueError.__str__


class Metadata(dict[str, Any]):
    """A dict whose missing key is an error that names the kind that should have returned it."""

    owner, noun = "earlier stage", "value"

    def __missing__(self, name: str) -> NoReturn:
        raise MissingOutput(
            f"The {self.owner} returned no {self.noun} {name!r}, which a later kind reads. "
            f"It returned: {', '.join(map(str, list(self)[:20])) or 'none'}. Return this too, or "
            "choose kinds that do not need it. `transferbounds kinds CAPABILITY` lists all that a "
            "capability promises."
        )


def metadata(values: Mapping[str, Any], owner: str, noun: str) -> Metadata:
    """The values, each of which is a `noun` that `owner` returned."""
    named = Metadata(values)
    named.owner, named.noun = owner, noun
    return named


def maker_of(record: Mapping[str, Any]) -> str:
    """Names the kind that made an artifact, and the capabilities that it promised."""
    if "stage" not in record:
        return "earlier stage"
    promised = f", which promises {', '.join(record['gives'])}," if record.get("gives") else ""
    kind = record.get("params", {}).get("settings", {}).get("kind", "")
    return f"{record['stage']} {kind}{promised}"


def meta_of(record: Mapping[str, Any]) -> Metadata:
    return metadata(record.get("meta", {}), maker_of(record), "`meta` entry")


def warnings_in(meta: Mapping[str, Any]) -> list[str]:
    """A factory's warnings about its data, if its `meta` has a list of them under `warnings`."""
    found = meta.get("warnings")
    return [str(line) for line in found] if isinstance(found, list) else []
