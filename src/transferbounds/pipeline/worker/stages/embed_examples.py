"""The embedding stage's job: runs a pretrained encoder over a set of texts or images."""

from typing import Any, cast

import numpy as np

from transferbounds.core.device import DeviceSetting
from transferbounds.core.examples import Embedding
from transferbounds.core.job import Job
from transferbounds.data.examples import read_examples
from transferbounds.features.pretrained.embed import embed_examples


def run(job: Job[Embedding]) -> tuple[np.ndarray, dict[str, Any]]:
    """Returns the features and, as `cut`, the number of texts that the encoder truncated."""
    examples = read_examples(job.spec.examples)
    device = cast(DeviceSetting, job.device)
    # The pipeline stores this job's output, so the user's embedding cache would duplicate it.
    features, cut = embed_examples(examples, job.spec.encoder, device=device, cache=False)
    return features, {"cut": cut}
