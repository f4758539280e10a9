import numpy as np
import pytest
from stages import draw
from tiny_models import blobs, class_folders, intents, text_model
from workspace import snakemake, write_study

from transferbounds import InputError
from transferbounds.core.artifacts.tasks import TaskFile
from transferbounds.core.specs import Size


@pytest.fixture
def factory(tmp_path):
    blobs(classes=31, each=6).iloc[:-4].to_csv(tmp_path / "t.csv", index=False)
    return {"kind": "n_way", "examples": {"path": tmp_path / "t.csv", "label": "kind"}, "ways": 4}


def test_the_roles_share_no_class_and_no_query_is_support(factory, tmp_path):
    factory["min_examples"] = 4
    files = {
        role: TaskFile(draw(tmp_path, factory, role, Size(40, 12, 30)))
        for role in ("source", "validation", "certificate", "truth")
    }
    source, validation, held, truth = (set(file.meta["classes"]) for file in files.values())
    assert (len(source), len(validation), len(held)) == (17, 5, 8) and held == truth
    assert len(source | validation | held) == 30 and "k30" not in source | validation | held
    file = files["certificate"]
    tasks = file.replicate(0)
    assert (tasks.y == np.arange(42) % 4).all()
    for rows in tasks.row:
        classes = file.pool_y[rows]
        assert len(set(classes)) == 4 and (classes == np.resize(classes[:4], 42)).all()
        assert len(set(rows[:12])) == 12 and not set(rows[:12]) & set(rows[12:])
    assert (tasks.row != files["truth"].replicate(0).row).any()


def test_too_few_classes_or_examples_are_refused(factory, tmp_path):
    with pytest.raises(InputError, match="31 usable classes are too few for 11 ways"):
        draw(tmp_path, factory | {"ways": 11})
    with pytest.raises(InputError, match=r"The class 'k\d+' has \d examples, and 6 shots need 7"):
        draw(tmp_path, factory, "certificate", Size(1, 24, 4))


@pytest.mark.parametrize("kind", ["n_way", "class_pairs"])
def test_doubts_about_the_examples_are_kept_with_the_tasks(kind, tmp_path):
    table = intents()
    table.loc[[0, 20], "request"] = "w1 " * 30
    table.to_csv(tmp_path / "t.csv", index=False)
    examples = {"path": tmp_path / "t.csv", "label": "intent", "text": "request"}
    factory = {"kind": kind, "examples": examples, "encoder": text_model(tmp_path / "model")}
    twice, cut = TaskFile(draw(tmp_path, factory | {"tasks": 2, "samples": 4})).meta["warnings"]
    assert "In two classes or more: 1 example" in twice and "1 text reached the length" in cut


@pytest.mark.slow
def test_a_study_shows_them_in_the_terminal_and_on_the_page(tmp_path):
    for day in (1, 2):
        class_folders(tmp_path / f"data/<b>{day}", seed=day)
    study = {
        "question": "Does it run?",
        "factory": {
            "kind": "n_way",
            "examples": {"path": "data"},
            "ways": 3,
            "side": 2,
            "allow": "nested_folders",
        },
        "target": {"kinds": ["frozen_mean"], "tasks": {"certificate": 2, "truth": 2}},
        "replicates": 1,
        "figure": {"kind": "curves", "x": "labels"},
    }
    write_study(tmp_path, "days", study)
    said, page = snakemake(tmp_path).stdout, (tmp_path / "results/index.html").read_text()
    assert said.count("nested_folders failed") == page.count("nested_folders failed") == 1
    assert "<b>" not in page
