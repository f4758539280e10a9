"""The figure job: judges a study's claims and its finding, draws its figure, and stores them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib import rc_context

# Imported by name so that a warm process has it loaded.
from matplotlib.backends import backend_pdf  # noqa: F401

from transferbounds.core.artifacts.checksums import checksum
from transferbounds.core.artifacts.files import write_table
from transferbounds.core.atomic import replacing
from transferbounds.core.columns import POPULATION
from transferbounds.core.errors import InputError
from transferbounds.core.job import Cell
from transferbounds.core.metadata import warnings_in
from transferbounds.pipeline.figures.checks.claims import Kind, judge_claims
from transferbounds.pipeline.figures.data import gather, published_bounds
from transferbounds.pipeline.figures.findings import describe_panels, judge_finding, named_numbers
from transferbounds.pipeline.figures.plots.lettering import faults
from transferbounds.pipeline.figures.plots.page import draw_page
from transferbounds.pipeline.figures.plots.style import RC


def compose(
    params: Mapping[str, Any],
    kinds: Sequence[Kind],
    cells: Sequence[Cell],
    study_wide: Sequence[Path],
    output: Path,
    table: Path,
    record: Mapping[str, Any],
) -> None:
    """Runs the figure job of one study.

    Args:
        params: What the study declares about its figure, claims, numbers and finding.
        kinds: The panels, then every claim's checks in order, and then the finding's checks.
        cells: The study's cells, with their results.
        study_wide: The results of bounds that read all cells at once.
        output: The job's result. The pictures, the caption and the bounds are stored beside it.
        table: Where to write the plotted numbers. The worker then renames it to `output`.
        record: The lineage that is stored with each table.
    """
    data = gather(cells, study_wide, params["names"])
    panel_count = len(params["panels"])
    panels, checks = kinds[:panel_count], iter(kinds[panel_count:])
    with rc_context(RC):
        try:
            claims = list(judge_claims(params["claims"], checks, data))
            numbers = named_numbers(params["numbers"], data)
            finding = None
            if params["finding"]:
                finding = judge_finding(params["finding"], checks, claims, numbers, data)
            layout = {key: params[key] for key in ("caption", "width", "columns")}
            page = draw_page(panels, data, **layout)
        except InputError as error:
            raise InputError(f"study {params['study']}: {error}") from None
        with replacing(output.with_suffix(".png")) as temporary:
            page.figure.savefig(temporary, format="png")
        # Labels have their places only once the figure has been drawn.
        collisions = faults(page.figure)
        with replacing(output.with_suffix(".pdf")) as temporary:
            page.figure.savefig(temporary, format="pdf", metadata={"CreationDate": None})
    with replacing(output.with_suffix(".txt")) as temporary:
        temporary.write_text(f"{params['question']}\n\n{page.caption}".strip() + "\n", "utf-8")
    bounds = published_bounds(params["study"], data)
    write_table(output.with_suffix(".bounds.parquet"), bounds, record)

    warnings = [line for cell in cells for line in warnings_in(cell.factory_meta)]
    populations = data.bounds[POPULATION].dropna() if POPULATION in data.bounds else ()
    meta = {
        "claims": claims,
        "numbers": numbers,
        "finding": finding,
        "answer": describe_panels(page.plotted),
        "caption": page.caption,
        "width": page.width,
        "inches": page.figure.get_size_inches(),
        "faults": collisions,
        "warnings": list(dict.fromkeys(warnings)),
        "populations": list(dict.fromkeys(populations)),
    }
    pictures = {ending: checksum(output.with_suffix(ending)) for ending in (".png", ".pdf", ".txt")}
    write_table(table, page.plotted, {**record, "pictures": pictures, "meta": meta})
