"""Lemmas 6 and 7, beside what `count_patterns` and `shattering` counted.

Both lemmas bound a maximum over all samples, so a count on one sample is a lower estimate of it.
"""

from collections.abc import Iterator, Mapping
from math import log
from typing import Any

from transferbounds.core.job import Cell, Job
from transferbounds.pipeline.kinds.sign_networks.bound_rows import Row
from transferbounds.pipeline.kinds.sign_networks.specs.bounds import GrowthCount, HeadDimension
from transferbounds.theory.growth import (
    lemma6_log_growth_printed,
    lemma6_log_growth_sound,
    lemma7_vc_upper,
)


def _counts(cell: Cell, *quantities: str) -> Iterator[tuple[Row, Mapping[str, Any]]]:
    """For each count of these quantities, a row with it as the truth, and its target's `meta`."""
    rows = cell.measurements[cell.measurements["quantity"].isin(quantities)]
    for learner, own in rows.groupby("learner", sort=False):
        meta = cell.target_meta(learner)
        for row in own[["replicate", "learner", "quantity", "value"]].to_dict("records"):
            row["truth"] = row.pop("value")
            yield row | {"form": "count", "truth_kind": "lower_estimate"}, meta


def growth(job: Job[GrowthCount]) -> Iterator[Row]:
    """Lemma 6's bound on the logarithm of each count, as printed and in its tighter form."""
    tasks, samples = job.cell.factory["tasks"], job.cell.factory["samples"]
    for row, meta in _counts(job.cell, "log_encodings", "log_predictions"):
        ((units, fan_in),) = meta["layers"]
        # With no theory at all, a sample adds one bit for each unit, or one for its prediction.
        bits = tasks * samples * (units if row["quantity"] == "log_encodings" else 1)
        row |= {"bound": "galanti_lemma6_log_growth", "trivial": bits * log(2)}
        printed = lemma6_log_growth_printed(
            tasks=tasks, samples=samples, shared_weights=units * fan_in
        )
        sound = lemma6_log_growth_sound(tasks=tasks, samples=samples, layers=meta["layers"])
        yield row | {"variant": "printed", "value": printed.value}
        yield row | {"variant": "sound", "value": sound.value}


def dimension(job: Job[HeadDimension]) -> Iterator[Row]:
    """Lemma 7's bound on the heads' VC dimension, beside the size of a set that they shatter."""
    for row, meta in _counts(job.cell, "shattered"):
        yield row | {
            "bound": "galanti_lemma7_vc_upper",
            "value": lemma7_vc_upper(head_weights=meta["head_weights"]).value,
            "terms": {"head_weights": meta["head_weights"]},
            # With no theory at all, a shattered set has at most one sample for each pattern.
            "trivial": 2.0 ** meta["width"],
        }
