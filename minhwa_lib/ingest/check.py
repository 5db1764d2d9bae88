"""What is wrong with a collection and what the book can do with it, found without loading a model."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.progress import run_all
from minhwa_lib.analysis.claims import declarations
from minhwa_lib.corpus.cells import sample
from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.images import ImageError, Picture, clip_box, verify
from minhwa_lib.corpus.loading import read_corpus
from minhwa_lib.corpus.usable import without_tiny_crops, without_unreadable
from minhwa_lib.ingest.doubts import doubts
from minhwa_lib.motifs.glossary import glossary_of
from minhwa_lib.protocols.design import Design
from minhwa_lib.protocols.needs import lacks
from minhwa_lib.protocols.splits import MIN_WORKS

# Measured on two CPU cores.
ENCODINGS_PER_SECOND = 20
ENCODINGS_PER_PAINTING = 8
FIXED_MINUTES = 2


def _size_or_cause(file: Path) -> tuple[int, int] | str:
    try:
        return verify(file)
    except ImageError as error:
        return str(error)


def _unreadable(corpus: Corpus) -> dict[Picture, str]:
    """The cause for each painting and crop that a build would skip."""
    pictures = [*corpus.pictures, *corpus.crops["picture"]]
    files = list(dict.fromkeys(picture.file for picture in pictures))
    sizes = dict(zip(files, run_all(_size_or_cause, files), strict=True))
    causes = {}
    for picture in pictures:
        size = sizes[picture.file]
        if isinstance(size, str):
            causes[picture] = size
        elif clip_box(picture.box, *size) is None:
            causes[picture] = f"the box lies outside the image, which is {size[0]} x {size[1]}"
    return causes


def _describe_chapters(corpus: Corpus) -> Iterator[str]:
    """By the rule that the chapters use. Only a build finds duplicates, so here each row counts as a work."""
    design = Design(corpus, duplicates=np.empty((0, 2), int))
    for chapter, declared in declarations().items():
        reason = lacks(design, declared.needs)
        yield f"  {chapter:<14} {f'no. {reason}' if reason else 'yes'}"


def _describe_labels(corpus: Corpus) -> Iterator[str]:
    for name, label in corpus.manifest.labels.items():
        values = corpus.labels[name]
        counts = values[values != ""].value_counts()
        yield f"  {name} ({label.kind}): {len(counts)} classes; {len(values) - counts.sum():,} paintings have none"
        if small := list(counts.index[counts < MIN_WORKS]):
            yield f"    too small to split, with under {MIN_WORKS} works: {sample(small, 12)}"
        if label.order and (unplaced := [value for value in counts.index if value not in label.order]):
            yield f"    missing from `order`: {sample(unplaced, 12)}"


def build_minutes(corpus: Corpus) -> int:
    """A first build on two CPU cores: the chapters take about as long again as the encoding."""
    encodings = ENCODINGS_PER_PAINTING * len(corpus) + len(corpus.crops)
    return round(2 * encodings / ENCODINGS_PER_SECOND / 60 + FIXED_MINUTES)


def check_manifest(path: Path) -> list[str]:
    """The lines of a report. Raises `InputError`, with every problem, if a build could not start."""
    corpus, problems = read_corpus(path.absolute())
    if corpus is None:
        raise InputError("\n".join(problems))
    try:
        glossary_of(corpus)
    except InputError as error:
        problems.append(str(error))
    causes = _unreadable(corpus)
    unreadable = [
        f"{name}: {picture.file}: {causes[picture]}"
        for table in (corpus.paintings, corpus.crops)
        for name, picture in zip(table["id"], table["picture"], strict=True)
        if picture in causes
    ]
    usable = without_unreadable(without_tiny_crops(corpus), causes)
    if len(corpus) and not len(usable):
        problems.append(f"{path}: no image can be read; paths are relative to the manifest, or set `image_folder`")
    if problems:
        raise InputError("\n".join(problems + unreadable))
    sources = corpus.paintings["source"]
    lines = [
        f"{corpus.manifest.title}: {len(corpus):,} paintings, {len(corpus.crops):,} crops, "
        f"{sources[sources != ''].nunique()} sources, {len(corpus.captions.columns)} caption columns",
        *_describe_labels(corpus),
    ]
    skipped = [*(f"{name}: {reason}" for name, reason in corpus.skipped.items()), *unreadable]
    if doubtful := doubts(corpus):
        lines += ["", "Please check:", *(f"  {line}" for line in doubtful)]
    if skipped or not doubtful:
        lines += ["", f"A build will skip {len(skipped):,}:" if skipped else "No problems found."]
    lines += [*(f"  {line}" for line in skipped), "", "Chapters:", *_describe_chapters(usable)]
    estimate = f"A first build takes roughly {build_minutes(corpus)} minutes on 2 CPU cores; a GPU is much faster."
    return [*lines, "", estimate]
