import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from minhwa_lib import InputError, load_corpus
from minhwa_lib.corpus.images import Picture, load_picture
from minhwa_lib.corpus.manifest import Caption
from minhwa_lib.features import extraction
from minhwa_lib.features.choice import Encoders
from minhwa_lib.features.extraction import Features, extract
from minhwa_lib.features.fields import FieldTexts
from minhwa_lib.features.runtime import Runtime, unload_networks
from minhwa_lib.features.store import Store, unit
from minhwa_lib.features.towers import Tower
from minhwa_lib.features.views import Preview

INT8, FP32 = Runtime("cpu", "int8"), Runtime("cpu", "fp32")


@pytest.fixture(scope="module")
def pictures(make_collection):
    yield load_corpus(make_collection({"paintings": 6, "genres": 2})).pictures
    unload_networks()


def cosine(first, second):
    return (unit(first) * unit(second)).sum(-1).mean()


@pytest.mark.slow
def test_clip_matches_open_clips_own_pipeline_with_quickgelu(pictures):
    import open_clip

    clip = Encoders(INT8).image
    model, _, transform = open_clip.create_model_and_transforms(f"local-dir:{clip.checkpoint.folder}")
    assert any(type(layer).__name__ == "QuickGELU" for layer in clip.load().modules())
    texts = ["a tiger", "two magpies on a pine branch, under a red sun"]
    with torch.no_grad():
        images = (
            model.eval().encode_image(torch.stack([transform(load_picture(each).image) for each in pictures])).numpy()
        )
        captions = model.encode_text(open_clip.tokenize(texts)).numpy()
    for runtime, least in ((FP32, 0.999), (INT8, 0.997)):
        assert cosine(Features(Encoders(runtime).image, pictures, "pooled")[:], images) > least
        assert cosine(Encoders(runtime).image.text(texts), captions) > least


@pytest.mark.slow
def test_siglips_int8_path_stays_close_to_fp32(pictures):
    fast, exact = (Encoders(runtime).patch for runtime in (INT8, FP32))
    assert extraction.shelf_of(fast) != extraction.shelf_of(exact)
    tokens = Features(fast, pictures, "tokens")[:]
    assert (tokens.shape, tokens.dtype) == ((6, 196, 768), np.float16)
    assert cosine(tokens, Features(exact, pictures, "tokens")[:]) > 0.99
    assert cosine(Features(fast, pictures, "pooled")[:], Features(exact, pictures, "pooled")[:]) > 0.998


@pytest.mark.slow
def test_siglip_text_is_lower_cased_padded_to_64_and_reads_korean():
    encoder = Encoders(INT8).multilingual.text
    ids = encoder.tokenize(["Tiger", "tiger"])
    assert ids.shape == (2, 64)
    assert (ids[0] == ids[1]).all()
    tiger, peony, korean = encoder(["a tiger", "a peony flower", "호랑이"])
    assert korean @ tiger > korean @ peony


@pytest.mark.slow
def test_the_end_of_a_long_caption_counts():
    start = "A quiet scene with hills and a river. " * 10
    tiger, boat, probe = Encoders(INT8).image.text(
        [start + "A tiger roars. " * 9, start + "A boat sails. " * 9, "a tiger"]
    )
    assert tiger @ probe > boat @ probe + 0.03


@pytest.mark.slow
def test_cells_go_by_script_and_an_empty_one_is_absent():
    texts = FieldTexts.sort(pd.DataFrame({"title": ["Tiger", "호랑이", ""]}), [Caption(column="title")])
    fields = texts.embed(Encoders(INT8))
    assert np.isnan(fields[:, 0, [0, -1]]).tolist() == [[False, True], [True, False], [True, True]]


def test_a_file_is_decoded_once_and_only_new_bytes_cost_again(tmp_path, monkeypatch):
    decoded, prepare = [], PngImageFile.load_prepare
    monkeypatch.setattr(
        PngImageFile, "load_prepare", lambda png: decoded.append(Path(png.fp.name).name) or prepare(png)
    )
    monkeypatch.setenv("MINHWA_CACHE", str(tmp_path / "cache"))
    Image.new("RGB", (60, 60), "red").save(tmp_path / "a.png")
    (tmp_path / "copy.png").write_bytes((tmp_path / "a.png").read_bytes())
    extract([(Preview(), [Picture(tmp_path / "a.png"), Picture(tmp_path / "a.png", (0, 0, 20, 20))])])
    extract([(Preview(), [Picture(tmp_path / "copy.png")])])
    assert decoded == ["a.png"]
    Image.new("RGB", (60, 61), "grey").save(tmp_path / "a.png")
    assert Features(Preview(), [Picture(tmp_path / "a.png")], "saturation").one(0) == 0


@pytest.mark.parametrize("damage", [lambda data: data[:-40], lambda data: data[:-40] + bytes(40), lambda data: b""])
def test_a_damaged_entry_is_computed_again(pictures, tmp_path, monkeypatch, damage):
    monkeypatch.setenv("MINHWA_CACHE", str(tmp_path))
    intact = Features(Preview(), pictures[:1], "jpeg").one(0)
    (entry,) = (tmp_path / "features").rglob("*.safetensors")
    entry.write_bytes(damage(entry.read_bytes()))
    assert (Features(Preview(), pictures[:1], "jpeg").one(0) == intact).all()


def test_a_full_disk_leaves_the_old_entry(tmp_path, monkeypatch):
    store = Store("shelf", tmp_path)
    store.put("key", {"x": np.arange(9)})

    def full(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(tmp_path), "write_bytes", full)
    with pytest.raises(OSError, match="No space"):
        store.put("key", {"x": np.zeros(9)})
    assert (store.get("key")["x"] == np.arange(9)).all()
    assert len(list(store.path("key").parent.iterdir())) == 1


def test_writers_that_share_an_entry_never_show_half_of_it(tmp_path):
    store, array = Store("shelf", tmp_path), np.arange(100_000)

    def write_then_read(_):
        store.put("key", {"x": array})
        return (store.get("key")["x"] == array).all()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(write_then_read, range(40)))


def test_the_device_is_chosen_in_order_and_a_wrong_one_is_refused(monkeypatch):
    for found, expected in (
        ("cuda", ("cuda", "fp16")),
        ("mps", ("mps", "fp16")),
        ("xpu", ("cpu", "int8")),
        (None, ("cpu", "int8")),
    ):
        monkeypatch.setattr(
            torch.accelerator, "current_accelerator", lambda found=found, **_: found and torch.device(found)
        )
        assert Runtime.choose() == Runtime(*expected)
    with pytest.raises(InputError, match="'cuda' is not available"):
        Runtime.choose("cuda")


QUANTISE = """
import sys, torch, numpy as np
from dataclasses import dataclass
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "urllib.Request"):
        print("NETWORK", flush=True)
        raise OSError(event)
sys.addaudithook(refuse)
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.features.towers import Tower
@dataclass
class Tiny:
    def tower(self):
        read = lambda network, x: {"pooled": x @ torch.eye(64)}
        return Tower(torch.nn.Identity(), read, np.ones((2, 64), np.float32), [-1, 64])
print(Runtime("cpu", "int8").network(Tiny())(np.ones((1, 64), np.float32))["pooled"].sum().round())
"""


@pytest.mark.slow
def test_quantising_sends_no_statistics_from_a_fresh_home(tmp_path):
    (script := tmp_path / "quantise.py").write_text(QUANTISE)
    (home := tmp_path / "home").mkdir()
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("CI", "GITHUB_ACTIONS", "OPENVINO_TELEMETRY_OPTOUT")
    }
    environment |= dict.fromkeys(("HOME", "LOCALAPPDATA", "USERPROFILE"), str(home)) | {
        "MINHWA_CACHE": str(tmp_path / "cache")
    }
    done = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True)
    assert done.stdout.split() == ["64.0"], done.stderr
    assert not list(home.rglob("*openvino*"))


@dataclass
class Fragile:
    """One huge weight per row leaves int8 nothing for the others."""

    def tower(self):
        torch.manual_seed(0)
        network = torch.nn.Sequential(torch.nn.Linear(64, 64, bias=False), torch.nn.Tanh(), torch.nn.Linear(64, 64))
        network[0].weight.data[:, 0] = 1e4
        example = np.c_[np.zeros(2), np.ones((2, 63))].astype(np.float32)
        return Tower(network, lambda network, values: {"pooled": network(values)}, example, [-1, 64])


@pytest.mark.slow
def test_a_network_that_int8_would_ruin_runs_in_fp32():
    tower = Fragile().tower()
    found = INT8.network(Fragile())(tower.example.numpy())["pooled"]
    assert found == pytest.approx(tower(tower.example)[0].numpy(), abs=1e-5)


def test_a_mask_is_in_no_language():
    captions = pd.DataFrame({"title": ["산수", "산수 한 폭", ""]})
    texts = FieldTexts.sort(captions, [Caption(column="title")], lambda text: text.replace("산수", "[MASK]"))
    assert texts.languages == ["ko"]
    assert texts.texts["ko"][:, 0].tolist() == ["[MASK]", "[MASK] 한 폭", ""]


@pytest.mark.slow
def test_features_do_not_depend_on_what_shares_their_batch(pictures):
    for encoder in (Encoders(INT8).image, Encoders(INT8).patch):
        first, second = (encoder.prepare(load_picture(each)) for each in pictures[:2])
        assert (encoder.finish([first])[0]["pooled"] == encoder.finish([second, first])[1]["pooled"]).all()
        assert (encoder.text.encode(["a cat"])[0] == encoder.text.encode(["a dog", "a cat"])[1]).all()


@given(st.lists(st.sets(st.integers(0, 3), min_size=1), min_size=1, max_size=3))
@settings(max_examples=12)
def test_features_do_not_depend_on_the_caches_history(tmp_path_factory, history):
    file = tmp_path_factory.getbasetemp() / "large.jpg"
    if not file.exists():
        Image.effect_mandelbrot((2000, 1900), (-2, -1.5, 1, 1.5), 30).save(file)
    regions = [Picture(file, box) for box in (None, (5, 5, 40, 40), (100, 90, 950, 940), (0, 0, 1900, 1850))]

    def preview_after(builds):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("MINHWA_CACHE", str(tmp_path_factory.mktemp("cache")))
            for chosen in builds:
                extract([(Preview(), [regions[each] for each in chosen])])
            return Features(Preview(), [regions[min(history[0])]], "jpeg").one(0).tobytes()

    assert preview_after(history) == preview_after([])
