"""Scans as museums make them match their plain sRGB twins."""

import base64
import contextlib
import struct
import time
import unicodedata
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, TiffImagePlugin

from minhwa_lib.corpus import images
from minhwa_lib.corpus.archives import members
from minhwa_lib.corpus.finding import OUTPUT_MARKER, list_files, list_images
from minhwa_lib.corpus.images import ImageError, Picture, decode, file_stamp, load_picture, open_file, read_size, verify

# Pillow warns of a damaged TIFF before it raises. The library silences that, and pytest resets the filter.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL")

ROWS, COLUMNS = np.mgrid[0:64, 0:96]
PIXELS = np.stack([COLUMNS * 2 + 30, ROWS * 3 + 40, 230 - ROWS - COLUMNS], axis=-1).astype(np.uint8)
PIXELS[:16, :16] = 255
PLAIN = Image.fromarray(PIXELS)
GREY = PLAIN.convert("L")
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def assert_twin(file, twin=PLAIN, tolerance=2.0):
    image = load_picture(Picture(file)).image
    assert (image.mode, image.size, image.info) == ("RGB", twin.size, {})
    assert read_size(file) == verify(file) == twin.size
    assert np.abs(np.asarray(image, int) - np.asarray(twin.convert("RGB"))).mean() <= tolerance


def profile(space, tags, kind=b"mntr", connection=b"XYZ "):
    """A minimal ICC version 2 profile."""
    table, data = b"", b""
    for name, content in tags.items():
        table += struct.pack(">4sII", name, 132 + 12 * len(tags) + len(data), len(content))
        data += content + bytes(-len(content) % 4)
    size = 132 + len(table) + len(data)
    header = struct.pack(
        ">I4xI4s4s4s12x4s28x3i48x", size, 0x02100000, kind, space, connection, b"acsp", 63190, 65536, 54061
    )
    return header + struct.pack(">I", len(tags)) + table + data


def xyz(*values):
    return struct.pack(">4s4x3i", b"XYZ ", *(round(value * 65536) for value in values))


LINEAR = struct.pack(">4s4xIH", b"curv", 1, 256)
LINEAR_GREY = profile(b"GRAY", {b"kTRC": LINEAR})
# sRGB's primaries with red and blue exchanged, and no gamma: ignoring it is far off.
LINEAR_BGR = profile(
    b"RGB ",
    {b"bXYZ": xyz(0.4361, 0.2225, 0.0139), b"gXYZ": xyz(0.3851, 0.7169, 0.0971), b"rXYZ": xyz(0.1431, 0.0606, 0.7141)}
    | dict.fromkeys((b"rTRC", b"gTRC", b"bTRC"), LINEAR),
)


def linear(pixels):
    return np.round(((np.asarray(pixels) / 255 + 0.055) / 1.055) ** 2.4 * 255).astype(np.uint8)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "jp2", "bmp", "avif"])
def test_formats(tmp_path, suffix):
    PLAIN.save(tmp_path / f"a.{suffix}", **({"quality": 95} if suffix in ("jpg", "webp", "avif") else {}))
    assert_twin(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize("suffix", ["png", "tif", "jp2"])
@pytest.mark.parametrize("twin", [PLAIN, GREY], ids=["colour", "grey"])
def test_sixteen_bits(tmp_path, suffix, twin):
    deep = np.asarray(twin).astype(np.uint16) * 257
    lossless = [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 1000] if suffix == "jp2" else []
    cv2.imwrite(str(tmp_path / f"a.{suffix}"), deep[..., ::-1] if twin is PLAIN else deep, lossless)
    assert_twin(tmp_path / f"a.{suffix}", twin, 1)


@pytest.mark.parametrize(("mode", "suffix"), [("CMYK", "jpg"), ("CMYK", "tif"), ("LAB", "tif"), ("RGBA", "png")])
def test_modes(tmp_path, mode, suffix):
    PLAIN.convert(mode).save(tmp_path / f"a.{suffix}")
    assert_twin(tmp_path / f"a.{suffix}")


def test_palette(tmp_path):
    PLAIN.quantize(200).save(tmp_path / "a.png")
    assert_twin(tmp_path / "a.png", PLAIN.quantize(200), 0)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparency_is_white(tmp_path, mode):
    pixels = np.dstack([PIXELS, np.full(ROWS.shape, 255, np.uint8)])
    pixels[:16, :16] = 0
    Image.fromarray(pixels).convert(mode).save(tmp_path / "a.png")
    assert_twin(tmp_path / "a.png", GREY if mode == "LA" else PLAIN, 6 if mode == "P" else 0)


@pytest.mark.parametrize(
    ("stored", "icc", "twin"),
    [
        (Image.fromarray(linear(PIXELS)[..., ::-1]), LINEAR_BGR, PLAIN),
        (Image.fromarray(linear(PIXELS)[..., ::-1]).convert("RGBA"), LINEAR_BGR, PLAIN),
        (Image.fromarray(linear(GREY)), LINEAR_GREY, GREY),
        (Image.fromarray(linear(GREY).astype(np.uint16) * 257), LINEAR_GREY, GREY),
        (PLAIN, SRGB, PLAIN),
        (PLAIN, LINEAR_GREY, PLAIN),
        (GREY, SRGB, GREY),
        (PLAIN, b"not a profile", PLAIN),
    ],
    ids=["rgb", "alpha", "grey", "grey16", "srgb", "grey on rgb", "rgb on grey", "damaged"],
)
@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_icc_profiles(tmp_path, stored, icc, twin, suffix):
    stored.save(tmp_path / f"a.{suffix}", icc_profile=icc)
    assert_twin(tmp_path / f"a.{suffix}", twin)


def test_cmyk_goes_through_its_profile(tmp_path):
    # A press whose black ink alone sets the lightness, so the twin is grey whatever the other inks say.
    ramp, corners = bytes(range(256)), bytes([255, 128, 128, 0, 128, 128] * 8)
    lookup = struct.pack(">4s4x4B9i", b"mft1", 4, 3, 2, 0, *np.eye(3, dtype=int).ravel() * 65536)
    icc = profile(b"CMYK", {b"A2B0": lookup + ramp * 4 + corners + ramp * 3}, b"prtr", b"Lab ")
    Image.new("CMYK", (8, 8), (200, 0, 50, 127)).save(tmp_path / "a.jpg", icc_profile=icc)
    assert_twin(tmp_path / "a.jpg", Image.new("L", (8, 8), 119))


def test_jpeg2000_profile(tmp_path):
    Image.fromarray(linear(PIXELS)[..., ::-1]).save(tmp_path / "a.jp2")
    data = (tmp_path / "a.jp2").read_bytes()
    header, colour = data.find(b"jp2h") - 4, data.find(b"colr") - 4
    box = struct.pack(">I4s3B", 11 + len(LINEAR_BGR), b"colr", 2, 0, 0) + LINEAR_BGR
    size = (int.from_bytes(data[header : header + 4]) - 15 + len(box)).to_bytes(4)
    (tmp_path / "a.jp2").write_bytes(data[:header] + size + data[header + 4 : colour] + box + data[colour + 15 :])
    assert_twin(tmp_path / "a.jp2")


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        ("jpg", {"quality": 95}),
        ("png", {}),
        ("webp", {"lossless": True}),
        ("avif", {"quality": 95}),
        ("tif", {}),
        ("tif", {"compression": "tiff_lzw"}),
    ],
)
def test_exif_rotation(tmp_path, suffix, options):
    stored = {2: PIXELS[:, ::-1], 3: PIXELS[::-1, ::-1], 4: PIXELS[::-1], 5: PIXELS.swapaxes(0, 1)}
    stored |= {6: np.rot90(PIXELS), 7: PIXELS[::-1, ::-1].swapaxes(0, 1), 8: np.rot90(PIXELS, -1)}
    for orientation, pixels in stored.items():
        exif = Image.Exif()
        exif[0x0112] = orientation
        Image.fromarray(pixels).save(file := tmp_path / f"{orientation}.{suffix}", exif=exif, **options)
        assert_twin(file)
        assert np.asarray(load_picture(Picture(file, (0, 0, 12, 12))).image).min() > 240


# Blue with a white corner, stored on its side as a phone does. Pillow cannot write this format.
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAaFtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAADRpbG9jAAAA"
    "AERAAAIAAQAAAAABxQABAAAAAAAAAKkAAgAAAAACbgABAAAAAAAAACQAAAA4aWluZgAAAAAAAgAAABVpbmZlAgAAAAABAABodmMxAAAAABVpbmZl"
    "AgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAAA4GlwcnAAAADAaXBjbwAAAHhodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH/"
    "/wNwAAADAJAAAAMAAAMAHroCQGEAAQArQgEBA3AAAAMAkAAAAwAAAwAeoCCBhZbqSSmubgIaDAgAAAMAyAAAAwAIQGIAAQAHRAHBcrAiQAAAABNj"
    "b2xybmNseAABAA0ABoAAAAAUaXNwZQAAAAAAAABAAAAAYAAAABBwaXhpAAAAAAMICAgAAAAJaXJvdAMAAAAYaXBtYQAAAAAAAAABAAEFgQIDBIUA"
    "AAAaaXJlZgAAAAAAAAAOY2RzYwACAAEAAQAAANVtZGF0AAAApSgBrwngITl1X//8aT+9/izp//0YsHQcw8Vdn07j/nykf/8Z/jf8O2LC9GMGr32l"
    "Ur6HQCjM1star1m+aqgyq13Gq90zRae0L6SfA4faaPTYEkE1vguegqcfid9iSYM6+QR+/IsicAIqVSfToIWrzeUdC2PHxk4GbPPCRpjVsPebfJVh"
    "XXUpUpuNkCIA1xhC7xnlMx5Ib/GiFlUMgEDhaWPnaH+RXAAAAAZFeGlmAABNTQAqAAAACAABARIAAwAAAAEABgAAAAAAAA=="
)


def test_a_phone_photograph(tmp_path):
    twin = Image.new("RGB", (96, 64), (40, 90, 200))
    twin.paste("white", (0, 0, 32, 32))
    (file := tmp_path / "a.HEIC").write_bytes(HEIC)
    assert list_images(tmp_path) == [file]
    assert_twin(file, twin, 4)
    file.write_bytes(HEIC[:-10])
    with pytest.raises(ImageError):
        verify(file)


@pytest.mark.parametrize("marked", [True, False])
def test_a_tiff_that_starts_with_a_thumbnail(tmp_path, marked):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "a.tif", new=True) as pages:
        GREY.resize((24, 16)).save(pages, "TIFF", tiffinfo={254: int(marked)})
        pages.newFrame()
        PLAIN.save(pages, "TIFF")
    assert_twin(tmp_path / "a.tif", tolerance=0)


def test_of_several_scans_in_a_tiff_the_first_is_read(tmp_path):
    PLAIN.save(tmp_path / "a.tif", save_all=True, append_images=[GREY.resize((200, 300))])
    assert_twin(tmp_path / "a.tif", tolerance=0)


@pytest.mark.parametrize("encoding", ["cp949", "utf-8"])
def test_an_archive_that_does_not_say_how_its_names_are_spelt(tmp_path, encoding):
    name = "호작도.png".encode(encoding)
    PLAIN.save(tmp_path / "a.png")
    with zipfile.ZipFile(file := tmp_path / "s.zip", "w") as archive:
        archive.write(tmp_path / "a.png", "x" * len(name))
    file.write_bytes(file.read_bytes().replace(b"x" * len(name), name))
    assert_twin(file / "호작도.png")
    assert len(members(file)) == 1


def test_a_200_megapixel_scan_is_reduced_while_decoding(tmp_path):
    GREY.resize((17_376, 11_584), Image.Resampling.NEAREST).save(tmp_path / "a.jpg")
    decoded = load_picture(Picture(tmp_path / "a.jpg"), 224)
    assert decoded.box == (0, 0, 17_376, 11_584)
    assert 224 <= decoded.image.height < 1000
    shrunk = decoded.image.resize(GREY.size, Image.Resampling.BOX).convert("L")
    assert np.abs(np.asarray(shrunk, int) - np.asarray(GREY)).mean() < 1


@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_a_box_at_the_far_end_of_a_scroll(tmp_path, suffix):
    scroll = Image.new("RGB", (403, 8060), "white")
    scroll.paste("black", (100, 7800, 300, 8000))
    scroll.save(tmp_path / f"a.{suffix}")
    whole, part, outside = decode(tmp_path / f"a.{suffix}", [None, (100, 7800, 200, 200), (500, 0, 9, 9)], 25)
    assert whole.image.height / whole.image.width == pytest.approx(20, rel=0.02)
    assert whole.image.width < 403
    assert min(part.image.size) >= 25
    assert np.asarray(part.image).mean() < 12
    assert outside is None


def test_too_many_pixels_are_refused_from_the_header(tmp_path):
    PLAIN.save(tmp_path / "a.png")
    data = (tmp_path / "a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", 30_000, 30_000) + data[24:29]
    (tmp_path / "a.png").write_bytes(data[:12] + header + zlib.crc32(header).to_bytes(4) + data[33:])
    start = time.monotonic()
    with pytest.raises(ImageError, match="30000 x 30000 pixels is over the limit"):
        load_picture(Picture(tmp_path / "a.png"))
    assert time.monotonic() - start < 2


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "jp2", "bmp", "gif", "avif"])
@pytest.mark.parametrize("kept", [0, 0.3, 0.9])
def test_a_truncated_file_is_never_half_read(tmp_path, suffix, kept):
    noise = np.random.default_rng(0).integers(0, 256, PIXELS.shape, np.uint8)  # so that the file is mostly pixels
    Image.fromarray(noise).save(file := tmp_path / f"a.{suffix}")
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * kept)])
    for read in (verify, lambda file: load_picture(Picture(file), 8)):
        with pytest.raises(ImageError):
            read(file)


def test_bytes_after_the_end_are_not_truncation(tmp_path):
    PLAIN.save(file := tmp_path / "a.jpg")
    file.write_bytes(file.read_bytes() + b"camera notes")
    assert_twin(file)


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(st.sampled_from(["jpg", "png", "webp"]), st.integers(0, 400), st.integers(0, 255))
def test_a_damaged_byte_gives_pixels_or_a_cause(tmp_path_factory, suffix, position, value):
    PLAIN.save(file := tmp_path_factory.getbasetemp() / f"damaged.{suffix}")
    data = bytearray(file.read_bytes())
    data[position % len(data)] = value
    file.write_bytes(data)
    with contextlib.suppress(ImageError):
        assert load_picture(Picture(file), 8).image.mode == "RGB"


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(st.tuples(*[st.floats(-20, 110)] * 2, *[st.floats(0.5, 120)] * 2), st.integers(1, 80))
def test_any_box_gives_pixels_inside_the_image_or_none(tmp_path_factory, box, short_side):
    PLAIN.save(file := tmp_path_factory.getbasetemp() / "boxed.jpg")
    if decoded := decode(file, [box], short_side)[0]:
        x, y, width, height = decoded.box
        assert x >= 0 and y >= 0 and x + width <= 96.001 and y + height <= 64.001
        assert min(decoded.image.size) >= max(min(short_side, width, height) - 2, 1)


@pytest.fixture(scope="module")
def noisy_scans(tmp_path_factory):
    folder = tmp_path_factory.mktemp("noisy")
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (403, 611, 3), np.uint8))
    exif = Image.Exif()
    exif[0x0112] = 6
    for suffix in ("jpg", "png", "webp"):
        noise.save(folder / f"a.{suffix}", exif=exif, icc_profile=LINEAR_BGR)
    return sorted(folder.iterdir())


BOXES = st.none() | st.tuples(*[st.integers(-20, 450)] * 2, *[st.floats(1, 600)] * 2)


@given(st.integers(0, 2), st.lists(BOXES, min_size=2, max_size=4), st.integers(4, 60))
def test_a_region_is_the_same_whatever_is_decoded_with_it(noisy_scans, which, boxes, short_side):
    together = decode(noisy_scans[which], boxes, short_side)
    assert together == [decode(noisy_scans[which], [box], short_side)[0] for box in boxes]


@pytest.mark.parametrize(("which", "decodings"), [(0, 2), (1, 1)], ids=["jpg", "png"])
def test_regions_share_a_decoding(noisy_scans, monkeypatch, which, decodings):
    decoded, convert = [], images.to_eight_bits
    monkeypatch.setattr(images, "to_eight_bits", lambda image: decoded.append(image.size) or convert(image))
    decode(noisy_scans[which], [None, (0, 0, 9, 9), (0, 0, 390, 390), (50, 50, 12, 12)], 10)
    assert len(decoded) == decodings


def test_marked_output_is_no_part_of_a_collection(tmp_path):
    for name in ("a.png", OUTPUT_MARKER, "out/b.png", f"out/{OUTPUT_MARKER}", "out/deep/c.png", "kept/d.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert list_files(tmp_path) == [tmp_path / "a.png", tmp_path / "kept/d.png"]


def test_files_inside_an_archive(tmp_path, monkeypatch):
    PLAIN.save(tmp_path / "a.png")
    with zipfile.ZipFile(tmp_path / "scans.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(20):
            name = unicodedata.normalize("NFD", f"/그림/{number}.png")
            archive.writestr(name, (tmp_path / "a.png").read_bytes() + bytes(number))
    files = [tmp_path / "scans.zip" / "그림" / f"{number}.png" for number in range(20)]
    assert file_stamp(files[0])[0] == (tmp_path / "scans.zip").stat().st_mtime_ns
    monkeypatch.setattr(zipfile, "ZipFile", None)  # the index is read only once
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(assert_twin, files))
    assert len(set(map(file_stamp, files))) == len(files)
    with pytest.raises(FileNotFoundError):
        open_file(tmp_path / "scans.zip" / "gone.png")


def test_a_damaged_archive(tmp_path):
    (tmp_path / "scans.zip").write_bytes(b"PK")
    with pytest.raises(OSError, match="Unreadable ZIP"):
        file_stamp(tmp_path / "scans.zip" / "a.png")
    with pytest.raises(ImageError, match="Unreadable ZIP"):
        load_picture(Picture(tmp_path / "scans.zip" / "a.png"))
