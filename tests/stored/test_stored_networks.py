"""Certified networks, as a release wrote them."""

from pathlib import Path

import pandas as pd
import pytest
from torch import nn

from transferbounds import NetworkCertificate

STORED = Path(__file__).parent / "network4"


def network():
    return nn.Sequential(nn.Linear(8, 4), nn.BatchNorm1d(4), nn.Tanh(), nn.Linear(4, 3))


@pytest.mark.parametrize(
    ("name", "upper"), [("means", 0.3198), ("adapted", 0.3707), ("new_tasks", 0.8823)]
)
def test_a_network_keeps_its_certificate_and_predicts_as_it_did(name, upper):
    certificate = NetworkCertificate.load(STORED / f"{name}.parquet", network())
    rows = pd.read_csv(STORED / "rows.csv")
    x, y = rows.filter(like="x").to_numpy(), rows["y"].to_numpy()
    support = 30 if name == "new_tasks" else 6
    assert certificate.upper == pytest.approx(upper, abs=1e-4)
    assert certificate.predict(x[:support], y[:support], x).tolist() == rows[name].tolist()
