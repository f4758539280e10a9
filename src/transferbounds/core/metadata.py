"""Named values from an earlier stage, which say whose they are when one is missing."""

from collections.abc import Mapping
from typing import Any, NoReturn

from transferbounds.core.errors import InputError
from transferbounds.core.paths import MANUAL


class MissingOutput(InputError, KeyError):
    __str__ = ValueError.__str__


class Facts(dict[str, Any]):
    owner, noun = "earlier stage", "value"

    def __missing__(self, name: str) -> NoReturn:
        raise MissingOutput(
            f"The {self.owner} returned no {self.noun} {name!r}, which a later kind reads. "
            f"It returned: {', '.join(map(str, list(self)[:20])) or 'none'}. Return this too, as "
            f"{MANUAL / 'extending.md'} shows, or choose kinds that do not need it."
        )


def facts(values: Mapping[str, Any], owner: str, noun: str) -> Facts:
    named = Facts(values)
    named.owner, named.noun = owner, noun
    return named


def maker_of(record: Mapping[str, Any]) -> str:
    """Words for the kind that made an artifact, and for what it promised."""
    if "stage" not in record:
        return "earlier stage"
    promised = f", which promises {', '.join(record['gives'])}," if record.get("gives") else ""
    kind = record.get("params", {}).get("settings", {}).get("kind", "")
    return f"{record['stage']} {kind}{promised}"


def meta_of(record: Mapping[str, Any]) -> Facts:
    return facts(record.get("meta", {}), maker_of(record), "`meta` entry")


def warnings_in(meta: Mapping[str, Any]) -> list[str]:
    """A factory's doubts about its data, if its `meta` has a list of them under `warnings`."""
    found = meta.get("warnings")
    return [str(line) for line in found] if isinstance(found, list) else []
