"""What is wrong with a collection and what the book can do with it, found without loading a model."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.images import ImageError, clip_box, verify
from minhwa_lib.corpus.loading import read_corpus
from minhwa_lib.ingest.doubts import doubts
from minhwa_lib.protocols.needs import CHAPTER_NEEDS, MIN_WORKS_PER_CLASS, unmet

# Measured on two CPU cores.
ENCODINGS_PER_SECOND = 20
ENCODINGS_PER_PAINTING = 3
FIXED_MINUTES = 2


def _size_or_cause(file: Path) -> tuple[int, int] | str:
    try:
        return verify(file)
    except ImageError as error:
        return str(error)


def _unreadable(corpus: Corpus) -> tuple[list[str], list[str]]:
    """One line for each painting, and for each crop, that a build would skip."""
    files = list(dict.fromkeys(picture.file for picture in (*corpus.pictures, *corpus.crops["picture"])))
    with ThreadPoolExecutor(4) as pool:
        sizes = dict(zip(files, pool.map(_size_or_cause, files), strict=True))
    found: tuple[list[str], list[str]] = [], []
    for lines, table in zip(found, (corpus.paintings, corpus.crops), strict=True):
        for name, picture in zip(table["id"], table["picture"], strict=True):
            size = sizes[picture.file]
            if isinstance(size, str):
                lines.append(f"{name}: {picture.file}: {size}")
            elif clip_box(picture.box, *size) is None:
                lines.append(f"{name}: {picture.file}: the box lies outside the image, which is {size[0]} x {size[1]}")
    return found


def _describe_labels(corpus: Corpus) -> Iterator[str]:
    for name, label in corpus.manifest.labels.items():
        values = corpus.labels[name]
        counts = values[values != ""].value_counts()
        yield f"  {name} ({label.kind}): {len(counts)} classes; {len(values) - counts.sum():,} paintings have none"
        if small := list(counts.index[counts < MIN_WORKS_PER_CLASS]):
            yield f"    too small to split, with under {MIN_WORKS_PER_CLASS} works: {sample(small)}"
        if label.order and (unplaced := [value for value in counts.index if value not in label.order]):
            yield f"    missing from `order`: {sample(unplaced)}"


def sample(names: list[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def build_minutes(corpus: Corpus) -> int:
    """A first build on two CPU cores: the chapters take about as long again as the encoding."""
    encodings = ENCODINGS_PER_PAINTING * len(corpus) + len(corpus.crops)
    return round(2 * encodings / ENCODINGS_PER_SECOND / 60 + FIXED_MINUTES)


def check_manifest(path: Path) -> list[str]:
    """The lines of a report. Raises `InputError`, with every problem, if a build could not start."""
    corpus, problems = read_corpus(path.absolute())
    if corpus is None:
        raise InputError("\n".join(problems))
    paintings, crops = _unreadable(corpus)
    if len(paintings) == len(corpus) > 0:
        problems.append(f"{path}: no image can be read; paths are relative to the manifest, or set `image_folder`")
    if problems:
        raise InputError("\n".join(problems + paintings + crops))
    sources = corpus.paintings["source"]
    lines = [
        f"{corpus.manifest.title}: {len(corpus):,} paintings, {len(corpus.crops):,} crops, "
        f"{sources[sources != ''].nunique()} sources, {len(corpus.captions.columns)} caption columns",
        *_describe_labels(corpus),
    ]
    skipped = [*(f"{name}: {reason}" for name, reason in corpus.skipped.items()), *paintings, *crops]
    if doubtful := doubts(corpus):
        lines += ["", "Please check:", *(f"  {line}" for line in doubtful)]
    if skipped or not doubtful:
        lines += ["", f"A build will skip {len(skipped):,}:" if skipped else "No problems found."]
    lines += [*(f"  {line}" for line in skipped), "", "Chapters:"]
    for chapter in CHAPTER_NEEDS:
        reasons = unmet(corpus, chapter)
        lines.append(f"  {chapter:<14} {'no. ' + ' '.join(reasons) if reasons else 'yes'}")
    estimate = f"A first build takes roughly {build_minutes(corpus)} minutes on 2 CPU cores; a GPU is much faster."
    return [*lines, "", estimate]
