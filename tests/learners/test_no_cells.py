"""What is stored of a learner and its encoding holds no cell, plain or standardised."""

import re
from dataclasses import astuple

import numpy as np
import pytest
from task_tables import fitted, prepared, related_tasks

from transferbounds.features.columns import fit_encoding
from transferbounds.learners.catalogue import OURS


def stored_numbers(fit):
    for name, array in fit.arrays("model").items():
        if name.endswith("texts"):
            yield from map(float, re.findall(r"-?\d+\.\d+(?:e-?\d+)?", array.tobytes().decode()))
        else:
            yield from np.ravel(array).tolist()


def shared(stored, cells, tolerance):
    return [each for each in stored if np.isclose(cells, each, rtol=tolerance, atol=0).any()]


def test_the_encoding_holds_no_cell():
    frame = related_tasks(9, 13, "number")
    rows = np.arange(len(frame))
    frame = frame.assign(
        pair=np.where(rows % 3, 0, 731.2519),
        lone=np.where(rows % 4, 88.31417, np.nan),
        mostly=np.where(rows % 9, 5.43219, frame["a"]),
    )
    for rows in (frame, frame[1:]):
        numbers = prepared(rows).encoding.numbers
        assert len(numbers) == 5
        for column in numbers:
            cells = rows[column.name].dropna()
            assert not shared(astuple(column)[1:4], cells[cells != 0], 1e-6), column


@pytest.mark.parametrize("name", OURS)
def test_no_learner_stores_a_cell(name, monkeypatch):
    monkeypatch.setattr("transferbounds.learners.shared_features.ROUNDS", 1)
    data = prepared(related_tasks(9, 15, "number"), ignore=["colour"])
    training = data.training
    cells = np.r_[training.pool[training.rows].ravel(), training.y]
    fit = fitted(data, name)
    assert not shared(set(stored_numbers(fit)), cells, 2e-7)


def test_no_atom_points_along_a_row():
    frame = related_tasks(6, 12, "number")
    wide = np.random.default_rng(0).normal(size=(len(frame), 40))
    data = prepared(frame.assign(**{f"x{i}": column for i, column in enumerate(wide.T)}))
    atoms, rows = fitted(data, "self_taught").model.base.bases, data.source.alone().pool
    cosines = rows @ atoms / np.outer(np.linalg.norm(rows, axis=1), np.linalg.norm(atoms, axis=0))
    assert np.abs(cosines).max() < 0.97


def test_a_category_needs_two_training_tasks():
    frame = related_tasks(1)
    encoding = fit_encoding(frame, np.zeros(len(frame), int), ["colour"], (), few=64)
    assert not encoding.categories
