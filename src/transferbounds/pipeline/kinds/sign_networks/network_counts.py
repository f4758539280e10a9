"""Lemmas 6 and 7, beside what was counted."""

from collections.abc import Iterator
from math import log
from typing import Any

from transferbounds.core.job import Cell, Job
from transferbounds.pipeline.kinds.sign_networks.specs.bounds import GrowthCount, HeadDimension
from transferbounds.theory.growth import (
    lemma6_log_growth_printed,
    lemma6_log_growth_sound,
    lemma7_vc_upper,
)


def _counts(cell: Cell, *quantities: str) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """The start of a row for each count, with its target's facts."""
    rows = cell.measurements[cell.measurements["quantity"].isin(quantities)]
    for learner, part in rows.groupby("learner", sort=False):
        facts = cell.target_meta(learner)
        for row in part[["replicate", "learner", "quantity", "value"]].to_dict("records"):
            row["truth"] = row.pop("value")
            yield row | {"form": "count", "truth_kind": "lower_estimate"}, facts


def growth(job: Job[GrowthCount]) -> Iterator[dict[str, Any]]:
    """Trivially, each sample adds one bit for each unit, or one for its prediction."""
    sizes = {name: job.cell.factory[name] for name in ("tasks", "samples")}
    for row, facts in _counts(job.cell, "log_encodings", "log_predictions"):
        ((units, fan_in),) = facts["layers"]
        bits = (
            sizes["tasks"] * sizes["samples"] * (units if row["quantity"] == "log_encodings" else 1)
        )
        row |= {"bound": "galanti_lemma6_log_growth", "trivial": bits * log(2)}
        printed = lemma6_log_growth_printed(**sizes, shared_weights=units * fan_in)
        yield row | {"variant": "printed", "value": printed.value}
        yield row | {"value": lemma6_log_growth_sound(**sizes, layers=facts["layers"]).value}


def dimension(job: Job[HeadDimension]) -> Iterator[dict[str, Any]]:
    """Trivially, a shattered set has at most one sample for each pattern of the features."""
    for row, facts in _counts(job.cell, "shattered"):
        yield row | {
            "bound": "galanti_lemma7_vc_upper",
            "value": lemma7_vc_upper(head_weights=facts["head_weights"]).value,
            "terms": {"head_weights": facts["head_weights"]},
            "trivial": 2.0 ** facts["width"],
        }
