"""Joint ERM and the target learners."""

import numpy as np
import pytest
import torch
from stages import draw, experiment, learn, measure, tasks_of

from transferbounds.core.artifacts import tasks as task_files
from transferbounds.core.artifacts.files import read_record
from transferbounds.core.artifacts.tasks import TaskFile
from transferbounds.core.job import Job
from transferbounds.core.specs import Size
from transferbounds.numerics.layout import dense_features
from transferbounds.pipeline.kinds.fine_tuning import joint_erm
from transferbounds.pipeline.kinds.fine_tuning.specs import (
    Frozen,
    Full,
    JointErm,
    Partial,
    Pooled,
    RandomFeatures,
    Scratch,
    TeacherFeatures,
)
from transferbounds.pipeline.kinds.tasks.specs.binary import ClassPairs, ClassSplits, Teacher

NARROW = {"hidden": [2], "activation": "tanh"}
TEACHER = Teacher(inputs=12, network=NARROW, tasks=40, samples=60)
NEW = {"labels": [12], "tasks": {"validation": 10, "certificate": 0, "truth": 60}}
cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def risk(table):
    return table.query("role == 'truth' and quantity == 'risk'")["value"].mean()


def test_transfer_nears_the_oracle_and_beats_every_control(tmp_path):
    source = JointErm(network=NARROW, steps=150, learning_rate=0.03)
    curve = learn(tmp_path, TEACHER, source).arrays[0]["loss_curve"]
    assert len(curve) == 150 and curve[-1] < curve[0] / 3
    oracle = risk(measure(tmp_path, TEACHER, None, TeacherFeatures(**NEW)))
    learned = [
        risk(measure(tmp_path, TEACHER, source, kind(**NEW))) for kind in (Frozen, Partial, Full)
    ]
    controls = [
        risk(measure(tmp_path, TEACHER, None, kind(network=NARROW, **NEW, **more)))
        for kind, more in (
            (Scratch, {}),
            (RandomFeatures, {}),
            (Pooled, {"training": {"steps": 30}}),
        )
    ]
    assert max(learned) < oracle + 0.04 < min(controls) - 0.08


def test_a_sign_network_is_scored_with_true_signs(tmp_path):
    spec = JointErm(network={"hidden": [3], "activation": "sign"}, steps=40)
    (arrays,), tasks = learn(tmp_path, TEACHER, spec).arrays, tasks_of(tmp_path, TEACHER)
    features = dense_features(tasks.x, [arrays["shared.0"]], "sign")
    scores = (features @ arrays["specific.1"][:, :-1] + arrays["specific.1"][:, -1:])[..., 0]
    assert arrays["task_errors"] == pytest.approx(((scores >= 0) != (tasks.y > 0)).mean(axis=1))


@pytest.mark.parametrize(
    ("sharing", "stored"),
    [
        ({"shared_layers": 0}, "specific.0 specific.1 specific.2"),
        ({"shared_layers": 1}, "shared.0 specific.1 specific.2"),
        ({"shared_layers": 3}, "shared.0 shared.1 shared.2"),
        (
            {"shared_layers": 1, "shared_edges": [[1, 0, 1], [2, 2, 0]]},
            "shared.0 shared.1 shared.2 specific.1 specific.2",
        ),
    ],
)
def test_any_part_of_the_network_can_be_shared(tmp_path, sharing, stored):
    network = {"hidden": [3, 2], "activation": "tanh", **sharing}
    # With everything shared only one concept can be learned, so the teacher has just one.
    everything = {"shared_layers": 2} if sharing["shared_layers"] == 3 else {}
    teacher = Teacher(inputs=4, network=NARROW | everything, tasks=30)
    source = JointErm(network=network, steps=100, learning_rate=0.03)
    model = learn(tmp_path, teacher, source)
    assert sorted(name for name in model.arrays[0] if "." in name) == stored.split()
    for target in (Frozen(learning_rate=0.03, **NEW), Full(learning_rate=0.01, **NEW)):
        assert risk(measure(tmp_path, teacher, source, target)) < 0.35


def test_exact_risk_on_the_pool_agrees_with_many_queries(tmp_path):
    factory = ClassPairs(dataset="digits", tasks=8)
    source = JointErm(network={"hidden": [4]}, steps=20)
    tasks = {"validation": 0, "certificate": 400, "truth": 400}
    table = measure(
        tmp_path, factory, source, Frozen(labels=[40], tasks=tasks, penalty=1, learning_rate=1)
    )
    means = table.groupby(["role", "quantity"])["value"].agg(["mean", "sem"])
    exact, sampled = means.loc["truth", "risk"], means.loc["certificate", "risk"]
    assert abs(exact["mean"] - sampled["mean"]) < 3 * np.hypot(exact["sem"], sampled["sem"])
    file = TaskFile(draw(tmp_path, factory, "truth", Size(400, 40, 100)))
    drawn = file.replicate(0)
    rows = (drawn.latent[:, file.pool_y.astype(int)] != 0).sum(axis=1)
    counts = table.query("role == 'truth'").groupby("quantity")["count"].agg(list)
    assert counts["risk"] == rows.tolist()
    assert counts["risk_unseen"] == (rows - [len(set(row[:40])) for row in drawn.row]).tolist()


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("factory", [TEACHER, ClassSplits(dataset="digits", tasks=40, samples=60)])
def test_interrupted_training_resumes_to_the_same_weights(
    tmp_path, monkeypatch, fuse, factory, streamed
):
    if streamed:
        monkeypatch.setattr(task_files, "_GROUP_VALUES", 10_000)
        monkeypatch.setattr(joint_erm, "_TOGETHER_VALUES", 1)
    spec = JointErm(network={"hidden": [3], "activation": "sign"}, steps=12, batch=1000, passes=2)
    whole, kills = learn(tmp_path / "whole", factory, spec, 2), 0
    while True:
        fuse.left = 11
        try:
            resumed = learn(tmp_path, factory, spec, 2, checkpoint_seconds=0)
            break
        except fuse.Killed:
            kills += 1
    assert kills >= (4 if streamed else 1)
    for first, second in zip(whole.arrays, resumed.arrays, strict=True):
        assert first.keys() == second.keys()
        assert all(np.array_equal(first[name], second[name]) for name in first)


def test_interrupted_fine_tuning_keeps_its_finished_replicates(tmp_path, fuse):
    def run(folder, **settings):
        spec = Scratch(network=NARROW, steps=4, **NEW)
        return measure(folder, TEACHER, None, spec, replicates=3, **settings)

    fuse.left = 2
    with pytest.raises(fuse.Killed):
        run(tmp_path, checkpoint_seconds=0)
    fuse.left = 2
    resumed = run(tmp_path, checkpoint_seconds=0)
    assert fuse.left == 1
    assert resumed.equals(run(tmp_path / "whole"))


def test_two_replicates_and_then_a_third_equal_three_at_once(tmp_path):
    new = {"labels": [12], "tasks": {"validation": 4, "certificate": 0, "truth": 8}}
    kinds = (
        Teacher(inputs=12, network=NARROW, tasks=8, samples=20),
        JointErm(network=NARROW, steps=20),
        Full(steps=4, **new),
        Scratch(steps=4, **new),
        Pooled(training={"steps": 5}, **new),
    )
    experiment(tmp_path, *kinds, replicates=2)
    grown = experiment(tmp_path, *kinds, replicates=3)
    fresh = experiment(tmp_path / "fresh", *kinds, replicates=3)
    assert [read_record(path)["reused"]["replicates"] for path in grown.paths.values()] == [2] * 4
    assert grown.measurements.equals(fresh.measurements)
    # Replicates train side by side in one tensor, whose size may change the rounding.
    for ours, theirs in zip(grown.model.arrays, fresh.model.arrays, strict=True):
        assert ours.keys() == theirs.keys()
        assert all(np.allclose(ours[name], theirs[name], atol=1e-5) for name in ours)


def test_streamed_training_learns_as_well(tmp_path, monkeypatch):
    spec = JointErm(network=NARROW, steps=150, learning_rate=0.03)
    whole = learn(tmp_path, TEACHER, spec).arrays[0]["task_errors"]
    monkeypatch.setattr(task_files, "_GROUP_VALUES", 10_000)
    streamed = learn(tmp_path / "streamed", TEACHER, spec).arrays[0]["task_errors"]
    assert len(streamed) == 40 and streamed.mean() < whole.mean() + 0.03


@cuda
def test_a_gpu_agrees_with_the_cpu_and_each_opens_what_the_other_wrote(tmp_path):
    spec = JointErm(network=NARROW, steps=100)
    models = {on: learn(tmp_path / on, TEACHER, spec, device=on) for on in ("cpu", "cuda")}
    weights = [model.arrays[0]["shared.0"] for model in models.values()]
    assert weights[0] == pytest.approx(weights[1], abs=1e-2)
    risks = [
        risk(measure(tmp_path / f"{by}-{on}", TEACHER, spec, Full(**NEW), model=model, device=on))
        for by, model in models.items()
        for on in models
    ]
    assert np.ptp(risks) < 0.01


@pytest.mark.parametrize("population", ["pool", "source"])
def test_pixel_noise_is_in_units_of_the_pixels_deviation(tmp_path, population):
    """The pixels are standardised under `pool`, and lie in [0, 1] under `source`."""
    path = draw(tmp_path, ClassSplits(dataset="digits", population=population, tasks=2))
    spec, pool = JointErm(pixel_noise=0.5), TaskFile(path).pool
    deviation = (pool - pool.mean(axis=0)).std()
    assert deviation == pytest.approx(1 if population == "pool" else 0.27, abs=0.01)
    noise = joint_erm.pixel_noise(Job(spec, paths={"source": path}), spec)
    assert noise.std() == pytest.approx(0.5 * deviation, rel=0.01)
