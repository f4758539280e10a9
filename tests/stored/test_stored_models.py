"""Few-shot models, and models with an encoder, as a release wrote them."""

from pathlib import Path

import pandas as pd
import pytest
from tiny_models import from_the_hub

from transferbounds import InputError, predict


@pytest.mark.filterwarnings("ignore:The table has")
@pytest.mark.parametrize("learner", ["learned_metric", "protonet"])
def test_a_fewshot_model_predicts_as_it_did(learner):
    stored = Path(__file__).parent / "fewshot1"
    then = pd.read_csv(stored / f"{learner}.csv")
    now = predict(stored / f"{learner}.parquet", then.drop(columns="prediction"))
    pd.testing.assert_frame_equal(now, then)


@pytest.mark.parametrize("command", ["certify", "fewshot"])
def test_a_model_still_knows_its_encoder_and_predicts_as_it_did(command):
    from_the_hub("sentence-transformers/all-MiniLM-L6-v2")
    stored = Path(__file__).parent / "encoded1"
    then = pd.read_csv(stored / f"{command}.csv")
    given = then.iloc[:, : then.columns.get_loc("prediction")]
    now = predict(stored / f"{command}.parquet", given)
    pd.testing.assert_frame_equal(now, then, check_dtype=False, atol=1e-3)


@pytest.mark.filterwarnings("ignore:Unlike every class")
def test_a_calibrated_fewshot_model_gives_the_probabilities_and_sets_that_it_did():
    stored = Path(__file__).parent / "fewshot4"
    then = pd.read_csv(stored / "predictions.csv").fillna({"prediction_set": ""})
    now = predict(stored / "model.parquet", then.loc[:, :"kind"], coverage=0.9)
    pd.testing.assert_frame_equal(now, then, check_dtype=False, atol=1e-4)


def test_a_fewshot_model_with_no_calibration_gives_no_sets():
    stored = Path(__file__).parent / "fewshot1"
    given = pd.read_csv(stored / "learned_metric.csv").drop(columns="prediction")
    with pytest.raises(InputError, match="Run `fewshot` again"):
        predict(stored / "learned_metric.parquet", given, coverage=0.9)


@pytest.mark.filterwarnings("ignore::transferbounds.api.predict.PredictionWarning")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", ["amounts", "classes", "ordered", "pipeline"])
def test_a_table_model_of_version_4_predicts_and_withholds_as_it_did(name):
    """Of each table's four tasks, one has no labels and one has a column in other units."""
    stored = Path(__file__).parent / "table4" / name
    then = pd.read_csv(stored / "predictions.csv")
    now = predict(stored, then.iloc[:, : then.columns.get_loc("prediction")], coverage=0.8)
    assert now.iloc[:, -2].isna().groupby(now["site"]).all().sum() == 1
    pd.testing.assert_frame_equal(now, then, check_dtype=False, rtol=1e-4, atol=1e-4)
