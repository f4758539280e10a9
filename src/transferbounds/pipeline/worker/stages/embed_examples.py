"""The function of the one kind of the embedding stage."""

from typing import Any, cast

import numpy as np

from transferbounds.core.device import DeviceSetting
from transferbounds.core.examples import Embedding
from transferbounds.core.job import Job
from transferbounds.data.examples import read_examples
from transferbounds.features.pretrained.embed import embed_examples


def run(job: Job[Embedding]) -> tuple[np.ndarray, dict[str, Any]]:
    examples = read_examples(job.spec.examples)
    device = cast(DeviceSetting, job.device)
    # The artifact is this job's cache.
    features, cut = embed_examples(examples, job.spec.encoder, device=device, cache=False)
    return features, {"cut": cut}
