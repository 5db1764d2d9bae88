"""The one rule for what a collection can support. `check` and the chapters both ask it."""

from collections.abc import Callable, Iterable

import pandas as pd

from minhwa_lib._util.errors import InputError, UnsupportedError, suggest
from minhwa_lib.protocols.attribution import MIN_WORKS_PER_PAINTER, Attribution
from minhwa_lib.protocols.bags import Bags, bag_vocabularies
from minhwa_lib.protocols.design import Design
from minhwa_lib.protocols.splits import MIN_SOURCE_WORKS, MIN_WORKS

TWO_CLASSES = f"two classes of {MIN_WORKS} or more distinct works"
NAME_KEYWORDS = "name a column of keywords, as in `inventory: {objects: keywords}`"


def _filled(table: pd.DataFrame) -> bool:
    return bool((table != "").to_numpy().any())


def _unless(met: object, reason: str) -> str:
    return "" if met else reason


def _sources(design: Design, label: str) -> str:
    return _unless(
        len(set(design.sources) - {""}) > 1,
        "The collection needs two or more sources: add `source: COLUMN`, naming each work's museum "
        "or, within one museum, its donor or scan batch.",
    )


def _p1(design: Design, label: str) -> str:
    if not label:
        return "The collection has no label: name a column of classes, as in `labels: {genre: {kind: content}}`."
    return _unless(
        design.protocol("P1", label).testable,
        f"`{label}` needs {TWO_CLASSES}: add works, or merge small classes.",
    )


def _p2(design: Design, label: str) -> str:
    if not design.dominant_source:
        return _p1(design, label) or _sources(design, label)
    return _p1(design, label) or _unless(
        design.protocol("P2", label).testable, f"`{label}` needs {TWO_CLASSES} in the largest source."
    )


def _p3(design: Design, label: str) -> str:
    # A move is judged against the scores at home.
    if reason := _p1(design, label) or _sources(design, label) or _p2(design, label):
        return reason
    return _unless(
        design.protocol("P3", label).testable,
        f"`{label}` needs the same {TWO_CLASSES} both in the largest source and in the rest: "
        "add works from other sources, or name another column as `source`.",
    )


def _loso(design: Design, label: str) -> str:
    if reason := _p1(design, label) or _sources(design, label):
        return reason
    return _unless(
        design.protocol("LOSO", label).testable,
        f"Holding out a source needs one with {MIN_SOURCE_WORKS} or more works, "
        f"and {TWO_CLASSES} of `{label}` to learn from the others.",
    )


def _captions(design: Design, label: str) -> str:
    return _unless(
        _filled(design.corpus.captions),
        "The collection has no captions: list its columns of text, as in `captions: [title, description]`.",
    )


def _fields(design: Design, label: str) -> str:
    fields = {caption.field or caption.column for caption in design.corpus.manifest.captions}
    return _captions(design, label) or _unless(
        len(fields) > 1, "The captions have one field: list another column under `captions` to compare fields."
    )


def _content_and_style(design: Design, label: str) -> str:
    examples = {"content": "`genre: {kind: content}`", "style": "`era: {kind: style}`"}
    absent = {kind: example for kind, example in examples.items() if not design.testable_labels(kind)}
    return _unless(
        not absent,
        f"The collection needs a {' and a '.join(absent)} label with {TWO_CLASSES}: "
        f"under `labels`, add {' and '.join(absent.values())} or the like.",
    )


def _era(design: Design, label: str) -> str:
    return _unless(
        design.era,
        f"The collection needs a style label, other than its first label, with {TWO_CLASSES}: "
        "under `labels`, add `era: {kind: style, order: [early, late]}` or the like.",
    )


def _order(design: Design, label: str) -> str:
    if reason := _p1(design, label):
        return reason
    ordered = set(design.corpus.manifest.labels[label].order) & set(design.protocol("P1", label).classes)
    return _unless(len(ordered) > 1, f"A trend needs the classes in sequence: give the label `{label}` an `order`.")


def _crops(design: Design, label: str) -> str:
    return _unless(
        _filled(design.corpus.crop_targets),
        "The collection has no labelled crops: add a `crops` section that names a table of boxes or a COCO file.",
    )


def _inventory(design: Design, label: str) -> str:
    if not _filled(design.corpus.inventory):
        return f"No painting lists its objects: {NAME_KEYWORDS}."
    return _p1(design, design.corpus.target) or _unless(
        design.telling_inventories, "Too few works list their objects: fill in the keywords of two classes or more."
    )


def _objects(design: Design, label: str) -> str:
    if not (_filled(design.corpus.crop_targets) or _filled(design.corpus.inventory)):
        return f"The collection names no objects: {NAME_KEYWORDS}, or add a `crops` section."
    name = bag_vocabularies(design)[0]
    return _unless(
        Bags(design, name).learnable,
        f"No term of `{name}` is named in {MIN_WORKS} works across the folds: label more works.",
    )


def _painters(design: Design, label: str) -> str:
    fix = "add works by the same painters" if design.corpus.manifest.artist else "add `artist: COLUMN`"
    return _unless(
        len(Attribution(design).names) > 1,
        f"The collection needs two painters with {MIN_WORKS_PER_PAINTER} or more distinct works each: {fix}.",
    )


NEEDS: dict[str, Callable[[Design, str], str]] = {
    "P1": _p1,
    "P2": _p2,
    "P3": _p3,
    "LOSO": _loso,
    "sources": _sources,
    "captions": _captions,
    "fields": _fields,
    "content_and_style": _content_and_style,
    "era": _era,
    "order": _order,
    "crops": _crops,
    "inventory": _inventory,
    "objects": _objects,
    "painters": _painters,
}


def lacks(design: Design, needs: Iterable[str], label: str = "") -> str:
    """What the collection lacks and how to supply it, or the empty string if it meets every need."""
    reasons = []
    for need in needs:
        if need not in NEEDS:
            raise InputError(f"no need {need!r}; {suggest(need, NEEDS)}")
        reasons.append(NEEDS[need](design, label or design.corpus.target))
    return " ".join(dict.fromkeys(filter(None, reasons)))


def require(design: Design, needs: Iterable[str], label: str = "") -> None:
    if reason := lacks(design, needs, label):
        raise UnsupportedError(reason)
