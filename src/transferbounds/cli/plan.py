"""`transferbounds plan`: the cheapest sizes that reach a wanted error."""

import json
from argparse import ArgumentParser, Namespace

from transferbounds.cli.outcome import say


def widths(text: str) -> list[int]:
    return [int(width) for width in text.split(",")]


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("run", nargs="?", metavar="DIR", help="the folder that certify wrote; or give --theorem")
    add("--error", metavar="E", type=float, help="the wanted bound: a rate, or in the run's units")
    add("--delta", metavar="D", type=float, help="chance that the bound fails (default: 0.05)")
    for name, what in (
        ("task", "finding one more task"),
        ("sample", "one labelled row of such a task"),
        ("label", "one label from the new task"),
    ):
        add(f"--{name}-cost", metavar="C", type=float, help=f"of {what} (default: 1)")
    for name, letter in (("tasks", "K"), ("samples", "M"), ("labels", "N")):
        add(f"--{name}", metavar=letter, type=int, help="fix this size")
    add("--theorem", metavar="NAME", help="galanti_thm11, galanti_thm12 or galanti_thm13")
    add("--network", metavar="64,16", type=widths, help="inputs, then each shared layer's units")
    add("--empirical", metavar="E", type=float, help="the training error to assume (default: 0)")
    add("--kl-per-weight", metavar="A", type=float, help="the KL to assume (default: 0.5)")
    add("--cores", metavar="C", type=int, help="default: all")
    add("--json", action="store_true", help="print JSON alone")


def run(args: Namespace) -> None:
    from transferbounds.certification.sizing.api import plan

    answer = plan(**{k: v for k, v in vars(args).items() if v is not None and k != "json"})
    say(json.dumps(answer.to_json()) if args.json else str(answer))
