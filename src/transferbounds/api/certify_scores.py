"""`certify_scores`: guarantees from one score for each task, with no model to run."""

from dataclasses import replace

import numpy as np
import pandas as pd

from transferbounds.api.options import (
    Chance,
    Name,
    Names,
    OutFolder,
    Range,
    Switch,
    Unchecked,
    validated,
)
from transferbounds.data.given import Location, read_given
from transferbounds.data.scores import ScoreColumns, Scores, read_scores
from transferbounds.evaluation.guarantees import MeanBound, StatementPlan, guarantees
from transferbounds.evaluation.task_losses import TaskLosses
from transferbounds.results.folder import REPORT, SUMMARY, Folder
from transferbounds.results.scores.certificate import PRECISION, ScoresCertificate
from transferbounds.results.scores.sentences import ScoresSentences


@validated
def certify_scores(
    table: Unchecked[pd.DataFrame | Location],
    *,
    score: Name,
    task: Names | None = None,
    rows: Name | None = None,
    against: Name | None = None,
    score_range: Range | None = None,
    higher_is_better: Switch = False,
    delta: Chance = 0.05,
    bound: MeanBound = "gaffke",
    out: OutFolder | None = None,
) -> ScoresCertificate:
    """Say what a system will score on new tasks, from its score on each task so far.

    The guarantees hold if the tasks are independent, new ones arise as these did, and the scores
    played no part in training, tuning or choosing the system.

    Args:
        table: One row for each task: a DataFrame, or a CSV, TSV, Parquet, xlsx or JSON Lines file.
        score: The column of the scores. A cell such as 85% is read as 85.
        task: The column that names the tasks, or several that do so together. A task that appears
            twice is then refused.
        rows: The column with the number of rows behind each score. The spread uses it to tell
            true differences from luck. Every task still counts once in the guarantees.
        against: A column with another system's scores on the same tasks, to compare with.
        score_range: The least and greatest score that any task could have. A limit on the mean
            needs it, and the other statements do not.
        higher_is_better: Higher scores are better, as for accuracy. Otherwise lower ones are.
        delta: The chance that any of the guarantees fails.
        bound: How means are bounded. Gaffke's bound is tighter than betting.
        out: A folder for report.html and certificate.json. Without it nothing is written.

    Returns:
        The guarantees and the spread, in the score's own units and direction.

    Raises:
        InputError: If the table or an argument cannot be used. The message says how to fix it.

    Example:
        >>> table = pd.DataFrame({"auc": [0.91, 0.88, 0.95, 0.84, 0.9, 0.93, 0.89, 0.86, 0.92]})
        >>> found = certify_scores(table, score="auc", score_range=(0, 1), higher_is_better=True)
        >>> round(found.estimate, 2), found.next_task
        (0.9, {'level': 0.84, 'probability': 0.9})
    """
    folder = None if out is None else Folder.for_run(out, "certify-scores", (REPORT, SUMMARY))
    columns = ScoreColumns(score, task, rows, against, score_range, higher_is_better)
    scores = read_scores(read_given(table, [score]), columns)

    others = {} if scores.against is None else {"against": _as_losses(scores, scores.against)}
    width = None if score_range is None else score_range[1] - score_range[0]
    plan = StatementPlan(delta, bound, width, gains=list(others), wins=list(others))
    found = guarantees(plan, _as_losses(scores, scores.values), others)

    certificate = ScoresCertificate.of(scores, plan, found, folder.path if folder else None)
    sentences = ScoresSentences(certificate, scores)
    if folder is not None:
        # Imported here, since matplotlib takes longer to load than all the rest takes to run.
        from transferbounds.results.scores.report import render_scores_report

        folder.write_text(REPORT, render_scores_report(sentences))
        folder.write_json(SUMMARY, certificate.shared_fields())
    return replace(certificate, _summary=sentences.summary())


def _as_losses(scores: Scores, values: np.ndarray) -> TaskLosses:
    """Each score is its task's only measurement."""
    rows = np.ones(len(values), int) if scores.rows is None else scores.rows
    losses = TaskLosses.of(scores.columns.loss_of(values)[:, None], rows)
    return replace(losses, precision=PRECISION)
