"""What each capability promises.

A kind lists the capabilities that it `gives` to later stages and those that it `needs` of earlier
ones. Kinds find their inputs by these names alone, so a user's kind can stand in for a built-in
one. `transferbounds kinds NAME` and the manual show the promises below.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from transferbounds.core.specs import KINDS
from transferbounds.pipeline.planner.modules import is_ours
from transferbounds.pipeline.planner.planned import PlannedJob


@dataclass(frozen=True)
class Capability:
    stage: str
    promise: str
    arrays: Mapping[str, str] = field(default_factory=dict)
    """For a source: the arrays of each replicate that built-in kinds read, with their meanings."""
    meta: Mapping[str, str] = field(default_factory=dict)
    """The entries of its `meta` that built-in kinds read, with their meanings."""


def _factory(promise: str, **meta: str) -> Capability:
    return Capability("factory", promise, meta=meta)


def _target(promise: str) -> Capability:
    return Capability("target", promise)


_SHARED_LAYERS = "a layer's shared weights, of shape (inputs + 1, units), with the bias last"
_WEIGHT_COUNTS = {
    "shared_weights": "the number of weights that all tasks share",
    "head_weights": "the number of weights that each task has of its own",
    "activation": "the hidden units' activation, such as `sign` or `relu`",
}
_FINITE = {"family": "the kind of family", "setting": "its concepts, biases and distributions"}

CAPABILITIES = {
    "features": _factory("Every sample has a finite vector `x`, or names a row of a pool."),
    "binary": _factory("Every label is -1 or 1."),
    "equal_sizes": _factory("Every task has `job.size.support` samples, and then its queries."),
    "clipped_square": _factory(
        "Labels are numbers, and the loss is min(1, (error / clip)²).",
        clip="the scale of that loss",
    ),
    "pool": _factory("Samples are rows of one finite pool, so a query may repeat a support row."),
    "classes": _factory("The rows of the pool have classes, from which tasks are made."),
    "images": _factory("Each `x` is a flattened image.", image="its shape"),
    "episodes": _factory(
        "Each task tells several classes of a pool apart.", ways="the number of classes in a task"
    ),
    "teacher": _factory(
        "A known network makes the labels.", teacher="its `network` and its shared `weights`"
    ),
    "concepts": _factory(
        "Each task is one of finitely many concepts on a finite pool, so that risks are exact."
    ),
    "one_target": _factory("A replicate has one target problem, of which truth tasks are samples."),
    "source_labels": _factory("The source's samples have labels."),
    "independent_samples": _factory("The target's samples are drawn i.i.d."),
    "whole_tasks": _factory("Tasks are the groups of a table's rows, each of its own size."),
    "predictions": _factory("The table has a column of a model's predictions."),
    "exact risks": _factory("The risk of every concept can be computed exactly.", **_FINITE),
    "finite family": _factory("Every bias and every concept can be listed.", **_FINITE),
    "disks": _factory("The concepts are the disks of Galanti et al.'s Lemma 4.", **_FINITE),
    "sines": _factory("The concepts are the waves of Galanti et al.'s Lemma 2.", **_FINITE),
    "sparse sets": _factory("The concepts are the indicators of small sets.", **_FINITE),
    "random concepts": _factory("Every task draws its concept from one distribution."),
    "text_rows": _factory("Each sample is the number of a text among the factory's `examples`."),
    "distinct target": _factory("New tasks have a concept that no source task has."),
    "same_tasks": _factory("A truth task has fresh rows of the source task with the same number."),
    "certified_network": Capability(
        "source",
        "One network drawn from a posterior, with the numbers behind its certificate.",
        arrays={"evidence.<name>": "a field of `pac_bayes.evidence.Evidence`"},
        meta={"covers": "`seen` or `new`", "prior": "the name of its prior"},
    ),
    "network": Capability(
        "source",
        "A trained network, whose shared weights a new task starts from. The bounds for sign "
        "networks also read the array `task_errors`, with each task's training error, and in "
        "`meta` the counts `shared_weights`, `head_weights` and `shared_layers`, the `activation`, "
        "and `whole_layers`, which is true if no later layer has a shared weight.",
        arrays={"shared.<layer>": _SHARED_LAYERS},
        meta={"network": "the settings of the network, as under `network` in a study"},
    ),
    "posterior": Capability(
        "source",
        "Gaussian posteriors over shared weights and over each task's own, with their KL "
        "divergences from priors that saw no data. `posterior_best_head` also reads the means "
        "`shared.<layer>` and `specific.<layer>`, and `network` and `deviation` in `meta`.",
        arrays={
            "kl": "the KL divergence of the shared weights, one number",
            "head_kl": "that of each task's own weights, one for each task",
            "task_errors": "each task's training error under the posterior",
        },
        meta={
            "tasks": "the number of source tasks",
            "samples": "the number of samples in each",
            "draws": "the number of draws behind `task_errors`, or 0 if those are exact",
            "gamma": "the γ of the sound form of Theorem 9, fixed before the data were seen",
            "binary": "true if the loss is the 0-1 error of two classes",
            "linear_head": "true if a task's own weights are the last layer alone",
            "unit_weights": "a pair for each unit: its number of weights, and of those not shared",
            **_WEIGHT_COUNTS,
        },
    ),
    "gates": Capability(
        "source", "The `posterior` is over gates that switch fixed feature maps on and off."
    ),
    "episodic_prior": Capability(
        "source",
        "The mean of a Gaussian prior over the features below a ridge head.",
        arrays={"shared.<layer>": _SHARED_LAYERS},
        meta={
            "layers": "the number of hidden layers",
            "activation": _WEIGHT_COUNTS["activation"],
            "deviation": "the standard deviation of every weight",
            "ridge": "the head's penalty",
        },
    ),
    "adapter": Capability(
        "source",
        "The weights of a built-in learner that fits a new N-way task from its support.",
        meta={"learner": "the name of that learner"},
    ),
    "encoder_weights": Capability("source", "New weights for a pretrained encoder's last layers."),
    "rival_posterior": Capability(
        "source",
        "A posterior with a rule for a new task's head, and draws from both on the source tasks.",
        arrays={
            "evidence.<name>": "one of `errors` and `head_kls`, each task's training error and its "
            "head's KL under each of its draws; `rows`, the scored rows of a task; `kl`, that of "
            "the shared weights; and `log_choices`, the nats for the choice of the prior"
        },
        meta={
            "bound": "the name of the bound that it was trained on",
            "labels": "a support's size",
        },
    ),
    "coded_update": Capability(
        "source",
        "A string of bits that describes a change to a pretrained encoder, in a prefix-free code.",
        arrays={
            "bits": "that string, as 0s and 1s",
            "frozen": "1 for each scored row on which the encoder errs before the change",
            "tuned": "the same after the change that is decoded from the bits",
        },
    ),
    "table_model": Capability("source", "One of the learners of `certify`, fitted to a table."),
    "bases": Capability(
        "source",
        "Bases for sparse coding.",
        arrays={"bases": "the bases"},
        meta={"r1": "the largest ℓ1 norm of a code"},
    ),
    "dictionary": Capability(
        "source",
        "A dictionary whose sparse sums fit the tasks.",
        arrays={"atoms": "its atoms, each of norm at most 1"},
        meta={"code_limit": "the largest ℓ1 norm of a code"},
    ),
    "narrowing": Capability(
        "source",
        "A smaller class of concepts for the new task.",
        arrays={"narrowed": "that class, as its family encodes it"},
    ),
    "one bias": Capability(
        "source", "One bias of a finite family.", arrays={"bias": "its index in the family"}
    ),
    "risk": _target("The quantity `risk`, from 0 to 1, for every task of a role or for none."),
    "network_truth": _target("The risk of a certified network, on rows that it never saw."),
    "squared_risk": _target("The Brier score or the scaled squared error of a table's tasks."),
    "groups": _target("The risk within groups of classes that share no class with each other."),
    "frozen_head": _target("Its `risk` is that of a head fitted on frozen shared weights."),
    "best_head_risk": _target("The risk of the best head on the source's shared weights."),
    "posterior_truth": _target("The best head's risk, under shared weights from the posterior."),
    "episodic_posterior": _target("A posterior trained on the certificate tasks, and its risk."),
    "rival_truth": _target("The `risk` of a head that a new task learns on a newly drawn network."),
    "coded_truth": _target("The risks of an encoder before and after a coded change."),
    "worst_layer": _target("The largest gap between risk and training error over all layers."),
    "pattern_counts": _target("How many patterns a layer can make on the source's sample."),
    "shattered": _target("How many of the source's samples the heads shatter."),
    "worst gap": _target("The largest gap between risk and training error over a class."),
    "worst transfer gap": _target("The largest gap between transfer risk and training error."),
    "gibbs concepts": _target("A Gibbs posterior over concepts, with its exact risk."),
    "compatibility": _target("How well each bias agrees with the tasks, in truth and on a sample."),
    "mutual errors": _target("The largest gap in the disagreement between two concepts."),
    "source excess": _target("The excess risk of the chosen bias on the source tasks."),
    "excess risk": _target("The learner's risk above that of the best concept."),
    "vc_dimension": _target("The VC dimension of the class."),
    "w_candidate": _target("The counts behind a candidate for the W-dimension."),
    "growth": _target("The growth function of the class."),
    "transfer_growth": _target("The growth function of the family of biases."),
    "adversary_growth": _target("The growth function against an adversary's choice of concepts."),
    "stability_constants": _target("The constants in a bound on the learner's stability."),
    "replace_one": _target("How much the loss changes when one training sample is replaced."),
    "fixed_dictionary": _target("The learner refits a code, and leaves the dictionary as it is."),
    "learned_dictionary": _target("The learner refits the dictionary too."),
    "weighted_problem": _target("The learner minimises a weighted sum of two risks."),
    "source_prior": _target("The distance of the posterior from a prior fitted to the source."),
    "test_set": _target("The errors on labels that the learner did not train on."),
}


def promise_lines(name: str) -> Iterator[str]:
    """All that a capability promises, as sentences in Markdown."""
    capability = CAPABILITIES[name]
    yield f"A {capability.stage} gives it. {capability.promise}"
    for array, meaning in capability.arrays.items():
        yield f"The array `{array}` is {meaning}."
    for entry, meaning in capability.meta.items():
        yield f"`{entry}` in `meta` is {meaning}."
    for kind in KINDS.get("bounds", {}).values():
        if quantities := getattr(kind, "needed_quantities", {}).get(name):
            listed = ", ".join(f"`{quantity}`" for quantity in quantities)
            yield f"`{kind.kind}` reads the `quantity` {listed}, in every replicate."


def promise_warnings(jobs: Iterable[PlannedJob]) -> list[str]:
    """Warns of each plugin source that seems to omit an array or `meta` key that it promises.

    What a source returns is known only after it has trained. So this looks for each name in the
    user's code, and only warns, since a name may be computed.
    """
    warnings = []
    for reader in jobs:
        if reader.stage == "figure" or reader.specs[0].plugin_file():
            continue
        for source in reader.inputs.values():
            if source.stage == "source" and source.specs[0].plugin_file():
                for name in sorted(reader.specs[0].requires() & source.specs[0].provides()):
                    warnings.append(_warning(source, name))
    return [warning for warning in dict.fromkeys(warnings) if warning]


def _warning(source: PlannedJob, name: str) -> str:
    if name not in CAPABILITIES:
        return ""
    paths = {Path(file.path) for file in source.code.files}
    code = "\n".join(path.read_text(errors="replace") for path in paths if not is_ours(path))
    capability = CAPABILITIES[name]
    parts = []
    for what, entries in (("the arrays", capability.arrays), ("in `meta`", capability.meta)):
        if absent := [entry for entry in entries if not _mentions(code, entry)]:
            parts.append(f"{what} {', '.join(absent)}")
    if not parts:
        return ""
    return (
        f"The source {source.specs[0].kind} gives {name!r}, but its code never names "
        f"{'; nor '.join(parts)}. A kind that reads one of them will fail after training. "
        f"`transferbounds kinds {name!r}` says what each must hold."
    )


def _mentions(code: str, entry: str) -> bool:
    """Whether the entry stands in quotes, as a dict's key would, or as a keyword of `dict`."""
    start = re.escape(entry.partition("<")[0])
    if "<" in entry:
        return bool(re.search(rf"[\"']{start}", code))
    return bool(re.search(rf"[\"']{start}[\"']\s*[:\]]|\b{start}=", code))
