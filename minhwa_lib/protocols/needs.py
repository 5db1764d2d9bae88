"""What each chapter needs of a corpus, and how to supply what is missing."""

from collections.abc import Callable

import pandas as pd

from minhwa_lib.corpus.corpus import Corpus

MIN_WORKS_PER_CLASS = 5
MIN_WORKS_PER_PAINTER = 20

CHAPTER_NEEDS: dict[str, tuple[str, ...]] = {
    "dataset": (),
    "fusion": ("label",),
    "transfer": ("label", "sources"),
    "dichotomy": ("label", "labels", "captions"),
    "grounding": ("objects",),
    "faithfulness": ("label", "objects"),
    "insufficiency": ("label", "objects"),
    "confound": ("style",),
    "artists": ("artists",),
    "curator": (),
    "explorer": (),
}


def _frequent(values: pd.Series, minimum: int = MIN_WORKS_PER_CLASS) -> set[str]:
    counts = values[values != ""].value_counts()
    return set(counts.index[counts >= minimum])


def _filled(table: pd.DataFrame) -> bool:
    return bool((table != "").to_numpy().any())


def _labels_of(corpus: Corpus, kind: str) -> list[str]:
    """The labels of one kind that have two classes large enough to split."""
    sections = corpus.manifest.labels
    return [name for name in sections if sections[name].kind == kind and len(_frequent(corpus.labels[name])) > 1]


def era_label(corpus: Corpus) -> str:
    """The first usable style label with an `order`, else the first usable one; never the target; else ""."""
    styles = [name for name in _labels_of(corpus, "style") if name != corpus.target]
    return next((name for name in styles if corpus.manifest.labels[name].order), next(iter(styles), ""))


def _label(corpus: Corpus) -> str | None:
    if not corpus.target:
        return "The collection has no label: name a column of classes, as in `labels: {genre: {kind: content}}`."
    if len(_frequent(corpus.labels[corpus.target])) < 2:
        return (
            f"The label `{corpus.target}` needs two classes of {MIN_WORKS_PER_CLASS} or more works: "
            "add works, merge small classes, or put another column first under `labels`."
        )
    return None


def _captions(corpus: Corpus) -> str | None:
    if _filled(corpus.captions):
        return None
    return "The collection has no captions: list its columns of text, as in `captions: [title, description]`."


def _sources(corpus: Corpus) -> str | None:
    sources = corpus.paintings["source"]
    counts = sources[sources != ""].value_counts()
    if len(counts) < 2:
        return (
            "The collection needs two or more sources: add `source: COLUMN`, naming each work's museum "
            "or, within one museum, its donor or scan batch."
        )
    if not corpus.target:
        return _label(corpus)
    dominant, classes = counts.index[0], corpus.labels[corpus.target]
    if len(_frequent(classes[sources == dominant]) & _frequent(classes[~sources.isin([dominant, ""])])) < 2:
        return (
            f"Two classes of `{corpus.target}` need {MIN_WORKS_PER_CLASS} or more works both in the largest source "
            "and in the rest: add works from other sources, or name another column as `source`."
        )
    return None


def _labels(corpus: Corpus) -> str | None:
    absent = [kind for kind in ("content", "style") if not _labels_of(corpus, kind)]
    if not absent:
        return None
    examples = {"content": "`genre: {kind: content}`", "style": "`era: {kind: style}`"}
    return (
        f"The collection needs a {' and a '.join(absent)} label with two classes of {MIN_WORKS_PER_CLASS} or more "
        f"works: under `labels`, add {' and '.join(examples[kind] for kind in absent)} or the like."
    )


def _style(corpus: Corpus) -> str | None:
    if era_label(corpus):
        return None
    return (
        f"The collection needs a style label, other than its first label, with two classes of {MIN_WORKS_PER_CLASS} "
        "or more works: under `labels`, add `era: {kind: style, order: [early, late]}` or the like."
    )


def _crops(corpus: Corpus) -> str | None:
    if _filled(corpus.crop_targets):
        return None
    return "The collection has no labelled crops: add a `crops` section that names a table of boxes or a COCO file."


def _inventory(corpus: Corpus) -> str | None:
    if _filled(corpus.inventory):
        return None
    return "No painting lists its objects: name a column of keywords, as in `inventory: {objects: keywords}`."


def _objects(corpus: Corpus) -> str | None:
    if _filled(corpus.crop_targets) or _filled(corpus.inventory):
        return None
    return (
        "The collection names no objects: name a column of keywords, as in `inventory: {objects: keywords}`, "
        "or add a `crops` section."
    )


def _artists(corpus: Corpus) -> str | None:
    if len(_frequent(corpus.paintings["artist"], MIN_WORKS_PER_PAINTER)) > 1:
        return None
    fix = "add works by the same painters" if corpus.manifest.artist else "add `artist: COLUMN`"
    return f"The collection needs two painters with {MIN_WORKS_PER_PAINTER} or more works each: {fix}."


_RULES: dict[str, Callable[[Corpus], str | None]] = {
    "label": _label,
    "captions": _captions,
    "sources": _sources,
    "labels": _labels,
    "style": _style,
    "objects": _objects,
    "crops": _crops,
    "inventory": _inventory,
    "artists": _artists,
}


def missing(corpus: Corpus, need: str) -> str | None:
    """One sentence on what the corpus lacks and how to supply it, or None if the need is met."""
    return _RULES[need](corpus)


def unmet(corpus: Corpus, chapter: str) -> list[str]:
    """Why a chapter cannot run on this corpus; empty if it can."""
    return list(dict.fromkeys(filter(None, (missing(corpus, need) for need in CHAPTER_NEEDS[chapter]))))
