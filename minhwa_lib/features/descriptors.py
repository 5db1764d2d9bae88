"""Colour and texture measured directly on the pixels, after Baek and others (2026)."""

import cv2
import numpy as np
from PIL import Image
from skimage.feature import graycomatrix, local_binary_pattern

from minhwa_lib.corpus.images import Decoded
from minhwa_lib.features.store import Arrays
from minhwa_lib.features.views import Measurement

BLOCKS = ("rgb", "hsv", "histogram", "lbp", "glcm")
SIDE = 256
GREY_LEVELS = 23
LBP_GRID = 23
DARK_BELOW = 64
CANNY_THRESHOLDS = (100, 200)


def channel_statistics(pixels: np.ndarray) -> np.ndarray:
    """The three means, then the three standard deviations."""
    return np.concatenate(cv2.meanStdDev(pixels)).ravel()


def tone_statistics(grey: np.ndarray) -> np.ndarray:
    """The share of edge pixels, the share of dark pixels, and left-right symmetry from 0 to 1."""
    edges = cv2.Canny(grey, *CANNY_THRESHOLDS) > 0
    return np.array([edges.mean(), (grey < DARK_BELOW).mean(), 1 - cv2.absdiff(grey, grey[:, ::-1]).mean() / 255])


def colour_histogram(pixels: np.ndarray) -> np.ndarray:
    """For red, green and blue in turn, the share of pixels at each of 256 levels."""
    channels = pixels.reshape(-1, 3).T
    return np.concatenate([np.bincount(channel, minlength=256) for channel in channels]) / channels.shape[1]


def binary_pattern_grid(grey: np.ndarray) -> np.ndarray:
    """The map of local binary patterns (8 neighbours, radius 1), resampled to a coarse grid."""
    patterns = Image.fromarray(local_binary_pattern(grey, 8, 1).astype(np.float32))
    return np.asarray(patterns.resize((LBP_GRID, LBP_GRID), Image.Resampling.BILINEAR)).ravel()


def grey_level_steps(grey: np.ndarray) -> np.ndarray:
    """The co-occurrence matrix summed along its diagonals: how often neighbours differ by 0, 1, 2... levels."""
    levels = (grey.astype(int) * GREY_LEVELS // 256).astype(np.uint8)
    matrix = graycomatrix(levels, [1], [0, np.pi / 2], GREY_LEVELS, normed=True).mean((2, 3))
    first, second = np.indices(matrix.shape)
    return np.bincount(abs(first - second).ravel(), matrix.ravel())


def describe(pixels: np.ndarray) -> Arrays:
    """Every block of an RGB picture."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    blocks = {
        "rgb": channel_statistics(pixels),
        "hsv": np.r_[channel_statistics(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV)), tone_statistics(grey)],
        "histogram": colour_histogram(pixels),
        "lbp": binary_pattern_grid(grey),
        "glcm": grey_level_steps(grey),
    }
    return {name: block.astype(np.float32) for name, block in blocks.items()}


class Descriptors(Measurement):
    """The colour and texture of a picture squashed to a square."""

    def prepare(self, decoded: Decoded) -> Arrays:
        return describe(np.asarray(decoded.image.resize((SIDE, SIDE), Image.Resampling.BICUBIC)))
