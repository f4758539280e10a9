"""Secrets are planted in every kind of column, and searched for in every file, decoded."""

import hashlib
import html
import json
import re
from base64 import b64decode

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from PIL import Image
from sklearn.compose import make_column_transformer
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from tiny_models import image_model, text_model

from transferbounds import certify, predict

pytestmark = pytest.mark.renders

SHARED = {"model.parquet", "report.html", "certificate.json"}
TASKS, ROWS = 48, 11


def secrets():
    """Every private text holds `zq`. Every private number has ten digits, and all differ."""
    rng, task = np.random.default_rng(0), np.repeat(np.arange(TASKS), ROWS)
    row = np.arange(len(task))

    def numbers(centre):
        return (centre + 100 * rng.random(len(row))).round(6)

    income, first = numbers(4100), row % ROWS == 0
    frame = pd.DataFrame(
        {
            "site": [f"zq-clinic-{each}" for each in task],
            "income": income,
            "fee": rng.choice([7301.123457, 7391.765431], len(row)),
            "ward": np.where(
                first, [f"zq-ward-{t}" for t in task], rng.choice(["a", "b"], len(row))
            ),
            "email": np.where(first, "none given", [f"zq{each}@example.org" for each in row]),
            "born": (pd.Timestamp("1931-01-01") + pd.to_timedelta(rng.permutation(row), "D")),
            "visit": 860_000_001 + 7 * row,
            "note": [f"zq{each} came on day {each} with a cough and left" for each in row],
            "cost": (np.where(income > 4150, 5300, 5100) + numbers(0)).round(6),
        }
    )
    frame["born"] = frame["born"].dt.strftime("%Y-%m-%d")
    return frame.assign(mine=frame["cost"].round(-2) + numbers(0), rival=numbers(5200))


def decoded(path):
    """All the text of a file, and all its numbers."""
    numbers = []
    if path.suffix == ".parquet":
        table = pq.read_table(path)
        metadata = pq.read_metadata(path).metadata or {}
        text = b" ".join(
            value for key, value in metadata.items() if key != b"ARROW:schema"
        ).decode()
        text += json.dumps(table.to_pydict())
        # Arrays of bytes may spell a text.
        for values in table["values"].to_pylist() if "values" in table.schema.names else ():
            if all(0 <= each < 256 and each % 1 == 0 for each in values):
                text += bytes(map(int, values)).decode(errors="ignore")
    else:
        text = html.unescape(path.read_text("utf-8"))
        pattern = r"base64,([A-Za-z0-9+/=]+)"
        inner = [b64decode(each).decode(errors="ignore") for each in re.findall(pattern, text)]
        # The coordinates of a drawing are no cells.
        text = re.sub(r'\sd="[^"]*"', "", " ".join([re.sub(pattern, "", text), *inner]))
    numbers += re.findall(r"(?<![\w.])-?\d[\d,]*\.?\d*(?:e-?\d+)?", text)
    return text, np.array([float(each.replace(",", "")) for each in numbers])


def found_cells(path, frame):
    """The columns of which the file holds a cell: plain, hashed, or a standardised number."""
    text, numbers = decoded(path)
    found = {"a text" for _ in re.findall("zq", text, re.IGNORECASE)}
    found |= {"born" for day in frame.get("born", ()) if day in text}
    for name in {"site", "email"} & set(frame):
        for algorithm in ("md5", "sha1", "sha256"):
            digests = {
                hashlib.new(algorithm, cell.encode()).hexdigest()[:12] for cell in frame[name]
            }
            found |= {f"{name}, hashed" for digest in digests if digest in text}
    for name, cells in frame.select_dtypes("number").items():
        if np.isin(numbers.round(6), cells.round(6)).any():
            found.add(name)
    return found


def check_folder(certificate, frame, private=()):
    files = {
        path.name: path
        for path in certificate.out.rglob("*")
        if path.is_file() and path.stat().st_size
    }
    others = {"tasks.parquet", "evaluation.parquet", ".transferbounds.json"}
    assert files.keys() == {*SHARED, *others, *private}
    for name in SHARED:
        assert not found_cells(files[name], frame), name
        assert str(certificate.out.parent) not in decoded(files[name])[0]
    # The other files name the tasks and the table, and hold no rows.
    for name in others - {".transferbounds.json"}:
        assert found_cells(files[name], frame.drop(columns="site")) <= {"a text"}
        assert not re.search(r"zq(?!-clinic|-remark|-table)", decoded(files[name])[0])


def run(table, out, **options):
    usual = {"task": "site", "target": "cost", "labels": 3, "progress": False}
    return certify(table, out=out, **usual | options)


def test_the_search_finds_what_is_planted(tmp_path):
    frame = secrets()
    frame.to_parquet(tmp_path / "copy.parquet")
    assert found_cells(tmp_path / "copy.parquet", frame) == {
        *("a text", "born"),
        *frame.select_dtypes("number"),
    }


@pytest.mark.parametrize(
    "options",
    [
        {"learners": "boosted_trees", "ignore": ["mine", "rival", "visit"]},
        {"learners": "self_taught", "ignore": ["mine", "rival"], "order": "visit"},
        {"learners": "guess", "ignore": ["mine", "rival", "visit"], "categorical": "born"},
        {"learners": "guess", "predictions": "mine", "against": "rival", "ignore": "visit"},
    ],
    ids=["trees", "order", "guess", "predictions"],
)
def test_no_shared_file_holds_a_cell(tmp_path, options):
    frame = secrets()
    remarked = frame["income"].astype(object).mask(frame.index == 5, "zq-remark")
    frame.assign(income=remarked).to_csv(tmp_path / "zq-table.csv", index=False)
    options |= {"missing": ["zq-remark", "-999"], "holdout": list(frame["site"].unique()[::2])}
    certificate = run(tmp_path / "zq-table.csv", tmp_path / "run", **options)
    check_folder(certificate, frame)
    assert "zq" not in str(certificate)
    assert "none given" in decoded(tmp_path / "run/model.parquet")[0]


def test_only_worst_names_tasks_and_only_in_the_report(tmp_path):
    frame = secrets()[["site", "income", "cost"]]
    run(frame, tmp_path, learners="pooled", worst=2)
    named = {
        name: set(re.findall(r"zq-clinic-\d+", decoded(tmp_path / name)[0])) for name in SHARED
    }
    assert [len(named[name]) for name in sorted(SHARED)] == [0, 0, 2]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_estimator_that_keeps_rows_and_categories_is_stored_apart(tmp_path):
    frame = secrets()[["site", "income", "email", "cost"]]
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer((encoder, ["email"]), ("passthrough", ["income"]))
    model = make_pipeline(columns, KNeighborsRegressor())
    certificate = run(frame, tmp_path / "run", model=model, learners="guess", labels=0)
    check_folder(certificate, frame, private=["own_model.skops"])
    assert "share that file only with" in certificate.warnings[-1]
    assert predict(certificate, frame)["prediction"].corr(frame["cost"]) > 0.8


@pytest.mark.slow
def test_no_shared_file_holds_a_text_or_the_path_of_an_image(tmp_path, tmp_path_factory):
    frame, rng = secrets()[["site", "note", "cost"]], np.random.default_rng(0)
    frame["photo"] = [f"zq-photo-{row}.png" for row in frame.index]
    for name in frame["photo"]:
        Image.fromarray(rng.integers(256, size=(8, 8, 3), dtype=np.uint8)).save(tmp_path / name)
    frame.to_csv(tmp_path / "table.csv", index=False)
    folder = tmp_path_factory.mktemp("encoders")
    encoders = [str(text_model(folder / "text")), str(image_model(folder / "image"))]
    options = {"text": "note", "image": "photo", "encoder": encoders, "learners": "pooled"}
    check_folder(run(tmp_path / "table.csv", tmp_path / "run", **options), frame)
