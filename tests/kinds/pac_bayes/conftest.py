import pytest
from stages import draw

from transferbounds.core.artifacts.arrays import write_arrays
from transferbounds.core.artifacts.files import read_record, write_table
from transferbounds.core.bound_rows import complete
from transferbounds.core.job import Cell, Job
from transferbounds.worker.execute import function_of


def _settings(spec):
    return {"kind": spec.kind, **spec.model_dump(mode="json")}


@pytest.fixture
def experiment(tmp_path):
    """Runs a factory, a source and its targets, and returns the cell that bounds would read."""

    def run(factory, source, *targets, replicates=1, model=None, **params):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        drawn = draw(folder, factory, replicates=replicates)
        model = model or function_of(source)(Job(source, 0, replicates, {"source": drawn}))
        record = {"factory_meta": read_record(drawn)["meta"], "meta": model.meta}
        paths = {"source": folder / "model.parquet"}
        write_arrays(paths["source"], model.arrays, record)
        for spec in targets:
            roles = {
                r: draw(folder, factory, r, size, replicates) for r, size in spec.draws().items()
            }
            table = function_of(spec)(Job(spec, 0, replicates, {"model": paths["source"], **roles}))
            paths[f"target/{spec.kind}"] = folder / f"{spec.kind}.parquet"
            write_table(paths[f"target/{spec.kind}"], table, record)
        named = {spec.kind: _settings(spec) for spec in targets}
        return Cell(_settings(factory), _settings(source), named, replicates, paths, params=params)

    return run


@pytest.fixture
def evaluate():
    def run(spec, *cells):
        job = Job(spec, 0, cells[0].replicates, cells=cells)
        return complete(function_of(spec)(job), job)

    return run
