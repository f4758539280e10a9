"""Finds a kind by its name, and builds the specs that a section lists."""

import pkgutil
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

from transferbounds.core.errors import suggest
from transferbounds.core.specs import KINDS, Spec
from transferbounds.pipeline import figures, kinds
from transferbounds.pipeline.planner.documents import KeyProblem, validate


@cache
def all_kinds() -> dict[str, dict[str, type[Spec]]]:
    """Every kind by stage and name. Importing each subject's `specs` registers its kinds."""
    subjects = (each.name for each in pkgutil.iter_modules(kinds.__path__, f"{kinds.__name__}."))
    for owner in (*subjects, figures.__name__):
        specs = import_module(f"{owner}.specs")
        for module in pkgutil.iter_modules(getattr(specs, "__path__", [])):
            import_module(f"{specs.__name__}.{module.name}")
    return KINDS


def find_kind(stage: str, name: object, key: str) -> type[Spec]:
    known = all_kinds().get(stage, {})
    if name is None:
        raise KeyProblem(f"{key}.kind", f"this key is required. {suggest('', known)}")
    if not isinstance(name, str) or name not in known:
        fix = f"{suggest(name, known)} For a kind of your own, pass --config plugins=FILE."
        raise KeyProblem(f"{key}.kind", f"there is no {stage} kind {name!r}. {fix}")
    return known[name]


def mapping_at(values: object, key: str) -> dict[str, Any]:
    if not isinstance(values, Mapping):
        raise KeyProblem(key, f"got {values!r:.60}. Write `key: value` pairs here.")
    return dict(values)


def build(stage: str, values: object, key: str) -> Any:
    """The spec of `{kind: name, ...settings}`."""
    settings = mapping_at(values, key)
    return validate(find_kind(stage, settings.pop("kind", None), key), settings, key)


def build_listed(stage: str, values: object) -> dict[str, Any]:
    """The specs of `{kinds: [...], ...settings}`, by name.

    A setting beside `kinds` goes to each listed kind that has it. An entry is a kind's name, or
    `{kind, name, ...settings}` with settings of its own.
    """
    common = mapping_at(values, stage)
    entries = common.pop("kinds") if "kinds" in common else common.pop("kind", None)
    if not entries:
        choices = suggest("", all_kinds().get(stage, {}))
        raise KeyProblem(f"{stage}.kinds", f"list at least one kind. {choices}")
    built: dict[str, Spec] = {}
    listed = []
    for entry in entries if isinstance(entries, list) else [entries]:
        own = dict(entry) if isinstance(entry, Mapping) else {"kind": entry}
        listed.append((find_kind(stage, own.pop("kind", None), stage), own))
    known = {field for kind, _ in listed for field in kind.model_fields}
    if unknown := [key for key in common if key not in known]:
        raise KeyProblem(f"{stage}.{unknown[0]}", f"unknown key. {suggest(unknown[0], known)}")
    for kind, own in listed:
        name = str(own.pop("name", kind.kind))
        if name in built:
            raise KeyProblem(f"{stage}.kinds", f"{name!r} is listed twice. Give one a `name`.")
        shared = {key: value for key, value in common.items() if key in kind.model_fields}
        built[name] = validate(kind, shared | own, stage)
    return built
