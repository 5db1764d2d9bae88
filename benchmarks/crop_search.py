"""How many boxes are found again once they are cut out, rescaled and recompressed, and how many strangers match."""

import io

import numpy as np
from PIL import Image

from minhwa_lib._util.progress import run_all
from minhwa_lib.analysis.crop_search import CropFinder
from minhwa_lib.corpus.images import Picture, load_picture


def degraded(picture, random):
    crop, jpeg = load_picture(picture, 10_000).image, io.BytesIO()
    scale = random.uniform(0.75, 2)
    crop.resize((round(crop.width * scale), round(crop.height * scale))).save(
        jpeg, "JPEG", quality=int(random.integers(75, 91))
    )
    return np.asarray(Image.open(jpeg))


def iou(first, second):
    overlap = (np.minimum(first[:2] + first[2:], second[:2] + second[2:]) - np.maximum(first[:2], second[:2])).clip(0)
    return np.nan_to_num(overlap.prod() / (first[2:].prod() + second[2:].prod() - overlap.prod()))


def main(study):
    crops = study.corpus.crops.assign(row=study.corpus.crop_rows).dropna(subset="box")
    pictures = study.corpus.pictures
    works = [[Picture(pictures[row].file, box) for box in group["box"]] for row, group in crops.groupby("row")]

    def trial(number):
        random, painting = np.random.default_rng(number), load_picture(Picture(works[number][0].file), 900)
        locator, size = CropFinder(np.asarray(painting.image)), np.tile(painting.box[2:], 2)
        found = [
            iou(locator.locate(degraded(crop, random)) * size, np.array(load_picture(crop).box))
            for crop in works[number]
        ]
        strangers = [works[(number + step) % len(works)][-1] for step in (7, 19, 31)]
        return found, [not np.isnan(locator.locate(degraded(crop, random))[0]) for crop in strangers]

    found, false = (np.concatenate(part) for part in zip(*run_all(trial, range(len(works))), strict=True))
    print(
        f"recovered at IoU 0.9: {(found >= 0.9).mean():.1%} of {len(found)}; "
        f"false matches: {false.sum()} of {len(false)}"
    )
