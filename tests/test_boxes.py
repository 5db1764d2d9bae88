import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from minhwa_lib.analysis.box_agreement import agreement, coverage, layout
from minhwa_lib.analysis.crop_search import CropFinder
from minhwa_lib.analysis.overlay import overlay


def test_iou_and_pointing_on_a_worked_example():
    heat = np.zeros((14, 14))
    heat[:4, 2:7], heat[0, 6] = 1, 2
    boxes = np.array([[2, 0, 5, 4], [2, 0, 2.5, 4], [2, 0, 2.5, 4], [6.8, 0, 3, 1]]) / 14
    found = agreement(np.stack([heat] * 4), boxes, kinds=np.array([0, 0, 1, 2]))
    assert found["iou"] == pytest.approx([1, 0.5, 0.5, 0.2 / 22.8])
    assert found["pointing"].tolist() == [True, True, False, True]
    assert found["strict_pointing"].tolist() == [True, True, False, False]


def test_a_map_of_any_grid_is_judged_on_that_grid():
    box = np.array([[0.8, 0, 0.2, 0.5]])
    heat = coverage(box, (4, 25))
    assert heat.shape == (1, 4, 25)
    assert {name: value[0] for name, value in agreement(heat, box, np.zeros(1)).items()} == pytest.approx(
        {"iou": 1, "iou_above_0.1": True, "pointing": True, "strict_pointing": True}
    )
    assert layout(50 * heat[..., None])[0, 0, :2] == pytest.approx([0.9, 0.25], abs=1e-3)


@pytest.mark.parametrize("grid", [(14, 14), (28, 6)])
def test_a_map_lands_on_the_right_pixels_of_a_scroll(grid):
    heat = coverage(np.array([[0.5, 12 / 14, 0.5, 2 / 14]]), grid)[0]
    red, _, blue = np.asarray(overlay(Image.new("RGB", (100, 700), "grey"), heat), int).transpose(2, 0, 1)
    assert (red - blue)[630:, 60:].min() > 100
    assert (red - blue)[:540].max() <= 0
    assert (red - blue)[:, :30].max() <= 0


def test_crops_are_found_in_their_own_painting_and_in_no_other(make_collection):
    folder = make_collection({"paintings": 20, "genres": 2}).parent
    crops, random, errors = (
        pd.read_csv(folder / "crops.csv").drop_duplicates("painting").head(8),
        np.random.default_rng(0),
        [],
    )
    paintings = [Image.open(io.BytesIO((folder / "images" / f"{name}.jpg").read_bytes())) for name in crops["painting"]]
    for painting, other, box in zip(
        paintings, paintings[1:], crops[["x", "y", "width", "height"]].to_numpy(), strict=False
    ):
        jpeg, size = io.BytesIO(), (box[2:] * random.uniform(0.7, 2)).round().astype(int)
        painting.crop(np.r_[box[:2], box[:2] + box[2:]].tolist()).resize(size.tolist()).save(jpeg, "JPEG", quality=75)
        crop = np.asarray(Image.open(jpeg))
        errors.append(
            np.abs(CropFinder(np.asarray(painting)).locate(crop) * np.tile(painting.size, 2) - box).max()
            / box[2:].min()
        )
        assert np.isnan(CropFinder(np.asarray(other)).locate(crop)).all()
    assert max(errors) < 0.04
