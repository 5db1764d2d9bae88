"""Tinting a painting by its evidence map."""

import numpy as np
from PIL import Image

LEVELS = (0.0, 0.5, 1.0)
TINTS = ((225, 232, 240), (255, 200, 40), (220, 40, 20))
OPACITIES = (0.38, 0.42, 0.62)


def overlay(image: Image.Image, heat: np.ndarray) -> Image.Image:
    """Veil the painting where the map is low, and tint it from gold to red where it is high.

    The grid is stretched over the whole canvas, as the encoder squashed it.
    """
    heat = heat.astype(np.float32)
    relative = (heat - heat.min()) / max(float(np.ptp(heat)), 1e-9)
    smooth = Image.fromarray((255 * relative**2).astype(np.uint8)).resize(image.size, Image.Resampling.BICUBIC)
    channels = [*np.transpose(TINTS), 255 * np.array(OPACITIES)]
    tint = [
        smooth.point(np.interp(np.linspace(0, 1, 256), LEVELS, each).round().astype(int).tolist()) for each in channels
    ]
    return Image.alpha_composite(image.convert("RGBA"), Image.merge("RGBA", tint)).convert("RGB")
