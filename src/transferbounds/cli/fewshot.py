"""`transferbounds fewshot`: labelled classes in, a model for new ones and its guarantees out."""

from argparse import ArgumentParser, Namespace

from transferbounds.cli.outcome import add_common_options, given_options, names, show_outcome


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data",
        metavar="DATA",
        help="a table, an npz file, a folder or zip of class folders, or clinc150, mnist or digits",
    )
    add("--label", metavar="COL", help="the column of a table that names each row's class")
    add("--text", metavar="COL", help="its column of text")
    add("--image", metavar="COL", help="or its column of image files (default: numeric columns)")
    add("--ways", metavar="N", type=int, help="how many classes a new task has (default: 5)")
    add("--shots", metavar="K", type=int, help="labelled examples of each (default: 1)")
    add(
        "--encoder",
        metavar="NAMES",
        type=names,
        help="pretrained models to try, by hub name or folder; none stands for the raw pixels",
    )
    add_common_options(parser)


def run(args: Namespace) -> None:
    from transferbounds.certification.episodic.run import fewshot

    show_outcome(fewshot(**given_options(args)), args.json)
