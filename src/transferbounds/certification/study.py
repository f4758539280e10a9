"""The study that `certify` writes."""

import secrets
from typing import Any

import numpy as np
import yaml

from transferbounds.certification.folder import TABLE
from transferbounds.certification.intake import Intake
from transferbounds.certification.stored_encoder import own_folder
from transferbounds.evaluation.candidate import tuning_labels
from transferbounds.evaluation.choice import PREFERRED

# The table's own limits were checked; the planner's guess assumes that every task is the largest.
SETTINGS = "limits: {samples: 10000000000000, memory_mb: 10000000000000}\n"
# The user asked for any model or data set that the study names.
SETTINGS += "downloads: true\n"


class _Dumper(yaml.SafeDumper):
    """Quotes any text but a plain word, so that no column or task is read back as a number."""

    def represent_str(self, data: str) -> yaml.ScalarNode:
        plain = data.isascii() and data.replace(".", "_").isidentifier()
        return self.represent_scalar("tag:yaml.org,2002:str", data, None if plain else '"')

    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_str)


def study_text(study: dict[str, Any]) -> str:
    return yaml.dump(study, Dumper=_Dumper, sort_keys=False, default_flow_style=None)


def certify_study(intake: Intake) -> tuple[dict[str, Any], str | None]:
    """The study, and the name under which it asks for the user's model."""
    o, columns, data = intake.options, intake.columns, intake.data
    sizes = np.concatenate([tasks.sizes for tasks in data.tasks.values()])
    # An object has no content to key by, so each call names it afresh and fits it again.
    model = None if intake.own is None else secrets.token_hex(8)
    against = ["against"] * (columns.against is not None)
    cases = {name: _case(intake, name, model) for name in (*intake.ours, *intake.users, *against)}
    baselines = [name for name in ("target_only", "pooled", "against") if name in cases]
    study: dict[str, Any] = {
        "question": "How does each learner's loss on a new task fall with its labels?",
        "factory": {
            "kind": "table",
            "path": TABLE,
            "task": list(columns.task),
            "target": columns.target,
            "features": list(columns.features or ()),
            "categorical": list(columns.categorical),
            "target_type": columns.target_type,
            "target_range": columns.target_range and list(columns.target_range),
            "order": columns.order,
            "split": intake.split.rule,
            "holdout": list(intake.split.holdout),
            # This and the source's `labels` are coarse, so that most new counts retrain nothing.
            "min_rows": int(sizes[sizes > o.labels].min()),
            "whole": True,
            "tasks": max(1, len(sizes) - len(data.tasks["certificate"])),
            "samples": int(sizes.max()),
        },
        "source": {"kind": "table_learner", "labels": tuning_labels(o.labels)},
        "target": {
            "kinds": ["table_head"],
            "labels": [o.labels],
            "queries": None,
            "losses": [intake.loss] * (intake.loss in ("auc", "log", "balanced")),
            "curve": o.labels > 0,
            "tasks": {"validation": len(data.tasks["validation"])},
        },
        "bounds": {
            "kinds": ["chosen_case"],
            "delta": o.delta,
            "loss": intake.loss,
            "bound": o.bound,
            "among": intake.users or intake.ours,
            "prefer": list(PREFERRED),
            "baselines": baselines,
            "few_tasks": True,
            "wins": ["guess", *baselines],
        },
        "cases": cases,
        "replicates": 1,
        "seed": o.seed,
        "figure": curve_figure(o.labels),
    }
    if columns.media:
        study["factory"]["embedded"] = [
            {"column": name, "encoder": own_folder(encoder) or encoder.name, "values": file}
            for name, file in intake.value_files.items()
            for encoder in [intake.chosen[columns.media[name]]]
        ]
    return study, model


def _case(intake: Intake, name: str, model: str | None) -> dict[str, Any]:
    median = name == "guess" and intake.loss == "absolute"
    case: dict[str, Any] = {"source.learner": "guess_median" if median else name}
    if (column := intake.column_of(name)) is not None:
        case |= {"factory.predictions": column, "factory.holdout_only": intake.holdout_only(name)}
    return case | ({"source.model": model} if model and name in intake.users else {})


def curve_figure(labels: int) -> dict[str, Any]:
    measured = {"role": "certificate", "quantity": "risk_curve" if labels else "risk"}
    return {
        "caption": "Each line is a learner's mean over the certificate tasks, and no guarantee.",
        "kind": "curves",
        "x": "labels",
        "ylabel": "error, as a share of the largest possible",
        "guess": False,
        "series": [{"measured": measured}],
    }
