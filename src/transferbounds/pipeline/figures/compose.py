"""The figure job: judges a study's claims, draws its page and stores both."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import rc_context

# Imported by name so that a warm process has it loaded.
from matplotlib.backends import backend_pdf  # noqa: F401

from transferbounds.core.artifacts.files import write_table
from transferbounds.core.artifacts.seal import checksum
from transferbounds.core.atomic import replacing
from transferbounds.core.columns import POPULATION
from transferbounds.core.errors import InputError
from transferbounds.core.job import Cell
from transferbounds.core.metadata import warnings_in
from transferbounds.pipeline.figures.checks.claims import Kind, judge_claims
from transferbounds.pipeline.figures.data import gather, published_bounds
from transferbounds.pipeline.figures.findings import judge_finding, named_numbers
from transferbounds.pipeline.figures.plots.legibility import faults
from transferbounds.pipeline.figures.plots.page import draw_page
from transferbounds.pipeline.figures.plots.style import RC
from transferbounds.pipeline.figures.selection import show

_MOST_SERIES = 6


def _answer(plotted: pd.DataFrame) -> list[str]:
    """A line for each panel: where its first few series begin and end."""
    if not {"mean", "series"} <= set(plotted):
        return []
    lines = []
    for panel, rows in plotted.dropna(subset="mean").groupby("panel", sort=False):
        parts = []
        for name, points in list(rows.groupby("series", sort=False))[:_MOST_SERIES]:
            ends = [points.iloc[i] for i in sorted({0, len(points) - 1})]
            places = [end["x"] if pd.notna(end.get("x")) else end.get("name") for end in ends]
            values = [
                f"{end['mean']:.3g}" + ("" if place == name else f" at {show(place)}")
                for end, place in zip(ends, places, strict=True)
            ]
            parts.append(f"{name} is {' and '.join(values)}")
        lines.append(("" if panel.isdigit() else f"{panel}: ") + "; ".join(parts) + ".")
    return lines


def compose(
    params: Mapping[str, Any],
    kinds: Sequence[Kind],
    cells: Sequence[Cell],
    wide: Sequence[Path],
    output: Path,
    table: Path,
    record: Mapping[str, Any],
) -> None:
    """`kinds` holds the panels, every claim's checks in order, and then the finding's.

    The plotted numbers go to `table`, which will take the name `output`, and the rest beside that.
    """
    data = gather(cells, wide)
    panels, checks = kinds[: len(params["panels"])], iter(kinds[len(params["panels"]) :])
    with rc_context(RC):
        try:
            claims = list(judge_claims(params["claims"], checks, data))
            numbers = named_numbers(params["numbers"], data)
            finding = params["finding"] and judge_finding(
                params["finding"], checks, claims, numbers, data
            )
            figure, plotted, caption, width = draw_page(
                params["caption"], params["width"], params["columns"], panels, data
            )
        except InputError as error:
            raise InputError(f"study {params['study']}: {error}") from None
        with replacing(output.with_suffix(".png")) as temporary:
            figure.savefig(temporary, format="png")
        illegible = faults(figure)
        with replacing(output.with_suffix(".pdf")) as temporary:
            figure.savefig(temporary, format="pdf", metadata={"CreationDate": None})
    with replacing(output.with_suffix(".txt")) as temporary:
        temporary.write_text(f"{params['question']}\n\n{caption}".strip() + "\n", "utf-8")
    bounds = published_bounds(params["study"], data)
    write_table(output.with_suffix(".bounds.parquet"), bounds, record)
    pictures = {ending: checksum(output.with_suffix(ending)) for ending in (".png", ".pdf", ".txt")}
    meta = {"claims": claims, "numbers": numbers, "finding": finding, "answer": _answer(plotted)}
    meta |= {"caption": caption, "width": width, "faults": illegible}
    doubts = (line for cell in cells for line in warnings_in(cell.factory_meta))
    populations = data.bounds[POPULATION].dropna() if POPULATION in data.bounds else ()
    meta |= {"warnings": [*dict.fromkeys(doubts)], "populations": [*dict.fromkeys(populations)]}
    meta["inches"] = figure.get_size_inches()
    write_table(table, plotted, {**record, "pictures": pictures, "meta": meta})
