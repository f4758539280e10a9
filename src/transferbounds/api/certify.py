"""`certify`: from a table of related tasks to a model and its guarantee."""

import sys
from typing import Annotated, Any

import pandas as pd

from transferbounds.api.options import (
    Chance,
    Cores,
    Name,
    Names,
    OutFolder,
    Range,
    Seed,
    Switch,
    Unchecked,
    Whole,
    validated,
    whole,
)
from transferbounds.core.device import DeviceSetting
from transferbounds.core.progress import showing_progress
from transferbounds.data import limits
from transferbounds.data.given import Location
from transferbounds.data.table_columns import TableColumns
from transferbounds.data.target import TargetType
from transferbounds.evaluation.estimates.details import measure_details
from transferbounds.evaluation.guarantees import MeanBound
from transferbounds.evaluation.loss_names import LossName
from transferbounds.evaluation.tables.checked_input import Settings, check_input
from transferbounds.evaluation.tables.evaluate_input import evaluate_input
from transferbounds.evaluation.tables.findings import Findings
from transferbounds.evaluation.tables.holdout import Holdout
from transferbounds.results.tables.certificate import Certificate
from transferbounds.results.tables.model import CertifiedModel
from transferbounds.results.tables.run import TableRun


@validated
def certify(
    table: Unchecked[pd.DataFrame | Location],
    *,
    task: Names,
    target: Name,
    labels: Annotated[Whole, whole(0, limits.LABELS)],
    out: OutFolder | None = None,
    features: Names | None = None,
    ignore: Names = (),
    categorical: Names = (),
    text: Names = (),
    image: Names = (),
    encoder: Names = (),
    missing: Names = (),
    target_type: TargetType = "auto",
    target_range: Range | None = None,
    loss: LossName | None = None,
    order: Name | None = None,
    predictions: Name | None = None,
    against: Name | None = None,
    model: Any = None,
    learners: Names = (),
    holdout: Unchecked[Holdout | None] = None,
    train_share: Chance | None = None,
    allow: Names = (),
    bound: MeanBound = "gaffke",
    delta: Chance = 0.05,
    seed: Seed = 0,
    worst: Annotated[Whole, whole(0, 1000)] = 0,
    export_study: Switch = False,
    device: DeviceSetting = "auto",
    cores: Cores | None = None,
    progress: Switch = True,
) -> Certificate:
    """Learn what a table's tasks share, and guarantee how well that does on a new task.

    A task is a group of rows, such as one hospital's patients or one customer's orders. Some tasks
    train a model, which adapts to a new task from a few of its labelled rows. The others test it.

    Args:
        table: A DataFrame, or the path of a CSV, TSV, Parquet, xlsx or JSON Lines file.
        task: The column that names each row's task, or several columns that do so together.
        target: The column to predict.
        labels: How many labelled rows a new task will have. It may be 0.
        out: The folder for the model and the report. By default it is a temporary one, which is
            kept until Python exits. A second call that changes only delta, bound or worst fits
            nothing.
        features: The columns to predict from. By default they are all the others.
        ignore: Columns to leave out.
        categorical: Columns whose numbers are codes of categories, and not quantities.
        text: Columns of free text, for a pretrained encoder to read.
        image: Columns of paths to images, which start at the table's folder.
        encoder: The pretrained models to try, by their names on the Hugging Face hub or their
            folders. By default there is one for texts and one for images.
        missing: Codes that stand for a gap, such as -999.
        target_type: Whether the target holds classes or a number. With auto it holds classes if
            it has words, two values, or at most ten whole numbers.
        target_range: The least and the greatest value that a numeric target can ever take. The
            mean loss gets a guarantee only with it. It must be known beforehand, and never read
            off the table.
        loss: What to measure on each task. By default it is the error for classes, and the
            absolute error for a number.
        order: A column of times. A task's labels are then its first rows, and not random ones.
        predictions: A column with your own model's predictions, which are then certified. They
            are values, classes, or the probability of the second of two classes.
        against: A column with another model's predictions, to compare with.
        model: A scikit-learn estimator or a `Learner` of your own, which is then trained and
            certified.
        learners: The only learners to try. By default all are tried.
        holdout: The tasks to test on, by name or in a file that lists them. All others train.
        train_share: The share of the tasks to train on. By default training takes as many as are
            worth the wider guarantee.
        allow: Checks of the data to go on past, by the names that their messages give.
        bound: The inequality that limits a mean. Gaffke's is the tighter.
        delta: The chance that any of the guarantees fails.
        seed: Fixes the split and every random draw.
        worst: How many of the worst tasks to name, in the report too. Otherwise none is named.
        export_study: Also write a copy of the table and a study, from which `transferbounds run`
            makes the same numbers.
        device: Where a pretrained encoder runs.
        cores: The most cores to use, by default all. The result does not depend on it.
        progress: Whether to show progress on standard error.

    Returns:
        The certificate. Print it to read it in sentences, and pass it to `predict` or `plan`.

    Raises:
        InputError: If the table or an option cannot be used. The message names the fix.

    Example:
        >>> import numpy as np
        >>> rng = np.random.default_rng(0)
        >>> visits = pd.DataFrame({"site": np.arange(1200) // 20, "dose": rng.normal(size=1200)})
        >>> visits["cured"] = visits["dose"] + rng.normal(size=1200) > 0
        >>> certificate = certify(
        ...     visits, task="site", target="cured", labels=5, learners="pooled", progress=False
        ... )
        >>> certificate.estimate < certificate.upper < certificate.trivial
        True
    """
    columns = TableColumns(
        task=task,
        target=target,
        features=features,
        ignore=ignore,
        categorical=categorical,
        target_type=target_type,
        target_range=target_range,
        order=order,
        predictions=predictions,
        against=against,
        text=text,
        image=image,
    )
    settings = Settings(
        columns,
        labels,
        loss=loss,
        missing=missing,
        train_share=train_share,
        learners=learners,
        encoders=encoder,
        allow=allow,
        seed=seed,
    )
    checked = check_input(table, settings, holdout=holdout, model=model)
    run = TableRun.open(out, checked, export_study)
    if progress:
        print(f"Read {len(checked.frame):,} rows.", file=sys.stderr, flush=True)

    if stored := run.stored_result():
        findings, certified = stored
    else:
        with showing_progress(progress):
            evaluated = evaluate_input(checked, device=device, cores=cores)
            findings = Findings.of(evaluated, measure_details(evaluated, cores))
        certified = CertifiedModel.of(evaluated)
    certificate = Certificate.of(findings, delta=delta, bound=bound, out=run.folder.path)
    return run.write(certificate, findings, certified, worst)
