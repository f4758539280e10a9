import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The files that run Snakemake take longest, so they start first."""
    items.sort(
        key=lambda item: (item.path.parent.name != "snakemake", item.path.stem != "test_studies")
    )


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the checkout; tests that ask for it skip without it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Embeddings are cached in a temporary folder. Downloaded models stay where they are."""
    usual = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(usual / "huggingface")))
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def quick_reports(request, monkeypatch):
    """A report's charts are drawn, but not turned into SVG, which is most of a small run's time.

    Tests that are marked `slow` or `renders` do that too, and so do runs that a module shares.
    """
    if not any(map(request.node.get_closest_marker, ("slow", "renders"))):
        monkeypatch.setattr("transferbounds.results.page.as_svg", lambda figure: b"")


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory. The kinds that plugins register in it are forgotten after."""
    from transferbounds.pipeline.planner.kinds import all_kinds

    monkeypatch.chdir(tmp_path)
    for stage, kinds in all_kinds().items():
        monkeypatch.setitem(all_kinds(), stage, dict(kinds))
    return tmp_path


@pytest.fixture
def fuse(monkeypatch):
    """A job dies, raising `Killed`, at the checkpoint that brings `left` down to 0."""
    from transferbounds.core.artifacts.arrays import Checkpoint

    class Killed(Exception):
        pass

    fuse, save = SimpleNamespace(left=-1, Killed=Killed), Checkpoint.save

    def save_and_die(checkpoint, state):
        save(checkpoint, state)
        fuse.left -= 1
        if not fuse.left:
            raise Killed

    monkeypatch.setattr(Checkpoint, "save", save_and_die)
    return fuse
