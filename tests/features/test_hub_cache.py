"""The hub's cache is shared with other libraries, which may leave it in any state."""

import pytest
from fake_hub import NAME, fake_hub

from transferbounds import InputError
from transferbounds.core.pretrained_model import find_model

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
