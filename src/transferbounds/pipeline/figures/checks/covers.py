"""Whether bounds hold beside their truths."""

import pandas as pd

from transferbounds.core.errors import InputError
from transferbounds.pipeline.figures.checks.intervals import mean_interval, share_interval
from transferbounds.pipeline.figures.checks.verdicts import ALPHA, Answer, Verdict, all_of
from transferbounds.pipeline.figures.data import StudyData
from transferbounds.pipeline.figures.selection import grouped, select
from transferbounds.pipeline.figures.specs.checks import Covers

# A statement made with probability 1 − δ is supported on no fewer.
REDRAWS = 200


def _judge_setting(rows: pd.DataFrame, groups: int) -> Verdict:
    """For one setting. A refutation is corrected for the `groups`, since any could give it."""
    misses, form = int(rows["missed"].sum()), rows["form"].iloc[0]
    bound, truth = rows["value"].mean(), rows["truth"].mean()
    words = f"the bound is {bound:.3g} on average, and what it bounds is {truth:.3g}"
    answer: Answer
    if form == "expected_gap":
        exact = bool((rows["truth_kind"] == "exact").all()) and len(rows) > 1
        if mean_interval(rows["slack"], ALPHA / groups, exact).high < 0:
            answer = "refuted"
        else:
            answer = "supported" if mean_interval(rows["slack"], ALPHA).low >= 0 else "inconclusive"
        return Verdict(answer, f"{words}, over {len(rows)} draws")
    words += f"; it missed in {misses} of {len(rows)} draws"
    if form != "certificate":
        return Verdict("refuted" if misses else "supported", words)
    delta, share = rows["delta"].max(), share_interval(misses, len(rows), ALPHA)
    # A noisy truth passes a valid bound more often than δ, so only clear misses can refute.
    noise = 2 * rows["truth_error"].fillna(0)
    clear = int(((rows["missed"] == 1) & (rows["slack"] < -noise)).sum())
    if clear < misses:
        words += f" ({clear} by more than twice the truth's standard error)"
    if share_interval(clear, len(rows), ALPHA / groups).low > delta:
        answer = "refuted"
    else:
        answer = "supported" if not misses or share.high <= delta else "inconclusive"
    words += f", a share of {share} at δ = {delta:.3g}"
    if len(rows) < REDRAWS and answer != "refuted":
        words += ", but these are too few draws to test δ"
    return Verdict(answer, words)


def _drawn_enough(rows: pd.DataFrame) -> bool:
    return rows["form"].iloc[0] != "certificate" or rows["replicate"].nunique() >= REDRAWS


def check(spec: Covers, data: StudyData) -> Verdict:
    """Judges the bounds that `spec` selects from `data`, setting by setting."""
    if spec.bounds is None:
        raise InputError("A `covers` check needs `bounds`, such as {bound: heldout_mean_kl}.")
    selected = select(data, spec)
    rows = selected[(selected["status"] != "inapplicable") & selected["missed"].notna()]
    if rows.empty:
        reason = next(filter(None, selected["reason"]), "no truth was measured")
        return Verdict("inconclusive", f"there is nothing to compare: {reason}")
    groups = list(grouped(data, spec, rows=rows))
    verdicts = [_judge_setting(group.rows, len(groups)) for group in groups]
    informative = [(group.rows["status"] == "informative").mean() > 0.5 for group in groups]
    conclusive = [informative[i] and _drawn_enough(group.rows) for i, group in enumerate(groups)]
    answer = all_of(verdict.answer for verdict in verdicts)
    # The evidence shows one setting: of those that decide the answer, the one with least slack.
    deciding = [i for i, verdict in enumerate(verdicts) if verdict.answer == answer]
    if answer == "supported":
        deciding = (
            [i for i in deciding if conclusive[i]]
            or [i for i in deciding if informative[i]]
            or deciding
        )
    shown = min(deciding, key=lambda i: groups[i].rows["slack"].mean())
    holding = sum(verdict.answer == "supported" for verdict in verdicts)
    where = f"for {groups[shown].name}, " if groups[shown].name else ""
    settings = "setting" if len(groups) == 1 else "settings"
    parts = [
        f"it holds in {holding} of {len(groups)} {settings}, "
        f"and is informative in {sum(informative)}",
        f"{where}{verdicts[shown].evidence}",
    ]
    if answer == "supported" and not any(conclusive):
        answer = "inconclusive"
        unsampled = f"no informative setting has {REDRAWS} redraws"
        parts.append(unsampled if any(informative) else "it holds only vacuously")
    if (rows["truth_kind"] == "lower_estimate").any():
        parts.append("the truth is a lower estimate")
    if len(rows) < len(selected):
        parts.append(f"{len(selected) - len(rows)} more rows are inapplicable or have no truth")
    return Verdict(answer, "; ".join(parts))
