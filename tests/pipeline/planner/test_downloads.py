"""Downloads, from a server of the test's own."""

import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
import yaml

from transferbounds import InputError
from transferbounds.core import downloads, examples
from transferbounds.core.downloads import DataSet, hub_folder
from transferbounds.pipeline.planner.plan import make_plan

CONTENT = json.dumps({part: [["hello", "greet"]] for part in ("train", "val", "test")}).encode()


@pytest.fixture
def server(tmp_path, monkeypatch):
    (tmp_path / "served").mkdir()
    (tmp_path / "served/data.json").write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        running.url = f"http://127.0.0.1:{running.server_port}"
        digest = hashlib.sha256(CONTENT).hexdigest()
        wanted = DataSet("clinc150.json", f"{running.url}/data.json", f"sha256:{digest}")
        monkeypatch.setattr(examples, "CLINC150", wanted)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield running
        running.shutdown()


@pytest.fixture
def studies(tmp_path, monkeypatch, server):
    monkeypatch.chdir(tmp_path)
    Path("config/studies").mkdir(parents=True)
    for name, dataset in (("near", "digits"), ("far", "clinc150")):
        study = {
            "question": "Does it run?",
            "factory": {"kind": "n_way", "examples": {"dataset": dataset}},
            "target": {"kinds": ["frozen_mean"]},
            "figure": {"kind": "curves", "x": "labels", "series": {"measured": {}}},
        }
        Path(f"config/studies/{name}.yaml").write_text(yaml.safe_dump(study))


def test_a_study_that_needs_a_download_runs_only_when_asked_for(studies):
    plan = make_plan({})
    assert (plan.selected, plan.skipped) == (["near"], ["far"])
    assert not Path("cache").exists()
    for asking in ({"studies": "far"}, {"downloads": "true"}):
        assert "far" in make_plan(asking).selected
    assert Path("cache/transferbounds/clinc150.json").read_bytes() == CONTENT
    Path("results/embedding").mkdir(parents=True)
    plan = make_plan({})
    assert plan.skipped == ["far"] and "far" in plan.figures


def test_a_file_in_the_data_folder_is_no_download(studies):
    Path("served/data.json").rename("served/clinc150.json")
    assert make_plan({"data": "served"}).skipped == []


@pytest.mark.parametrize("fault", ["gone", "changed"])
def test_a_failed_download_says_what_to_do(studies, fault):
    Path("served/data.json").write_bytes(b"{}")
    if fault == "gone":
        Path("served/data.json").unlink()
    with pytest.raises(InputError, match=r"Cannot download clinc150\.json .* folder in `data`"):
        make_plan({"studies": "far"})
    assert not Path("cache/transferbounds/clinc150.json").exists()


def test_an_unknown_model_and_no_network_are_told_apart(server, monkeypatch):
    constants = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    for name in ("nobody/nothing", "./no/such/folder"):
        with pytest.raises(InputError, match="no such model"):
            hub_folder(name, ["*.json"])
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="Check the network"):
        hub_folder("nobody/nothing", ["*.json"])


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(downloads, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install \"\.\[pretrained\]\""):
        hub_folder("nobody/nothing", ["*.json"])
