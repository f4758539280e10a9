import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from stages import draw
from tiny_models import class_folders, from_the_hub, image_model, intents, text_model

from transferbounds import InputError, load
from transferbounds.core.examples import Examples
from transferbounds.core.pretrained_model import Pretrained
from transferbounds.data.examples import read_examples

pytest.importorskip("sentence_transformers")

import torch
import transformers

from transferbounds.features.pretrained import loading
from transferbounds.features.pretrained.loading import features
from transferbounds.features.pretrained.loading import load as load_encoder

named = Pretrained.model_validate
TEXTS = ["where is my parcel", "Book a table for two at eight, by the window if you can", "hi"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return text_model(tmp_path_factory.mktemp("model"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "prefix"),
    [("sentence-transformers/all-MiniLM-L6-v2", ""), ("intfloat/e5-small-v2", "query: ")],
)
def test_a_text_model_gives_what_its_card_describes(name, prefix):
    model = from_the_hub(name)
    tokenizer = transformers.AutoTokenizer.from_pretrained(model.folder)
    network = transformers.AutoModel.from_pretrained(model.folder)
    with torch.no_grad():
        tokens = (tokenizer(prefix + text, return_tensors="pt") for text in TEXTS)
        means = torch.cat([network(**each).last_hidden_state.mean(1) for each in tokens])
    assert np.allclose(features(model, TEXTS), torch.nn.functional.normalize(means), atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "resized"), [("facebook/dinov2-small", 256), ("timm/resnet18.a1_in1k", 235)]
)
def test_an_image_model_gives_what_its_card_describes(name, resized, tmp_path):
    import timm
    from safetensors.torch import load_file

    model = from_the_hub(name)
    (image,) = read_examples(Examples(path=class_folders(tmp_path, 1, 1))).items()
    image, edge = image.resize((resized, resized)), round((resized - 224) / 2)
    cropped = np.asarray(image)[edge : edge + 224, edge : edge + 224] / 255
    x = torch.tensor((cropped - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).float()
    x = x.permute(2, 0, 1)[None]
    with torch.no_grad():
        if "timm" in name:
            network = timm.create_model("resnet18").eval()
            network.load_state_dict(load_file(model.files["model.safetensors"]))
            wanted = network.forward_features(x).mean((2, 3))
        else:
            wanted = transformers.AutoModel.from_pretrained(model.folder)(x).last_hidden_state[:, 0]
    assert np.allclose(features(model, [image]), wanted, atol=1e-3)


def test_a_checkpoint_without_a_pooler_is_not_given_a_random_one(tmp_path):
    model = named(image_model(tmp_path / "vit"))
    images = read_examples(Examples(path=class_folders(tmp_path / "set", 1, 2))).items()
    assert (features(model, images) == features(model, images)).all()


SMALL = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
PATCHES = SMALL | {"num_attention_heads": 2, "image_size": 16, "patch_size": 4}
STAGES = {"num_encoder_blocks": 1, "depths": [1], "hidden_sizes": [16]}
PICTURES = [Image.linear_gradient("L").convert("RGB"), Image.radial_gradient("L").convert("RGB")]


def saved_image_model(folder, family, **settings):
    config = getattr(transformers, f"{family}Config")(**settings)
    network = getattr(transformers, f"{family}Model")(config).eval()
    network.save_pretrained(folder)
    processor = transformers.ViTImageProcessor(size={"height": 16, "width": 16})
    processor.save_pretrained(folder)
    return network, processor(PICTURES, return_tensors="pt")


@pytest.mark.parametrize(
    ("family", "settings", "axes"),
    [
        ("Segformer", STAGES | {"sr_ratios": [1]}, (2, 3)),
        ("PoolFormer", STAGES, (2, 3)),
        ("IJepa", PATCHES, 1),
    ],
)
def test_a_model_with_no_class_token_gets_the_mean_of_its_patches(family, settings, axes, tmp_path):
    network, pixels = saved_image_model(tmp_path, family, **settings)
    hidden = network(**pixels).last_hidden_state.detach()
    assert np.allclose(features(named(tmp_path), PICTURES), hidden.mean(axes), atol=1e-5)
    released = Pretrained(name=str(tmp_path), pooling="first_token")
    assert np.allclose(features(released, PICTURES), hidden[:, 0].flatten(1), atol=1e-5)


def test_a_masked_autoencoder_sees_the_whole_image(tmp_path):
    network, pixels = saved_image_model(tmp_path, "ViTMAE", **PATCHES)
    network.config.mask_ratio = 0.0
    wanted = network(**pixels).last_hidden_state[:, 0].detach()
    assert np.allclose(features(named(tmp_path), PICTURES), wanted, atol=1e-5)


def test_a_model_that_draws_at_random_is_refused(tmp_path, monkeypatch):
    model = named(image_model(tmp_path))
    monkeypatch.setattr(torch.nn.Dropout, "forward", lambda _, x: x + torch.rand_like(x))
    with pytest.raises(InputError, match="other features each time"):
        features(model, PICTURES)


@pytest.mark.parametrize(
    ("family", "settings", "length"),
    [
        ("GPT2", {"n_embd": 16, "n_layer": 1, "n_head": 2, "n_positions": 20}, 20),
        ("T5", {"d_model": 16, "d_ff": 16, "d_kv": 8, "num_layers": 1, "num_heads": 2}, 512),
        ("Roberta", SMALL | {"num_attention_heads": 2, "max_position_embeddings": 22}, 20),
    ],
)
def test_a_tokenizer_needs_no_pad_token_and_no_length(family, settings, length, tmp_path):
    from tokenizers import Tokenizer, models, pre_tokenizers

    words = Tokenizer(models.WordLevel({"end": 0, "pad": 1, "a": 2, "b": 3}, unk_token="end"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="end")
    tokenizer.save_pretrained(tmp_path)
    config = getattr(transformers, f"{family}Config")(vocab_size=4, **settings)
    getattr(transformers, f"{family}Model")(config).save_pretrained(tmp_path)
    model = load_encoder(named(tmp_path))
    short, long = model.features(["a b a", "b a " * 300])
    assert model.cut == 1
    assert np.allclose(short, model.features(["a b a"])[0], atol=1e-5)
    assert np.allclose(long, model.features(["b a " * (length // 2)])[0], atol=1e-5)


def test_a_lack_of_memory_is_not_blamed_on_the_files(tiny, monkeypatch):
    monkeypatch.setattr(loading, "_built", lambda *_: torch.empty(2**58))
    with pytest.raises(InputError, match="too little free memory"):
        features(named(tiny), TEXTS)


def embeddings(folder, examples, encoder, **settings):
    factory = {"kind": "n_way", "examples": examples, "encoder": encoder, "ways": 2, "tasks": 1}
    draw(folder, factory | settings)
    return sorted((folder / "embedding").glob("*.parquet"))


def test_embedding_is_done_once_and_keyed_by_the_weights(tiny, tmp_path):
    table = intents(8, 3)
    table.loc[0, "request"] = "w1 " * 30
    table.to_csv(tmp_path / "t.csv", index=False)
    examples = {"path": tmp_path / "t.csv", "label": "intent", "text": "request"}
    (first,) = embeddings(tmp_path, examples, tiny)
    stored = load(first)
    alone = [features(named(tiny), [text])[0] for text in table["request"][:2]]
    assert np.allclose(np.stack(stored["x"][:2]), alone, atol=1e-5)
    assert stored.attrs["meta"]["cut"] == 1
    copy = shutil.copytree(tiny, tmp_path / "copy")
    (copy / "README.md").write_text("A copy.")
    assert embeddings(tmp_path, examples, str(copy), held_out=0.5) == [first]
    assert len(embeddings(tmp_path, examples, text_model(copy, seed=1))) == 2


def test_an_edited_image_that_a_table_names_is_embedded_again(tmp_path):
    files = sorted(class_folders(tmp_path / "set", 6, 2).rglob("*.png"))
    lines = [f"{file.relative_to(tmp_path)},{file.parent.name}" for file in files]
    (tmp_path / "t.csv").write_text("\n".join(["file,kind", *lines]))
    examples = {"path": tmp_path / "t.csv", "label": "kind", "image": "file"}
    model = image_model(tmp_path / "vit")
    assert len(embeddings(tmp_path, examples, model)) == 1
    Image.open(files[1]).rotate(90).save(files[1])
    assert len(embeddings(tmp_path, examples, model)) == 2


def test_only_safetensors_are_loaded_and_no_code(tiny, tmp_path):
    pickled = shutil.copytree(tiny, tmp_path / "pickled")
    (pickled / "model.safetensors").rename(pickled / "pytorch_model.bin")
    with pytest.raises(ValueError, match="Other formats can run code"):
        named(pickled)
    coded = shutil.copytree(tiny, tmp_path / "coded")
    config = json.loads((coded / "config.json").read_text()) | {"auto_map": {"AutoModel": "m.M"}}
    (coded / "config.json").write_text(json.dumps(config))
    assert (features(named(coded), TEXTS) == features(named(tiny), TEXTS)).all()
    (coded / "config.json").write_text(json.dumps(config | {"model_type": "home_made"}))
    with pytest.raises(InputError, match="code of its own"):
        features(named(coded), TEXTS)


def test_damaged_weights_get_a_message(tiny, tmp_path):
    broken = shutil.copytree(tiny, tmp_path / "broken")
    Path(broken, "model.safetensors").write_bytes(b"none")
    with pytest.raises(InputError, match=r"Cannot load the encoder .* download it again"):
        features(named(broken), TEXTS)


def test_nothing_is_made_up_for_what_a_folder_lacks(tiny, tmp_path):
    from safetensors.torch import load_file, save_file

    renamed = shutil.copytree(tiny, tmp_path / "renamed") / "model.safetensors"
    save_file({f"backbone.{k}": v.clone() for k, v in load_file(renamed).items()}, tmp_path / "w")
    (tmp_path / "w").replace(renamed)
    with pytest.raises(InputError, match="has no weights for"):
        features(named(renamed.parent), TEXTS)
    bare = shutil.copytree(tiny, tmp_path / "bare", ignore=shutil.ignore_patterns("tok*", "voc*"))
    with pytest.raises(InputError, match="has no tokenizer"):
        features(named(bare), TEXTS)


def test_an_encoder_of_another_medium_is_refused(tiny, tmp_path):
    with pytest.raises(InputError, match="reads texts, but the examples are images"):
        embeddings(tmp_path, {"path": class_folders(tmp_path / "set")}, tiny)
