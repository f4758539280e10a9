"""A study's figure and numbers as LaTeX. The tables need no package, and the figure `graphicx`."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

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
_DESCRIBING = ["letter", "panel", "quantity", "along", "spread"]


def _letter(letter: str) -> str:
    """It may carry one of the accents that Unicode has not joined to it, as in R̂."""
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
    """Letters of other alphabets stay as they are, for an engine that has their fonts."""
    joined = unicodedata.normalize("NFC", " ".join(text.split()))
    letters = re.findall(f".[{''.join(_ACCENTS)}]?", joined)
    return re.sub("-(?=-)", "-{}", "".join(map(_letter, letters)))


def _cell(value: Any, digits: int) -> str:
    if pd.isna(value):
        return "--"
    if not isinstance(value, Real):
        return escape(str(value))
    value = float(value)
    if math.isinf(value):
        return f"${'-' * (value < 0)}\\infty$"
    if 10**digits - 0.5 <= abs(value) < 1e7:
        return f"${value:,.0f}$".replace(",", "{,}")
    return "$" + re.sub(r"e\+?(-?)0*(\d+)", r"\\times10^{\1\2}", f"{value:.{digits}g}") + "$"


def _tabular(rows: pd.DataFrame, along: str) -> Iterator[str]:
    numeric = [pd.api.types.is_numeric_dtype(column) for _, column in rows.items()]
    yield f"\\begin{{tabular}}{{{''.join('lr'[each] for each in numeric)}}}"
    heads = [along if along and name in ("x", "name") else str(name) for name in rows]
    yield "\\hline\n" + " & ".join(map(escape, heads)) + " \\\\\n\\hline"
    for row in rows.to_dict("records"):
        yield " & ".join(_cell(v, 6 if name == "x" else 3) for name, v in row.items()) + " \\\\"
    yield "\\hline\n\\end{tabular}"


def tables(question: str, plotted: pd.DataFrame) -> str:
    """One for each panel, which a long one continues."""
    lines = []
    for (letter, title), panel in plotted.groupby(["letter", "panel"], sort=False):
        first = panel.reindex(columns=_DESCRIBING).astype(object).fillna("").iloc[0]
        rows = panel.drop(columns=_DESCRIBING, errors="ignore").dropna(axis=1, how="all")
        if {"name", "series"} <= set(rows) and rows["name"].equals(rows["series"]):
            rows = rows.drop(columns="name")
        name = " ".join(filter(None, [letter and f"({letter})", "" if title.isdigit() else title]))
        what = f"{name or 'Values'}: {first['quantity']}" if first["quantity"] else name
        spread = first["spread"] and f"Low and high: {first['spread']}."
        caption = " ".join(filter(None, [question, what and f"{what}.", spread]))
        for start in range(0, len(rows), _MOST_ROWS):
            lines += ["\\begin{table*}", "\\centering\\small"]
            lines.append(f"\\caption{{{escape(caption)}{' Continued.' * (start > 0)}}}")
            lines += _tabular(rows.iloc[start : start + _MOST_ROWS], first["along"])
            lines += ["\\end{table*}", ""]
    return "\n".join(lines)


def figure(study: Mapping[str, Any]) -> str:
    """At its own size, so that the fonts keep theirs."""
    environment = "figure*" if study["width"] == "two" else "figure"
    return (
        f"\\begin{{{environment}}}\n\\centering\n\\includegraphics{{{study['study']}.pdf}}\n"
        f"\\caption{{{escape(study['question'] + ' ' + study['caption'])}}}\n"
        f"\\label{{fig:{study['study']}}}\n\\end{{{environment}}}\n"
    )
