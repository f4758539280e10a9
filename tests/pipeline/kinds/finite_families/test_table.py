import numpy as np
import pandas as pd
import pytest

from transferbounds.core.errors import InputError
from transferbounds.pipeline.kinds.finite_families.families.table import read_family

CLEAN = "bias,a,b,c\nup,0,0,0\nup,0,0,1\ndown,0,0,0\ndown,1,1,0\n"


def read(tmp_path, text):
    (path := tmp_path / "family.csv").write_text(text, encoding="utf-8")
    return read_family(path)


def listed(family):
    members = (family.concepts[bias].astype(int).tolist() for bias in family.biases)
    return list(zip(family.names, members, strict=True))


def test_a_concept_in_two_biases_is_one_concept(tmp_path):
    family = read(tmp_path, CLEAN)
    assert len(family.concepts) == 3
    assert listed(family) == [("up", [[0, 0, 0], [0, 0, 1]]), ("down", [[0, 0, 0], [1, 1, 0]])]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("0", "-1"),
        CLEAN.replace("1", "+1").replace("0", "−1"),
        CLEAN.replace("0", "FALSE").replace("1", "TRUE"),
        "\ufeff" + CLEAN.replace(",", "; ").replace("bias", "Bias").replace("\n", "\r\n"),
        CLEAN + "up,0,0,1\n\n",
        "concept,a,b,c,bias\nf,0,0,0,up\nh,1,1,0,down\ng,0,0,1,up\nf,0,0,0,down\n",
        ",bias,a,b,c\n0,up,0,0,0\n1,up,0,0,1\n2,down,0,0,0\n3,down,1,1,0\n",
    ],
)
def test_files_as_people_save_them_give_the_same_family(tmp_path, text):
    assert listed(read(tmp_path, text)) == listed(read(tmp_path, CLEAN))


def test_parquet_keeps_its_types(tmp_path):
    expected = read(tmp_path, CLEAN)
    frame = pd.read_csv(tmp_path / "family.csv").astype({"a": bool, "b": np.float32})
    frame.to_parquet(tmp_path / "family.parquet")
    assert listed(read_family(tmp_path / "family.parquet")) == listed(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("bias", "biases"), "no column 'bias'. Did you mean 'biases'"),
        (CLEAN.replace("down,1,1", "down,1,2"), "Line 5, column 'b': '2' is not a label"),
        (CLEAN.replace("down,1,1", "down,1,-1"), "Line 5, column 'b': '-1' .* 1 or 0"),
        (CLEAN.replace("down,1,1", "down,1,"), "Line 5, column 'b': '' is not a label"),
        (CLEAN.replace("down,1,1", "down,1,x"), "Line 5, column 'b'"),
        (CLEAN.replace("down,1,1", ",1,1"), "Line 5 names no bias"),
        ("bias,concept\nup,f\n", "no points"),
    ],
)
def test_a_bad_table_is_refused_with_its_place(tmp_path, text, message):
    with pytest.raises(InputError, match=f"family.csv: .*{message}"):
        read(tmp_path, text)
