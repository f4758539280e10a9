"""What the writers of the manual's generated pages share."""

from collections.abc import Iterable
from pathlib import Path

MARK = "<!-- `make docs` writes everything below. -->\n"


def table(*headings: str, rows: Iterable[Iterable[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        escaped = (" ".join(cell.split()).replace("|", "\\|") for cell in cells)
        return f"| {' | '.join(escaped)} |"

    return "\n".join(map(line, [headings, ["---"] * len(headings), *rows]))


def rewritten(path: Path, blocks: Iterable[str]) -> str:
    """The page as it should be: what stands above the mark, and then the generated part."""
    return path.read_text("utf-8").partition(MARK)[0] + MARK + "\n" + "\n\n".join(blocks) + "\n"
