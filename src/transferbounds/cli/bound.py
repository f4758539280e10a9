"""`transferbounds bound`: evaluate one formula, or list the formulas and their inputs."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from inspect import getdoc, signature
from typing import Any

from transferbounds.core.errors import InputError
from transferbounds.theory.catalogue import FORMULAS, bound, domain, variants
from transferbounds.theory.inputs import INPUTS
from transferbounds.theory.result import Bound


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "Without NAME, lists the formulas. With NAME alone, describes its inputs."
    parser.add_argument("name", nargs="?", metavar="NAME", help="such as galanti_thm13")
    parser.add_argument("inputs", nargs="*", metavar="key=value", help="lists are written as JSON")
    parser.add_argument(
        "--variant",
        default="sound",
        metavar="V",
        help="printed (the paper's formula) or sound (repaired or tighter; the default)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON alone")


def run(args: Namespace) -> None:
    if args.name is None:
        print(json.dumps(_signatures(list(FORMULAS))) if args.json else _listing())
    elif not args.inputs:
        print(json.dumps(_signatures([args.name])) if args.json else _description(args.name))
    else:
        result = bound(args.name, args.variant, **_parse(args.inputs))
        record = {"bound": args.name, "variant": args.variant, **asdict(result)}
        print(json.dumps(record) if args.json else _report(args.name, args.variant, result))


def _parse(words: list[str]) -> dict[str, Any]:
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
            raise InputError(f"{key} is no input. Write: bound NAME --variant V key=value ...")
        try:
            inputs[key] = json.loads(text) if text.lstrip().startswith("[") else float(text)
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
