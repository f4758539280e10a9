import shutil
import struct
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageOps, features
from tiny_models import class_folders

from transferbounds import InputError
from transferbounds.core.examples import Examples
from transferbounds.data import limits, media
from transferbounds.data.examples import read_examples


def read(path, **settings):
    return read_examples(Examples(path=path, **settings))


def pixels(examples):
    return examples.numbers(np.arange(len(examples.classes)), examples.shape(6))


def test_a_folder_its_zip_and_a_table_of_its_paths_hold_the_same_examples(tmp_path):
    folder = class_folders(tmp_path / "set/pictures", classes=3)
    files = sorted(folder.rglob("*.png"))
    (folder / "c0/.DS_Store").write_text("x")
    (folder / "c0/notes.md").write_text("x")
    rows = {
        "File": [f.relative_to(tmp_path) for f in files],
        "kind": [f.parent.name for f in files],
    }
    pd.DataFrame(rows).to_csv(tmp_path / "list.csv", sep=";", index=False)
    plain = read(folder)
    assert plain.names == ["c0", "c1", "c2"] and plain.medium == "image"
    packed = read(shutil.make_archive(tmp_path / "set", "zip", tmp_path / "set"))
    for other in (packed, read(tmp_path / "list.csv", label="KIND", image="file")):
        assert other.names == plain.names and (other.classes == plain.classes).all()
        assert (pixels(other) == pixels(plain)).all()


@pytest.mark.parametrize(
    ("folders", "classes"),
    [
        ("train/cat Test/cat train/train", "cat cat train"),
        ("pred seg_test/seg_test/cat seg_train/seg_train/cat", "- cat cat"),
        ("cat/test cat/train dog/train", "cat cat dog"),
        ("contest/a latin/a", "contest/a latin/a"),
        ("bus train", "bus train"),
    ],
)
def test_a_class_stays_one_across_a_split_but_not_across_other_folders(tmp_path, folders, classes):
    for folder in folders.split():
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "a.txt").write_text("words")
    examples = read(tmp_path)
    assert [[*examples.names, "-"][each] for each in examples.classes] == classes.split()


@pytest.mark.parametrize(
    "y", [np.array([2, -1, 1], ">i4"), np.float16([2, np.nan, 1]), np.char.encode(["é", "NA", "a"])]
)
def test_the_usual_marks_for_no_class_are_none(tmp_path, y):
    np.savez(tmp_path / "a.npz", x=np.ones((3, 2)), y=y)
    assert read(tmp_path / "a.npz").classes.tolist() == [1, -1, 0]


@pytest.mark.parametrize("kind", [bool, np.uint8, np.int8, np.float32])
def test_pixels_of_0_and_1_span_the_range_in_any_type(tmp_path, kind):
    np.savez(tmp_path / "a.npz", x=np.eye(8, dtype=kind)[None], y=[1])
    assert (pixels(read(tmp_path / "a.npz")) == np.eye(8).ravel()).all()


@pytest.mark.parametrize("shape", [(6, 64), (6, 8, 8), (6, 8, 8, 1), (6, 1, 8, 8)])
def test_an_array_of_pixels_is_read_in_any_usual_layout(tmp_path, shape):
    x = np.random.default_rng(0).integers(0, 256, (6, 64), np.uint8)
    np.savez(tmp_path / "a.npz", X=x.reshape(shape), y=[7, 7, 8, 8, 9, 9])
    examples = read(tmp_path / "a.npz", per_class=1)
    assert examples.shape(32) == (1, 8, 8) and examples.names == ["7", "8", "9"]
    assert np.allclose(pixels(examples), x[::2] / 255)


def test_an_image_is_turned_upright_and_put_on_white(tmp_path):
    (tmp_path / "c").mkdir()
    Image.new("RGBA", (4, 2), (0, 0, 0, 0)).save(tmp_path / "c/a.png")
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (4, 2)).save(tmp_path / "c/b.JPG", exif=exif)
    Image.fromarray(np.full((2, 2), 0x8000, np.uint16)).save(tmp_path / "c/c.png")
    Image.fromarray(np.full((2, 2), 0x8000, np.uint16)).save(tmp_path / "c/d.pgm")
    clear, turned, deep, plain = read(tmp_path).items()
    assert plain.tobytes() == deep.tobytes()
    assert clear.getpixel((0, 0)) == (255, 255, 255)
    assert turned.size == (2, 4) and deep.getpixel((0, 0)) == (128, 128, 128)


def test_a_damaged_or_huge_image_is_named(tmp_path, monkeypatch):
    folder = class_folders(tmp_path, classes=2)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="more than 100 pixels"):
        patch.setattr(limits, "IMAGE_PIXELS", 100)
        read(folder).check_images()
    (folder / "c1/2.png").write_bytes((folder / "c1/2.png").read_bytes()[:90])
    with pytest.raises(InputError, match=r"c1/2\.png is damaged"):
        read(folder).check_images()


@pytest.mark.parametrize(
    ("cell", "settings", "message"),
    [
        (" ", {"text": "a"}, "Line 3, column 'a', is empty"),
        ("x" * 100_001, {"text": "a"}, "more than 100,000 characters"),
        ("b", {"image": "a"}, "Line 2, column 'a', names 'fine', but there is no such file"),
        ("b", {}, "name it as `text` or `image`"),
    ],
    ids=["empty", "long", "no file", "no numbers"],
)
def test_a_bad_cell_is_named(tmp_path, cell, settings, message):
    (tmp_path / "t.csv").write_text(f"a,kind\nfine,x\n{cell},y\n")
    with pytest.raises(InputError, match=message):
        read(tmp_path / "t.csv", label="kind", **settings)


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": np.zeros((2, 3))}, "has no array 'y'"),
        ({"x": np.zeros((2, 3)), "y": [1]}, "has the shape"),
        ({"x": np.array([{}, {}]), "y": [1, 2]}, "Python objects"),
        ({"x": np.full((2, 3, 3), 1.01), "y": [1, 2]}, "values from 0 to 1"),
        ({"x": np.full((2, 3), np.nan), "y": [1, 2]}, "NaN"),
    ],
)
def test_bad_arrays_are_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.npz")


@pytest.mark.parametrize("bits", [8, 10, 12, 16])
def test_a_16_bit_file_keeps_its_content_however_many_bits_it_uses(tmp_path, bits):
    (tmp_path / "c").mkdir()
    shades = np.arange(256, dtype=np.uint16).reshape(16, 16)
    Image.fromarray(shades << (bits - 8)).save(tmp_path / "c/a.png")
    assert (np.asarray(read(tmp_path).items()[0])[..., 0] == shades).all()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("ending", ["jfif", "png", "tif", "webp", "avif"])
def test_every_orientation_is_turned_as_pillow_turns_it(tmp_path, orientation, ending):
    if ending == "avif" and not features.check("avif"):
        pytest.skip("This Pillow cannot read AVIF.")
    (tmp_path / "c").mkdir()
    exif, path = Image.Exif(), tmp_path / f"c/a.{ending}"
    exif[0x0112] = orientation
    Image.fromarray(np.arange(72, dtype=np.uint8).reshape(4, 6, 3)).save(path, exif=exif)
    upright = ImageOps.exif_transpose(Image.open(BytesIO(path.read_bytes())))
    assert np.array_equal(read(tmp_path).items()[0], upright)


def test_a_mistyped_exif_tag_does_not_stop_an_image(tmp_path):
    (tmp_path / "c").mkdir()
    # The orientation 6, and a resolution that is text where it should be a fraction.
    tags = struct.pack("<HHHIIHHI4sI", 2, 0x0112, 3, 1, 6, 0x011A, 2, 3, b"72", 0)
    Image.new("RGB", (4, 2)).save(tmp_path / "c/a.jpg", exif=b"Exif\0\0II*\0\x08\0\0\0" + tags)
    assert read(tmp_path).items()[0].size == (2, 4)


@pytest.mark.parametrize("ending", ["jpg", "png"])
def test_a_large_photo_is_shrunk_as_it_is_opened(tmp_path, ending, monkeypatch):
    monkeypatch.setattr(media, "SHORTER_SIDE", 32)
    (tmp_path / "c").mkdir()
    photo = Image.radial_gradient("L").resize((400, 200)).convert("RGB")
    photo.save(tmp_path / f"c/a.{ending}")
    small = np.asarray(read(tmp_path).items()[0], float)
    assert np.abs(small - np.asarray(photo.resize((64, 32)))).mean() < 1
