"""The job that embeds examples."""

from typing import Any

import numpy as np
import pandas as pd

from transferbounds.core.examples import Embedding
from transferbounds.core.job import Job
from transferbounds.core.pretrained_model import check_medium
from transferbounds.data.examples import read_examples
from transferbounds.features.pretrained.loading import load


def run(job: Job[Embedding]) -> tuple[np.ndarray, dict[str, Any]]:
    examples = read_examples(job.spec.examples)
    check_medium(job.spec.encoder, examples.medium)
    examples.check_images()
    model = load(job.spec.encoder, job.device)
    if examples.medium == "image":
        return model.features(examples.items()), {"cut": 0}
    places, distinct = pd.factorize(examples.stored)
    return model.features(list(distinct))[places], {"cut": model.cut}
