"""Finding the painting in synthetic photographs."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minhwa_lib.features.frames import find_frame

PAPER = (222, 204, 168)
SILKS = [(70, 90, 120), (110, 70, 50), (120, 150, 130), (250, 248, 245)]
BACKDROPS = [(15, 15, 15), (150, 150, 155)]
COLOUR_BAR = [(40, 40, 150), (0, 170, 230), (0, 160, 70), (250, 235, 0), (230, 30, 40), (230, 0, 140), (255, 255, 255)]
GREY_SCALE = [(level,) * 3 for level in range(245, 10, -25)]
SEEDS = range(6)


def sheet(rng, height, width, colour):
    return rng.normal(colour, 2, (height, width, 3)).clip(0, 255).astype(np.uint8)


def painting(rng, height=320, width=260, strokes=40):
    pixels = sheet(rng, height, width, PAPER)
    for _ in range(strokes):
        centre, radii = rng.integers(0, (width, height)).tolist(), rng.integers(4, 35, 2).tolist()
        colour, thickness = rng.integers(0, 200, 3).tolist(), int(rng.choice([cv2.FILLED, 2]))
        cv2.ellipse(pixels, centre, radii, rng.uniform(0, 180), 0, 360, colour, thickness, cv2.LINE_AA)
    return pixels


def seascape(rng):
    """A blank sky over a dead straight horizon."""
    pixels = painting(rng) // 2
    horizon = rng.integers(50, 150)
    pixels[:horizon] = sheet(rng, horizon, pixels.shape[1], (175, 205, 235))
    return pixels


class Photograph:
    """A painting, what has been put around it, and where it now lies."""

    def __init__(self, rng, pixels):
        self.rng, self.pixels = rng, pixels
        self.box = np.array([0, 0, pixels.shape[1], pixels.shape[0]])

    def surround(self, colour, top, bottom, left, right):
        height, width = self.pixels.shape[:2]
        larger = sheet(self.rng, top + height + bottom, left + width + right, colour)
        larger[top : top + height, left : left + width] = self.pixels
        self.pixels = larger
        self.box[:2] += left, top
        return self

    def mount(self):
        side, heaven = self.rng.integers(15, 40), self.rng.integers(30, 110)
        return self.surround(self.rng.choice(SILKS), heaven, 2 * heaven // 3, side, side)

    def backdrop(self):
        return self.surround(self.rng.choice(BACKDROPS), *self.rng.integers(35, 120, 4))

    def bar(self, colours):
        """Lay a bar along the left border."""
        patches = np.array(colours, np.uint8)[:, None].repeat(24, axis=0).repeat(24, axis=1)
        top = self.rng.integers(0, len(self.pixels) - len(patches))
        self.pixels[top : top + len(patches), 3:27] = patches
        return self

    def tilt(self, degrees):
        height, width = self.pixels.shape[:2]
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
        self.pixels = cv2.warpAffine(self.pixels, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)
        return self

    def assert_found(self, quarter_turns=0):
        mask = np.zeros(self.pixels.shape[:2], np.uint8)
        x, y, width, height = self.box
        mask[y : y + height, x : x + width] = 1
        true = cv2.boundingRect(np.rot90(mask, quarter_turns).copy())
        pixels = as_jpeg(np.rot90(self.pixels, quarter_turns))
        frame = find_frame(pixels)
        assert frame is not None
        error = np.multiply(frame, np.tile(pixels.shape[1::-1], 2)) - true
        spare = np.r_[-error[:2], error[:2] + error[2:]]  # pixels of surround left on each side
        assert spare.min() > -3
        assert spare.max() < 6


def as_jpeg(pixels):
    return cv2.imdecode(cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 88])[1], cv2.IMREAD_COLOR)


@pytest.fixture(params=SEEDS)
def seed(request):
    return request.param


@pytest.fixture
def rng(seed):
    return np.random.default_rng(seed)


def test_a_mount_is_cut(rng, seed):
    Photograph(rng, painting(rng)).mount().assert_found(seed)


def test_a_backdrop_is_cut(rng, seed):
    Photograph(rng, painting(rng)).backdrop().assert_found(seed)


def test_mount_backdrop_and_colour_bar_are_cut_together(rng, seed):
    Photograph(rng, painting(rng)).mount().backdrop().bar(COLOUR_BAR).assert_found(seed)


@pytest.mark.parametrize("colours", [COLOUR_BAR, GREY_SCALE], ids=["colour", "grey"])
def test_a_bar_beside_a_bare_painting_is_cut(rng, seed, colours):
    Photograph(rng, painting(rng)).surround(BACKDROPS[0], 0, 0, 28, 0).bar(colours).assert_found(seed)


def test_a_tilted_photograph_is_cut(rng):
    Photograph(rng, painting(rng)).mount().backdrop().tilt(rng.uniform(-2, 2)).assert_found()


def test_a_handscroll_loses_the_borders_above_and_below(rng, seed):
    scroll = painting(rng, 160, 1000, strokes=80)
    Photograph(rng, scroll).surround(SILKS[0], 25, 25, 0, 0).assert_found(seed)


def test_a_mounted_painting_keeps_its_sky(rng, seed):
    Photograph(rng, seascape(rng)).mount().assert_found(seed)


def test_a_screen_keeps_every_panel_even_a_blank_one(rng):
    screen = painting(rng, 240, 480)
    screen[:, :120] = PAPER
    for fold in (120, 240, 360):
        screen[:, fold - 2 : fold + 2] = (60, 40, 30)
    Photograph(rng, screen).backdrop().assert_found()


def test_a_ruled_border_that_a_seal_crosses_is_kept(rng):
    leaf = Photograph(rng, painting(rng)).surround(PAPER, 18, 18, 18, 18).pixels
    cv2.rectangle(leaf, (18, 18), (leaf.shape[1] - 18, leaf.shape[0] - 18), (30, 30, 30), 2)
    leaf[50:74, 5:29] = (190, 40, 30)
    assert find_frame(as_jpeg(leaf)) is None


def test_a_bare_painting_is_left_whole(rng):
    assert find_frame(as_jpeg(painting(rng))) is None
    assert find_frame(as_jpeg(painting(rng, strokes=3))) is None


def test_horizons_and_table_edges_are_not_cut(rng, seed):
    pixels = seascape(rng)
    assert find_frame(as_jpeg(np.rot90(pixels, seed))) is None
    pixels[-70:] = (120, 80, 40)
    assert find_frame(as_jpeg(np.rot90(pixels, seed))) is None


def test_a_window_within_a_painting_is_not_taken_for_it(rng):
    room = painting(rng, 400, 400, strokes=120)
    room[110:290, 120:280] = painting(rng, 180, 160, strokes=5) // 2
    assert find_frame(as_jpeg(room)) is None


def test_a_box_drawn_on_blank_paper_is_not_taken_for_the_painting(rng):
    pixels = sheet(rng, 400, 320, PAPER)
    cv2.rectangle(pixels, (80, 100), (240, 300), (30, 30, 30), 1)
    cv2.circle(pixels, (160, 200), 40, (160, 40, 40), cv2.FILLED)
    assert find_frame(as_jpeg(pixels)) is None


def test_creases_across_blank_paper_are_not_cut(rng):
    pixels = sheet(rng, 400, 260, PAPER)
    cv2.circle(pixels, (130, 200), 80, (160, 40, 40), cv2.FILLED)
    pixels[[25, -25]] = (170, 150, 120)
    assert find_frame(as_jpeg(pixels)) is None


@pytest.mark.parametrize("shape", [(0, 0), (1, 1), (8, 8), (31, 400), (1, 4096), (4096, 35), (156, 4096), (800, 800)])
def test_blank_tiny_and_extreme_pictures_are_left_whole(shape):
    for level in (0, 128, 255):
        assert find_frame(np.full((*shape, 3), level, np.uint8)) is None
    assert find_frame(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)) is None


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(1, 300), st.integers(1, 300), st.integers(0, 2**32 - 1))
def test_any_blocks_give_the_same_box_inside_the_picture_or_none(height, width, entropy):
    rng = np.random.default_rng(entropy)
    pixels = sheet(rng, height, width, rng.integers(0, 256, 3))
    for _ in range(rng.integers(1, 8)):
        top, bottom = np.sort(rng.integers(0, height + 1, 2))
        left, right = np.sort(rng.integers(0, width + 1, 2))
        pixels[top:bottom, left:right] = rng.integers(0, 256, 3)
    pixels.flags.writeable = False
    frame = find_frame(pixels)
    assert frame == find_frame(pixels)
    if frame is not None:
        corner, size = np.reshape(frame, (2, 2))
        assert (corner >= 0).all()
        assert (size > 0).all()
        assert (corner + size <= 1 + 1e-9).all()
