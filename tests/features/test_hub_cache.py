"""The hub's cache is shared with other libraries, which may leave it in any state."""

import shutil

import pytest
from fake_hub import NAME, fake_hub

from transferbounds import InputError
from transferbounds.core.pretrained_model import Pretrained, find_model
from transferbounds.features.pretrained.stored import StoredEncoder, stored_encoder

FILES = {
    "config.json": "{}",
    "model.safetensors": "weights",
    "modules.json": "[]",
    "1_Pooling/config.json": '{"pooling_mode_cls_token": true}',
    "README.md": 'Each text should start with "query: ".',
}


@pytest.fixture
def published(tmp_path):
    for name, content in FILES.items():
        (tmp_path / "model" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "model" / name).write_text(content)
    return tmp_path / "model"


@pytest.fixture
def hub(published, tmp_path, monkeypatch):
    with fake_hub(tmp_path / "cache", monkeypatch) as running:
        running.publish(published)
        yield running


@pytest.mark.parametrize("cached", [[], ["config.json", "model.safetensors"], list(FILES)])
def test_any_state_of_the_cache_gives_the_whole_model(hub, published, cached):
    for file in cached:
        hub.fetch(file)
    found = find_model(NAME)
    assert found.prefix == "query: " and found.digest() == find_model(str(published)).digest()
    hub.go_offline()
    assert find_model(NAME) == found


def test_a_part_of_a_model_is_never_taken_for_the_whole(hub):
    hub.fetch("config.json")
    hub.fetch("model.safetensors")
    hub.go_offline()
    with pytest.raises(InputError, match="only a part of it"):
        find_model(NAME)


def test_a_cached_model_is_completed_and_not_updated(hub, published):
    hub.fetch("config.json")
    wanted = find_model(str(published)).digest()
    (published / "model.safetensors").write_text("newer weights")
    hub.publish(published)
    assert find_model(NAME).digest() == wanted


def test_a_stored_encoder_keeps_its_revision_when_the_hub_and_the_cache_move_on(hub, published):
    stored = stored_encoder(find_model(NAME))
    (published / "model.safetensors").write_text("newer weights")
    hub.publish(published)
    hub.fetch("config.json")
    assert find_model(NAME).digest() != stored.digest
    shutil.rmtree(stored.encoder().folder)
    assert stored.encoder().files["model.safetensors"].read_text() == "weights"
    hub.go_offline()
    assert stored.encoder().digest() == stored.digest


def test_a_released_model_from_a_partial_cache_gets_just_the_files_that_it_had(hub, published):
    """Version 0.1 stored these four fields, and its digest covered whatever was cached."""
    had = {name: published / name for name in ("config.json", "model.safetensors")}
    stored = StoredEncoder(NAME, None, "", Pretrained(name=NAME, files=had).digest())
    found = stored.encoder()
    assert found.files.keys() == had.keys() and (found.prefix, found.pooling) == ("", "first_token")
    found.files["model.safetensors"].write_text("other weights")
    with pytest.raises(InputError, match="not the one that was certified"):
        stored.encoder()
