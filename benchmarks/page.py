"""Writes the manual's page of benchmarks from their stored tables: `python -m benchmarks.page`."""

from collections.abc import Iterator

from benchmarks.record import FOLDER, Record
from tools.generated import rewritten, table

PAGE = FOLDER.parents[1] / "docs/reference/benchmarks.md"
# Accuracy comes first. Any other table follows these, by its name.
_FIRST = ("peers", "panels", "training_share")


def _section(stored: Record) -> Iterator[str]:
    yield f"## {stored.title}"
    yield stored.method
    headings = list(dict.fromkeys(heading for row in stored.rows for heading in row))
    yield table(*headings, rows=[[row.get(each, "") for each in headings] for row in stored.rows])
    if stored.remarks:
        yield stored.remarks
    yield (
        f"From `{stored.command}` at commit {stored.commit}, which took {stored.cpu_seconds:,} CPU "
        f"seconds on this machine: {stored.machine}."
    )


def text() -> str:
    """The page as it should be."""
    paths = {path.stem: path for path in sorted(FOLDER.glob("*.json"))}
    names = dict.fromkeys([*(name for name in _FIRST if name in paths), *paths])
    blocks = [block for name in names for block in _section(Record.read(paths[name]))]
    return rewritten(PAGE, blocks)


def write() -> None:
    PAGE.write_text(text(), "utf-8")


if __name__ == "__main__":
    write()
