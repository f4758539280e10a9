"""The study from which the pipeline makes the same numbers as a run of `certify`."""

from typing import Any

import numpy as np

from transferbounds.evaluation.candidate import Candidate
from transferbounds.evaluation.tables.checked_input import CheckedInput
from transferbounds.evaluation.tables.findings import Findings
from transferbounds.features.pretrained.stored import own_folder
from transferbounds.results.study import TABLE
from transferbounds.results.tables.certificate import Certificate

CHOSEN = "chosen"
"""The case that chooses a learner. The other cases are its baselines."""


def table_study(
    checked: CheckedInput, findings: Findings, certificate: Certificate
) -> dict[str, Any]:
    labels, loss = checked.settings.labels, findings.loss
    eligible = [each for each in checked.candidates if each.eligible]
    cases = {CHOSEN: _case(eligible[0], "best") | {"source.among": [e.name for e in eligible]}}
    cases |= {each.name: _case(each, each.name) for each in checked.candidates if each.baseline}
    measured = {"role": "certificate", "quantity": "risk_curve" if labels else "risk"}
    return {
        "question": "How does each learner's loss on a new task fall with its labels?",
        "factory": _factory(checked, findings),
        "source": {"kind": "table_learner", "labels": labels, "loss": loss},
        "target": {
            "kinds": ["table_head"],
            "labels": [labels],
            "queries": None,
            "losses": [loss],
            "curve": labels > 0,
            "tasks": {"validation": 0},
        },
        "bounds": {
            "kinds": ["chosen_case"],
            "delta": certificate.delta,
            "loss": loss,
            "bound": certificate.bound,
            "among": [CHOSEN],
            "baselines": list(certificate.gains),
            "few_tasks": True,
            "wins": list(certificate.wins),
        },
        "cases": cases,
        "replicates": 1,
        "seed": checked.settings.seed,
        "figure": {
            "caption": "Each line is a mean over the certificate tasks, and no guarantee.",
            "kind": "curves",
            "x": "labels",
            "ylabel": "error, or absolute error as a share of the range",
            "guess": False,
            "series": [{"measured": measured}],
        },
    }


def _factory(checked: CheckedInput, findings: Findings) -> dict[str, Any]:
    columns, rule = checked.columns, checked.rule
    encoders = {each.name: each for some in checked.encoders.values() for each in some}
    embedded = []
    for name, medium in columns.media.items():
        encoder = encoders[findings.reading.encoders[medium].name]
        embedded.append({"column": name, "encoder": own_folder(encoder) or encoder.name})
    return {
        "kind": "table",
        "path": TABLE,
        "task": list(columns.task),
        "target": columns.target,
        "features": list(columns.features or ()),
        "categorical": list(columns.categorical),
        "embedded": embedded,
        "target_type": columns.target_type,
        "target_range": columns.target_range and list(columns.target_range),
        "order": columns.order,
        "allow": findings.allowed,
        "split": rule.rule,
        "holdout": list(rule.holdout),
        "train_share": rule.train_share,
        "loss": rule.loss,
        "min_rows": rule.min_rows,
        "whole": True,
        # These two are upper limits, which leave out nothing.
        "tasks": sum(map(len, findings.names.values())),
        "samples": int(np.concatenate(list(findings.sizes.values())).max()),
    }


def _case(candidate: Candidate, learner: str) -> dict[str, Any]:
    case: dict[str, Any] = {"source.learner": learner}
    if candidate.predictions is not None:
        case["factory.predictions"] = candidate.predictions
        case["factory.holdout_only"] = candidate.certificate_only
        case["factory.rival"] = candidate.is_rival
    return case
