"""Finding where a crop was cut from its painting, at an unknown scale: ORB and RANSAC, then template matching."""

from collections.abc import Iterator
from functools import cached_property

import cv2
import numpy as np

from minhwa_lib.protocols.matching import Keypoints, align, find_keypoints

SEARCHED_PIXELS = 900 * 900
ORB_PATCH = 15
MIN_INLIERS = 6
SMALLEST_SIDE = 12
COARSE_STEP, COARSE_PIXELS, FINE_PIXELS = 1.07, 24 * 24, 96 * 96
CANDIDATES = 6
MIN_CORRELATION = 0.8
MAX_MISFIT = 0.5  # of the crop's own contrast

Box = tuple[float, float, float, float]


def _resized(image: np.ndarray, width: float, height: float) -> np.ndarray:
    size = max(1, round(width)), max(1, round(height))
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_CUBIC)


def _within(image: np.ndarray, pixels: int) -> np.ndarray:
    height, width = image.shape[:2]
    scale = (pixels / (height * width)) ** 0.5
    return image if scale >= 1 else _resized(image, width * scale, height * scale)


def _grey(image: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


class CropFinder:
    """Searches one RGB painting."""

    def __init__(self, painting: np.ndarray) -> None:
        self.painting = _within(painting, SEARCHED_PIXELS)
        self.height, self.width = self.painting.shape[:2]
        self._levels: dict[int, np.ndarray] = {}

    @cached_property
    def _keypoints(self) -> Keypoints:
        return find_keypoints(_grey(self.painting), 10_000, ORB_PATCH)

    def _by_keypoints(self, crop: np.ndarray) -> Iterator[Box]:
        # ORB copes with a change of scale of about three, so a crop far sharper than the painting is tried smaller too.
        for tried in (crop, _within(crop, crop.shape[0] * crop.shape[1] // 6)):
            found = align(find_keypoints(_grey(tried), 500, ORB_PATCH), self._keypoints)
            if found and len(found.inliers) >= MIN_INLIERS:
                size = np.array(tried.shape[1::-1])
                middle, (width, height) = found.transform @ [*size / 2, 1], size * np.hypot(*found.transform[0, :2])
                yield middle[0] - width / 2, middle[1] - height / 2, width, height

    def _by_template(self, crop: np.ndarray) -> list[Box]:
        grey, aspect = _grey(_within(crop, 4 * FINE_PIXELS)), crop.shape[0] / crop.shape[1]
        width, scored = min(self.width, self.height / aspect), []
        while min(width, width * aspect) >= SMALLEST_SIDE:
            level = max(0, int(np.log2(width * width * aspect / COARSE_PIXELS)))
            scale = 2 ** (-level / 2)
            if level not in self._levels:
                self._levels[level] = _resized(_grey(self.painting), self.width * scale, self.height * scale)
            searched = self._levels[level]
            template = _resized(
                grey, min(width * scale, searched.shape[1]), min(width * aspect * scale, searched.shape[0])
            )
            _, score, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(searched, template, cv2.TM_CCOEFF_NORMED))
            scored.append((score, (x / scale, y / scale, width, width * aspect)))
            width /= COARSE_STEP
        return [box for _, box in sorted(scored, reverse=True)[:CANDIDATES]]

    def _refine(self, crop: np.ndarray, box: Box) -> tuple[float, Box]:
        """The best fit near a box, in colour, and its misfit: infinite unless the two also correlate."""
        x, y, width, height = box
        margin, scale = 3 + 0.07 * max(width, height), min(1, (FINE_PIXELS / max(width * height, 1)) ** 0.5)
        left, top = max(0, int(x - margin)), max(0, int(y - margin))
        window = self.painting[top : max(0, int(y + height + margin) + 1), left : max(0, int(x + width + margin) + 1)]
        best = np.inf, box
        if min(window.shape[:2]) < SMALLEST_SIDE or min(width, height) < SMALLEST_SIDE:
            return best
        small = _resized(window, window.shape[1] * scale, window.shape[0] * scale)
        across, down = small.shape[1] / window.shape[1], small.shape[0] / window.shape[0]
        sizes = {(round(width * across * f), round(height * down * f)) for f in np.linspace(0.94, 1.06, 13)}
        for columns, rows in sorted(size for size in sizes if size[0] <= small.shape[1] and size[1] <= small.shape[0]):
            template = _resized(crop, columns, rows)
            _, _, _, (dx, dy) = cv2.minMaxLoc(cv2.matchTemplate(small, template, cv2.TM_CCOEFF_NORMED))
            under = small[dy : dy + rows, dx : dx + columns]
            contrast = float(np.sqrt(np.mean(cv2.meanStdDev(template)[1] ** 2)))
            misfit = cv2.norm(under, template) / template.size**0.5 / max(contrast, 1e-6)
            if misfit < best[0] and cv2.matchTemplate(under, template, cv2.TM_CCOEFF_NORMED)[0, 0] >= MIN_CORRELATION:
                best = misfit, (left + dx / across, top + dy / down, columns / across, rows / down)
        return best

    def locate(self, crop: np.ndarray) -> np.ndarray:
        """The crop's x, y, width and height as fractions of the painting; all NaN if it is not there."""
        crop = _within(crop, SEARCHED_PIXELS // 2)
        detail = _within(crop, 4 * FINE_PIXELS)
        fits = (self._refine(detail, box) for box in self._by_keypoints(crop))
        found = next((box for misfit, box in fits if misfit <= MAX_MISFIT), None)
        if found is None:
            misfit, box = min((self._refine(detail, box) for box in self._by_template(crop)), default=(np.inf, None))
            found = box if misfit <= MAX_MISFIT else None
        return np.array(found or [np.nan] * 4) / np.tile([self.width, self.height], 2)
