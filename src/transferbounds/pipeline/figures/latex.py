"""A study's figure and numbers as LaTeX. The tables need no package, and the figure `graphicx`."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

_TEXT = {
    **{letter: f"\\{letter}" for letter in "&%$#_{}"},
    # After a row's end, these would be its options.
    **{letter: f"{{{letter}}}" for letter in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
}
# Pairs of a sign and its command in math mode.
_SIGNS = "≤ le ≥ ge ≠ ne ≈ approx ± pm × times · cdot ∞ infty √ surd ∈ in ‖ | ⟨ langle ⟩ rangle"
_SIGNS += " → to ← gets ∑ sum ∏ prod ℓ ell ε varepsilon ϵ epsilon λ lambda Λ Lambda ⊂ subset"
_SIGNS += " ∀ forall ∃ exists ∇ nabla ∂ partial ∼ sim ≃ simeq ≅ cong ≡ equiv ∝ propto ≪ ll ≫ gg"
_SIGNS += " ⊆ subseteq ⊃ supset ⊇ supseteq ∉ notin ∪ cup ∩ cap ∖ setminus ∅ emptyset ∆ Delta"
_SIGNS += " ⇒ Rightarrow ⇐ Leftarrow ⇔ Leftrightarrow ↔ leftrightarrow ↦ mapsto ↑ uparrow"
_SIGNS += " ↓ downarrow ∧ wedge ∨ vee ∘ circ ⊕ oplus ⊗ otimes ⊙ odot ⊤ top ⊥ perp ∫ int ∣ mid"
_SIGNS += " ∥ parallel ⌊ lfloor ⌋ rfloor ⌈ lceil ⌉ rceil ∓ mp ∗ ast ⋅ cdot ⋯ cdots ⪯ preceq"
_SIGNS += " ⪰ succeq ⩽ le ⩾ ge ϕ phi ϑ vartheta ϱ varrho"
_MATH = {sign: f"\\{name}" for sign, name in re.findall(r"(\S) (\S+)", _SIGNS)}
_MATH |= {"−": "-", "′": "'", "ο": "o", "ς": r"\varsigma"}
_MATH |= {c: f"\\mathrm{{{a}}}" for c, a in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)}
# A letter such as ℝ or ℋ is set in bold, since its own font would need a package.
_SCRIPTS = {"<super>": "textsuperscript", "<sub>": "textsubscript", "<font>": "textbf"}
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "\u0307": "dot"}
# What fits on a page.
_MOST_ROWS = 40
_PAGE_LETTERS, _NAME_LETTERS, _HEADING_LETTERS = 112, 32, 14
_WRAPPED_NAME = r"\parbox[t]{0.27\textwidth}{\raggedright %s\strut}"
_WRAPPED_HEADING = r"\parbox[b]{0.13\textwidth}{\raggedleft\strut %s\strut}"
_BINOMIAL = "a 95% binomial interval"
_DESCRIBING = ["letter", "panel", "quantity", "along", "spread"]


def _letter(letter: str) -> str:
    """One letter in LaTeX. It may carry an accent that Unicode has not joined to it, as in R̂."""
    if accent := _ACCENTS.get(letter[1:]):
        return f"\\ensuremath{{\\{accent}{{\\mbox{{{_letter(letter[0])}}}}}}}"
    kind, _, code = unicodedata.decomposition(letter).partition(" ")
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(letter, ""))
    if letter in _TEXT:
        return _TEXT[letter]
    if letter in _MATH:
        return f"\\ensuremath{{{_MATH[letter]}}}"
    if greek and "Α" <= letter <= "ω":
        return f"\\ensuremath{{\\{greek[2].lower() if greek[1] == 'SMALL' else greek[2].title()}}}"
    if kind in _SCRIPTS:
        return f"\\{_SCRIPTS[kind]}{{{escape(''.join(chr(int(c, 16)) for c in code.split()))}}}"
    return letter if letter.isprintable() else ""


def escape(text: str) -> str:
    """Text that LaTeX prints as it is. Other alphabets than Latin and Greek need their fonts."""
    joined = unicodedata.normalize("NFC", " ".join(text.split()))
    letters = re.findall(f".[{''.join(_ACCENTS)}]?", joined)
    return re.sub("-(?=-)", "-{}", "".join(map(_letter, letters)))


def _number(value: float, decimals: int | None) -> str:
    """For math mode. Without a number of `decimals`, it has three significant digits."""
    if math.isinf(value):
        return "\\infty" if value > 0 else "-\\infty"
    if decimals is not None:
        # Adding zero turns a rounded "-0.000" into "0.000".
        return f"{round(value, decimals) + 0.0:,.{decimals}f}".replace(",", "{,}")
    if 999.5 <= abs(value) < 1e7:
        return _number(value, 0)
    text = f"{value:#.3g}".removesuffix(".")
    return re.sub(r"e\+?(-?)0*(\d+)", r"\\times10^{\1\2}", text)


def _common_decimals(values: pd.Series) -> int | None:
    """The decimals that give a typical value three digits; None if no one number suits them all."""
    finite = values[np.isfinite(values)]
    sizes = finite[finite != 0].abs()
    if (sizes % 1 == 0).all() and not (sizes >= 1e7).any():
        return 0
    decimals = max(0, 2 - math.floor(math.log10(sizes.median())))
    if sizes.max() < 1:
        # Error rates are read to a tenth of a percent, unless all of them are tiny.
        decimals = min(decimals, max(3, 2 - math.floor(math.log10(sizes.max()))))
    elif sizes.max() >= 1e7 or sizes.max() / sizes.min() > 1e4:
        return None
    return decimals if decimals <= 6 else None


def _mean_cell(point: Mapping[str, Any], decimals: int | None) -> str:
    if pd.isna(point["mean"]):
        return "--"
    mean = _number(point["mean"], decimals)
    if point.get("spread") == _BINOMIAL:
        return f"${mean}$ $[{_number(point['low'], decimals)}, {_number(point['high'], decimals)}]$"
    if pd.isna(point.get("deviation")):
        return f"${mean}$"
    return f"${mean} \\pm {_number(point['deviation'], decimals)}$"


class _Table(NamedTuple):
    """Cells that are ready for LaTeX, and what the caption says of them."""

    cells: pd.DataFrame
    note: str = ""


def _wide_table(panel: pd.DataFrame) -> _Table:
    """Means with their deviations: a row for each series or name, and a column for each point."""
    is_share = "spread" in panel and (panel["spread"] == _BINOMIAL).all()
    decimals = 3 if is_share else _common_decimals(panel["mean"].astype(float))
    if decimals == 0 and "deviation" in panel and (panel["deviation"].dropna() % 1).any():
        decimals = 1 if panel["mean"].max() < 100 else 0
    along = panel["along"].iloc[0] if "along" in panel else ""
    cells: dict[str, dict[str, str]] = {}
    for point in panel.to_dict("records"):
        if "x" in panel:
            row, column = point["series"], _x_heading(point["x"])
        elif point.get("name", point["series"]).startswith(point["series"]):
            row, column = point["series"], "mean"
        else:
            row, column = point["name"], escape(point["series"])
        cells.setdefault(escape(row), {})[column] = _mean_cell(point, decimals)
    table = pd.DataFrame.from_dict(cells, orient="index").loc[list(cells)].fillna("--")
    if "x" in panel:
        table = table[[*dict.fromkeys(map(_x_heading, sorted(panel["x"].unique())))]]
    table.index.name = escape(along)

    if is_share:
        return _Table(table, "Brackets hold a 95% binomial interval.")
    if "deviation" not in panel:
        return _Table(table)
    fewest, most = int(panel["replicates"].min()), int(panel["replicates"].max())
    replicates = most if fewest == most else f"{fewest} to {most}"
    return _Table(table, f"Cells hold the mean ± standard deviation over {replicates} replicates.")


def _x_heading(x: float) -> str:
    if x.is_integer() and abs(x) < 1e7:
        return f"${_number(x, 0)}$"
    return "$" + re.sub(r"e\+?(-?)0*(\d+)", r"\\times10^{\1\2}", f"{x:.6g}") + "$"


def _long_table(panel: pd.DataFrame) -> _Table:
    """For points that are no means, as of a scatter plot or a plugin: a row for each."""
    columns = {}
    for name, values in panel.drop(columns=_DESCRIBING, errors="ignore").items():
        if pd.api.types.is_numeric_dtype(values):
            decimals = _common_decimals(values.astype(float))
            cells = [f"${_number(float(v), decimals)}$" if pd.notna(v) else "--" for v in values]
        else:
            cells = [escape(str(value)) if pd.notna(value) else "--" for value in values]
        heading = panel["along"].iloc[0] if name == "x" and "along" in panel else name
        columns[escape(str(heading))] = cells
    table = pd.DataFrame(columns)
    if table.shape[1] < 2:
        return _Table(table.set_axis([""] * len(table)))
    # The first column names the rows.
    return _Table(table.set_index(table.columns[0]))


def _letters(cell: str) -> int:
    """About how many letters wide a cell is in print."""
    return len(re.sub(r"[${}^]", "", re.sub(r"\\[a-zA-Z]+", "xx", cell)))


def _row_name(name: str) -> str:
    return name if _letters(name) <= _NAME_LETTERS else _WRAPPED_NAME % name


def _heading(words: str) -> str:
    return words if _letters(words) <= _HEADING_LETTERS else _WRAPPED_HEADING % words


def _tabular(cells: pd.DataFrame) -> Iterator[str]:
    """Long names wrap within their columns, so that the table fits the page."""
    headings = [_row_name(cells.index.name or ""), *map(_heading, cells.columns)]
    yield f"\\begin{{tabular}}{{l{'r' * cells.shape[1]}}}"
    yield "\\hline\n" + " & ".join(headings) + " \\\\\n\\hline"
    for name, *row in cells.itertuples():
        yield " & ".join([_row_name(name), *row]) + " \\\\"
    yield "\\hline\n\\end{tabular}"


def _pages(cells: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The parts of a table that is too long or too wide for one page."""
    names = min(_NAME_LETTERS, max(map(_letters, [cells.index.name or "", *cells.index])))
    headings = min(_HEADING_LETTERS, max(map(_letters, cells.columns)))
    # Two letters of space part the columns.
    column = 2 + max(headings, *map(_letters, cells.to_numpy().flat))
    parts = math.ceil(cells.shape[1] / max(1, (_PAGE_LETTERS - names) // column))
    columns = math.ceil(cells.shape[1] / parts)
    for left in range(0, cells.shape[1], columns):
        for top in range(0, len(cells), _MOST_ROWS):
            yield cells.iloc[top : top + _MOST_ROWS, left : left + columns]


def tables(question: str, plotted: pd.DataFrame) -> str:
    """A table for each panel of a figure.

    Args:
        question: The study's question, which opens each caption.
        plotted: The figure's numbers.
    """
    lines = []
    for (letter, title), panel in plotted.groupby(["letter", "panel"], sort=False):
        panel = panel.dropna(axis=1, how="all")
        cells, note = _wide_table(panel) if {"mean", "series"} <= set(panel) else _long_table(panel)
        if cells.empty:
            continue
        # A panel with no title has its number in place of one.
        name = " ".join(filter(None, [letter and f"({letter})", "" if title.isdigit() else title]))
        if "quantity" in panel:
            quantity = panel["quantity"].iloc[0]
            name = f"{name}: {quantity}" if name else f"The table shows the {quantity}"
        caption = escape(" ".join(filter(None, [question, name and f"{name}.", note])))
        for number, page in enumerate(_pages(cells)):
            lines += ["\\begin{table*}", "\\centering\\small"]
            lines.append(f"\\caption{{{caption}{' Continued.' if number else ''}}}\\smallskip")
            lines += [*_tabular(page), "\\end{table*}", ""]
    return "\n".join(lines)


def figure(study: Mapping[str, Any]) -> str:
    """Includes a study's PDF at its own size, so that the fonts keep theirs."""
    environment = "figure*" if study["width"] == "two" else "figure"
    return (
        f"\\begin{{{environment}}}\n\\centering\n\\includegraphics{{{study['study']}.pdf}}\n"
        f"\\caption{{{escape(study['question'] + ' ' + study['caption'])}}}\n"
        f"\\label{{fig:{study['study']}}}\n\\end{{{environment}}}\n"
    )
