"""The motifs chapter's pictures: what was cut from the photographs, and contact sheets."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from minhwa_lib._util.files import write_csv
from minhwa_lib._util.words import counted, short
from minhwa_lib.corpus.images import Box, Picture, load_picture, read_size
from minhwa_lib.report import figures
from minhwa_lib.report.page import Page

FRAMES_SHOWN = 8
DETAILS_SHOWN = 6
DETAIL_SIDE = 240
MARGIN = 1.25  # a detail is shown with some of its surroundings


def _detail(picture: Picture, frame: Box, box: Box) -> Image.Image:
    """A square of the painting around a box, from the scan's own pixels, with the box outlined."""
    origin, size = np.array(frame[:2]), np.array(frame[2:])
    side = np.minimum(MARGIN * max(box[2:]), size)
    corner = np.clip(np.array(box[:2]) + (np.array(box[2:]) - side) / 2, origin, origin + size - side)
    image = load_picture(Picture(picture.file, (*corner, *side)), DETAIL_SIDE).image
    scale = DETAIL_SIDE / side.max()
    image = image.resize(np.ceil(side * scale).astype(int).tolist(), Image.Resampling.LANCZOS)
    start = (np.array(box[:2]) - corner) * scale
    ImageDraw.Draw(image).rectangle([*start, *(start + np.array(box[2:]) * scale)], outline=figures.SKY, width=3)
    return image


class MotifViews:
    """Ways to show frames and motifs on a page.

    Parameters
    ----------
    page
        Where to show them.

    Examples
    --------
    >>> MotifViews(page).write_frames().shape
    (90, 5)
    """

    def __init__(self, page: Page) -> None:
        self._page, self._study = page, page.study

    def write_frames(self) -> pd.DataFrame:
        """Write the part of each scan that is analysed to results/frames.csv."""
        boxes = self._study.features.of_preview("box")[:].round().astype(int)
        table = pd.DataFrame(boxes, columns=["x", "y", "width", "height"])
        table.insert(0, "id", self._study.design.ids)
        write_csv(table, self._page.run / "results" / "frames.csv", excel=False)
        return table

    def frames(self) -> None:
        """Say how many photographs were cut, and show cuts from the deepest to the slightest."""
        pictures, design = self._study.corpus.pictures, self._study.design
        cut = [row for row, picture in enumerate(pictures) if picture.box]
        self._page.say(f"Of {counted(len(pictures), 'picture')}, {len(cut):,} had something cut away.")
        fractions = {
            row: np.divide(pictures[row].box or (), np.tile(read_size(pictures[row].file), 2))
            for row in cut
            if design.disclosure.showable[row]
        }
        by_depth = sorted(fractions, key=lambda row: fractions[row][2:].prod())
        places = np.linspace(0, len(by_depth) - 1, min(FRAMES_SHOWN, len(by_depth))).astype(int)
        rows = [by_depth[place] for place in places]
        titles = [f"{design.ids[row]}\n{fractions[row][2:].prod():.0%} kept" for row in rows]
        caption = "Whole photographs, from the deepest cut to the slightest. The book reads what is inside the outline."
        images = [load_picture(Picture(pictures[row].file)).image for row in rows]
        self._page.gallery(rows, titles, caption, images=images, boxes=[fractions[row][None] for row in rows])

    def contact_sheets(self, names: Iterable[str]) -> None:
        """For each motif, its best place in the works where it is likeliest."""
        study = self._study
        for name in names:
            hits = study.motifs.hits(name)
            rows = np.flatnonzero(hits.likely & study.design.disclosure.showable)
            rows = rows[np.argsort(-hits.scores[rows], kind="stable")][:DETAILS_SHOWN].tolist()
            works = study.corpus.paintings.loc[rows]
            images = [_detail(works["picture"][row], tuple(hits.index.frames[row]), hits.box(row)) for row in rows]
            titles = [f"{short(works['name'][row] or works['id'][row], 12)}\n{hits.scores[row]:.2f}" for row in rows]
            caption = f"{name[:1].upper()}{name[1:]}: likely in {counted(hits.likely.sum(), 'work')}."
            self._page.gallery(rows, titles, caption, images=images, columns=DETAILS_SHOWN)
