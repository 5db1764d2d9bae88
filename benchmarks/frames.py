"""How much of each picture `find_frame` keeps, and how well it agrees with known frames."""

import argparse
import io
import time

import cv2
import numpy as np
import pandas as pd
from PIL import Image

from benchmarks.crop_search import iou
from minhwa_lib.corpus.images import Picture, load_picture
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.features.frames import find_frame
from minhwa_lib.features.views import Preview

BOX = ["x", "y", "width", "height"]


def measure(picture):
    """The frame found on the preview of a whole scan, in the scan's pixels, the share kept, and the time taken."""
    decoded = load_picture(Picture(picture.file))
    pixels = np.asarray(Image.open(io.BytesIO(Preview().prepare(decoded)["jpeg"].tobytes())).convert("RGB"))
    start = time.process_time()
    frame = np.array(find_frame(pixels) or (0, 0, 1, 1))
    seconds = time.process_time() - start
    return *(frame * np.tile(decoded.box[2:], 2)), frame[2:].prod(), seconds


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.frames", description=__doc__)
    parser.add_argument("manifest", nargs="?", help="the demo, if left out")
    parser.add_argument("frames", nargs="?", help="a CSV of true frames: id, x, y, width, height, in pixels")
    parser.add_argument("--out", help="write the frames found to this CSV")
    arguments = parser.parse_args()

    cv2.setNumThreads(1)
    corpus = load_corpus(arguments.manifest)
    rows = [measure(picture) for picture in corpus.pictures]
    found = pd.DataFrame(rows, corpus.paintings["id"], [*BOX, "kept", "seconds"])
    milliseconds = 1000 * found["seconds"]
    print(f"{corpus.manifest.title}: {len(found)} pictures")
    print(f"left whole: {(found['kept'] == 1).sum()}")
    print(f"keep 90% of their area: {(found['kept'] >= 0.9).sum()} ({(found['kept'] >= 0.9).mean():.1%})")
    print(f"a picture, on one core: {milliseconds.mean():.0f} ms on average, {milliseconds.max():.0f} ms at most")

    if arguments.frames:
        true = pd.read_csv(arguments.frames, dtype={"id": str}, index_col="id")[BOX]
        pairs = zip(found.loc[true.index, BOX].to_numpy(), true.to_numpy(), strict=True)
        overlaps = np.array([iou(*pair) for pair in pairs])
        for name, part in [("all", overlaps), ("even rows", overlaps[::2]), ("odd rows", overlaps[1::2])]:
            print(f"{name}, at IoU 0.75: {(part >= 0.75).sum()} of {len(part)}; median IoU {np.median(part):.2f}")
    if arguments.out:
        found.to_csv(arguments.out)


if __name__ == "__main__":
    main()
