"""The part of a collection that can be analysed."""

from collections.abc import Iterable, Mapping

from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.images import Picture

MIN_CROP_SIDE = 16


def without_tiny_crops(corpus: Corpus) -> Corpus:
    tiny = [row for row, crop in enumerate(corpus.crops["picture"]) if crop.box and min(crop.box[2:]) < MIN_CROP_SIDE]
    return corpus.without({}, dict.fromkeys(tiny, f"under {MIN_CROP_SIDE} pixels"))


def without_unreadable(corpus: Corpus, causes: Mapping[Picture, str], name_files: bool = True) -> Corpus:
    def reasons(pictures: Iterable[Picture]) -> dict[int, str]:
        failed = ((row, picture) for row, picture in enumerate(pictures) if picture in causes)
        return {row: f"{picture.file.name}: " * name_files + causes[picture] for row, picture in failed}

    return corpus.without(reasons(corpus.pictures), reasons(corpus.crops["picture"]))
