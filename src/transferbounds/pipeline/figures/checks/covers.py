"""Whether bounds hold beside their truths."""

import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.pipeline.figures.checks.intervals import mean_interval, share_interval
from transferbounds.pipeline.figures.checks.verdicts import RISK, Answer, Verdict, all_of
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.selection import grouped, select
from transferbounds.pipeline.figures.specs.checks import Covers

# A statement made with probability 1 − δ is supported on no fewer.
REDRAWS = 200


def _judge(rows: pd.DataFrame, groups: int) -> Verdict:
    """A refutation pays for the number of groups, since any one of them could give it."""
    misses, form = int(rows["missed"].sum()), rows["form"].iloc[0]
    words = f"bound {rows['value'].mean():.3g} against a truth of {rows['truth'].mean():.3g}"
    answer: Answer
    if form == "expected_gap":
        exact = bool((rows["truth_kind"] == "exact").all()) and len(rows) > 1
        if mean_interval(rows["slack"], RISK / groups, exact).high < 0:
            answer = "refuted"
        else:
            answer = "supported" if mean_interval(rows["slack"], RISK).low >= 0 else "inconclusive"
        return Verdict(answer, f"{words}, the mean of {len(rows)} draws")
    words += f", missed in {misses} of {len(rows)}"
    if form != "certificate":
        return Verdict("refuted" if misses else "supported", words)
    delta, share = rows["delta"].max(), share_interval(misses, len(rows), RISK)
    # A noisy truth passes a valid bound more often than δ, so only clear misses can refute.
    noise = 2 * rows["truth_error"].fillna(0)
    clear = int(((rows["missed"] == 1) & (rows["slack"] < -noise)).sum())
    if clear < misses:
        words += f" ({clear} by more than twice the truth's standard error)"
    if share_interval(clear, len(rows), RISK / groups).low > delta:
        answer = "refuted"
    else:
        answer = "supported" if not misses or share.high <= delta else "inconclusive"
    few = ", too few draws to test δ" if len(rows) < REDRAWS and answer != "refuted" else ""
    return Verdict(answer, f"{words}, a share of {share} at δ = {delta:.3g}{few}")


def _drawn_enough(rows: pd.DataFrame) -> bool:
    return rows["form"].iloc[0] != "certificate" or rows["replicate"].nunique() >= REDRAWS


def check(spec: Covers, data: StudyData) -> Verdict:
    if spec.bounds is None:
        raise InputError("A `covers` check needs `bounds`, such as {bound: heldout_mean_kl}.")
    selected = select(data, spec)
    rows = selected[(selected["status"] != "inapplicable") & selected["missed"].notna()]
    if rows.empty:
        reason = next(filter(None, selected["reason"]), "no truth was measured")
        return Verdict("inconclusive", f"nothing to compare: {reason}")
    groups = list(grouped(data, spec, rows=rows))
    verdicts = [_judge(group.rows, len(groups)) for group in groups]
    informative = [(group.rows["status"] == "informative").mean() > 0.5 for group in groups]
    telling = [said and _drawn_enough(g.rows) for said, g in zip(informative, groups, strict=True)]
    answer = all_of(verdict.answer for verdict in verdicts)
    # The setting that decides the answer; among those, an informative one with least to spare.
    shown = min(
        range(len(groups)),
        key=lambda i: (
            verdicts[i].answer != answer,
            answer == "supported" and (not telling[i]) + (not informative[i]),
            groups[i].rows["slack"].mean(),
        ),
    )
    holding = sum(verdict.answer == "supported" for verdict in verdicts)
    where = f"at {groups[shown].name}: " if groups[shown].name else ""
    parts = [
        f"holds in {holding} and is informative in {sum(informative)} of {len(groups)} setting(s)",
        f"{where}{verdicts[shown].evidence}",
    ]
    if answer == "supported" and not any(telling):
        answer = "inconclusive"
        unsampled = f"no informative setting has {REDRAWS} redraws"
        parts.append(unsampled if any(informative) else "it holds only vacuously")
    if (rows["truth_kind"] == "lower_estimate").any():
        parts.append("the truth is a lower estimate")
    if len(rows) < len(selected):
        parts.append(f"{len(selected) - len(rows)} more rows are inapplicable or have no truth")
    return Verdict(answer, "; ".join(parts))
