"""`transferbounds bound`: evaluate one formula, or list the formulas and their inputs."""

from collections.abc import Sequence
from dataclasses import asdict
from inspect import getdoc, signature
from json import dumps, loads
from typing import Annotated, Any

from cyclopts import Parameter

from transferbounds.core.errors import InputError
from transferbounds.theory import catalogue
from transferbounds.theory.catalogue import FORMULAS, domain, variants
from transferbounds.theory.inputs import INPUTS
from transferbounds.theory.result import Bound


def bound(
    name: str | None = None,
    /,
    *inputs: Annotated[str, Parameter(metavar="KEY=VALUE")],
    variant: str = "sound",
    json: bool = False,
) -> None:
    """Evaluate one formula.

    Without a name it lists the formulas, and with a name alone it describes that one's inputs.

    Args:
        name: The formula, such as galanti_thm13.
        inputs: Its inputs, such as delta=0.05. Lists are written as JSON.
        variant: "printed" for the paper's formula, or "sound" for one that is repaired or tighter.
        json: Print the result as JSON, and nothing else.
    """
    if not name:
        print(dumps(_signatures(list(FORMULAS))) if json else _listing())
    elif not inputs:
        print(dumps(_signatures([name])) if json else _description(name))
    else:
        result = catalogue.bound(name, variant, **_parse(inputs))
        record = {"bound": name, "variant": variant, **asdict(result)}
        print(dumps(record) if json else _report(name, variant, result))


def _parse(words: Sequence[str]) -> dict[str, Any]:
    inputs: dict[str, Any] = {}
    for word in words:
        key, equals, text = word.partition("=")
        if not (key and equals and text):
            raise InputError(
                f"Expected key=value with no spaces, got {word!r}. "
                "Quote a list, as in 'head_kl=[2, 6]'."
            )
        if key in inputs:
            raise InputError(f"{key} is given twice; keep one.")
        if key in ("name", "variant"):
            raise InputError(f"{key} is not an input. Write: bound NAME --variant V key=value ...")
        try:
            inputs[key] = loads(text) if text.lstrip().startswith("[") else float(text)
        except ValueError:
            raise InputError(
                f"{key}={text} is neither a number, such as 0.05 or 1e6, "
                f"nor a JSON list, such as '{key}=[2, 6]'."
            ) from None
    return inputs


def _signatures(names: list[str]) -> dict[str, dict[str, list[str]]]:
    return {
        name: {key: list(signature(each).parameters) for key, each in variants(name).items()}
        for name in names
    }


def _listing() -> str:
    lines = [f"{name:30}{', '.join(known)}" for name, known in FORMULAS.items()]
    return "\n".join([*lines, "", "`transferbounds bound NAME` describes one and its inputs."])


def _description(name: str) -> str:
    lines = []
    for variant, formula in variants(name).items():
        lines += [f"{name} --variant {variant}", str(getdoc(formula)), ""]
        for key, parameter in signature(formula).parameters.items():
            default = (
                ""
                if parameter.default is parameter.empty
                else f"; {parameter.default} unless given"
            )
            lines.append(f"  {key:20}{INPUTS[key][1]} ({domain(formula, key)}{default})")
        lines.append("")
    return "\n".join(lines).rstrip()


def _report(name: str, variant: str, result: Bound) -> str:
    lines = [f"{name} ({variant}) = {result.value:.15g}"]
    lines += [f"  {term:18}{value:.12g}" for term, value in result.terms.items()]
    lines += [f"Not applicable: it needs {condition}." for condition in result.unmet]
    if result.caveat:
        lines.append(f"Warning: {result.caveat}")
    return "\n".join(lines)
