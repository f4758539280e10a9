"""A certified network as named arrays, and back.

Arrays hold no code, so loading needs a module of the same architecture. The stored features of a
few made-up rows show whether it is one.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import nn

from transferbounds.core.artifacts.arrays import Arrays, part_of, prefixed
from transferbounds.core.errors import InputError
from transferbounds.core.words import listed
from transferbounds.pac_bayes.certificates import Certified
from transferbounds.pac_bayes.classifier import Classifier
from transferbounds.pac_bayes.evidence import Evidence
from transferbounds.pac_bayes.network import state_of, unit_features, working_copy
from transferbounds.pac_bayes.posterior import OffsetScales, Prior

_PROBE_ROWS = 4
# Another processor rounds differently, but by far less than this.
_PROBE_TOLERANCE = 1e-3


@torch.no_grad()
def _features(module: nn.Module, rows: np.ndarray) -> np.ndarray:
    return unit_features(module(torch.tensor(rows))).numpy()


def _probe(classifier: Classifier) -> np.ndarray:
    values = np.random.default_rng(0).random((_PROBE_ROWS, *classifier.row_shape), np.float32)
    return values.round().astype(np.int64) if classifier.tokens else values


def to_arrays(certified: Certified) -> Arrays:
    classifier, probe = certified.classifier, _probe(certified.classifier)
    state = {name: tensor.detach().numpy() for name, tensor in state_of(classifier.module).items()}
    arrays = {
        **prefixed("state", state),
        **prefixed("evidence", certified.evidence.arrays()),
        **prefixed("centre", certified.centre.arrays()),
        "labels": np.array(classifier.labels),
        "probe.rows": probe,
        "probe.features": _features(classifier.module, probe),
        "posterior.mean": certified.transferred.centre.numpy(),
        "posterior.deviation": certified.transferred.deviation.numpy(),
    }
    if classifier.scales is not None:
        scales = {k: v.numpy() for k, v in vars(classifier.scales).items() if v is not None}
        arrays |= prefixed("scales", scales)
    if classifier.seen_offsets:
        arrays["seen.supports"] = np.array(list(classifier.seen_offsets))
        arrays["seen.offsets"] = torch.stack(list(classifier.seen_offsets.values())).numpy()
    return arrays


def _restored_module(module: nn.Module, arrays: Mapping[str, np.ndarray]) -> nn.Module:
    advice = "Pass a network that is built exactly as the certified one was."
    module = working_copy(module, torch.tensor(arrays["probe.rows"]), seed=0)
    state, stored = state_of(module), part_of("state", arrays)
    shapes = {(name, tuple(tensor.shape)) for name, tensor in state.items()}
    if unlike := {name for name, _ in shapes ^ {(name, a.shape) for name, a in stored.items()}}:
        raise InputError(
            f"This network and the stored one differ in {listed(sorted(unlike), 5)}. {advice}"
        )
    with torch.no_grad():
        for name, tensor in state.items():
            tensor.copy_(torch.tensor(stored[name]))
    found, expected = _features(module, arrays["probe.rows"]), arrays["probe.features"]
    is_alike = found.shape == expected.shape and np.allclose(
        found, expected, atol=_PROBE_TOLERANCE, equal_nan=True
    )
    trainable = sum(each.numel() for each in module.parameters() if each.requires_grad)
    if not is_alike or trainable != len(arrays["posterior.mean"]):
        raise InputError(
            "With the stored weights, this network computes other features than the certified one "
            f"did, or it freezes other weights. {advice}"
        )
    return module


def from_arrays(module: nn.Module, arrays: Mapping[str, np.ndarray]) -> Certified:
    """Undoes `to_arrays`, in a copy of the module."""
    scales = {name: torch.tensor(array) for name, array in part_of("scales", arrays).items()}
    seen = zip(arrays.get("seen.supports", ()), arrays.get("seen.offsets", ()), strict=True)
    classifier = Classifier(
        module=_restored_module(module, arrays),
        row_shape=arrays["probe.rows"].shape[1:],
        tokens=arrays["probe.rows"].dtype.kind == "i",
        labels=int(arrays["labels"]),
        scales=OffsetScales(**scales) if scales else None,
        seen_offsets={int(key): torch.tensor(offsets) for key, offsets in seen},
    )
    return Certified(
        classifier=classifier,
        evidence=Evidence.from_arrays(part_of("evidence", arrays)),
        centre=Evidence.from_arrays(part_of("centre", arrays)),
        transferred=Prior(
            torch.tensor(arrays["posterior.mean"]), torch.tensor(arrays["posterior.deviation"])
        ),
    )
