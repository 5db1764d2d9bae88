"""Guessing what a catalogue's columns mean, from their names and contents."""

import re
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from minhwa_lib.corpus.cells import known, one_spelling, spelling_key, tidy, web_link
from minhwa_lib.protocols.splits import MIN_WORKS

# Usual headers, likeliest first.
_HEADERS = {
    "id": "id, object id, accession number, accession no, accession, object number, object no, inventory number, "
    "inventory no, identifier, 소장품번호, 유물번호, 관리번호, 등록번호, 번호, no",
    "name": "title, name, object title, 작품명, 제목, 명칭, 유물명, 소장품명",
    "artist": "artist, painter, creator, maker, artist display name, artist name, 작가, 작가명, 화가, 작자",
    "link": "url, link, object url, link resource, permalink, web page, 링크",
    "group": "group, screen, set, 병풍",
    "source": "institution, museum, source, repository, collection, 소장처, 소장기관, 박물관, 출처",
    "batch": "donor, donated by, scan batch, batch, credit line, acquisition, scanner, 기증자, 입수처, 촬영일",
    "content": "genre, hwamok, category, class, label, subject, theme, 화목, 장르, 분류, 주제",
    "style": "era, period, dynasty, century, technique, style, school, medium, culture, region, 시대, 기법, 재질",
    "captions": "description, caption, summary, notes, 설명, 해설, 내용, 비고",
    "keywords": "objects, keywords, tags, subjects, motifs, subject terms, 키워드, 소재, 도상",
    "painting": "painting, painting id, parent, work, 작품",
    "target": "objects, object, label, category, class, name, 객체",
}
_BOX = ("x, left", "y, top", "width, w", "height, h")
_MAX_CLASSES = 40
_PROSE_LENGTH = 50


@dataclass
class Guesses:
    """Manifest keys, and for the user a reason or caveat beside some of them."""

    keys: dict[str, Any] = field(default_factory=dict)
    advice: list[str] = field(default_factory=list)


def _named(table: pd.DataFrame, headers: str) -> list[str]:
    columns = {spelling_key(re.sub(r"[.#-]", "", column)): column for column in reversed(table.columns)}
    return [columns[key] for key in map(spelling_key, headers.split(", ")) if key in columns]


def _filled(table: pd.DataFrame) -> pd.DataFrame:
    cells = table.map(tidy)
    return cells[[column for column in cells if column.strip() and any(map(known, cells[column]))]]


def _class_sizes(cells: pd.Series) -> pd.Series:
    names = one_spelling(cells)
    return names[names != ""].value_counts()


def _is_categorical(cells: pd.Series) -> bool:
    sizes = _class_sizes(cells)
    return 2 <= len(sizes) <= _MAX_CLASSES and sizes.iloc[1] >= MIN_WORKS and not _is_prose(cells)


def _is_lopsided(cells: pd.Series) -> bool:
    sizes = _class_sizes(cells)
    return sizes.iloc[0] > 0.8 * sizes.sum()


def _is_prose(cells: pd.Series) -> bool:
    texts = [cell for cell in cells if known(cell)]
    return sum(len(text.encode()) for text in texts if " " in text) > _PROSE_LENGTH * len(texts)


def _separator(cells: pd.Series) -> str:
    return next((mark for mark in ";|," if cells.str.contains(mark, regex=False).any()), ";")


def _guess_id(table: pd.DataFrame, image: str, guesses: Guesses) -> None:
    for column in _named(table, _HEADERS["id"]):
        if table[column].is_unique and table[column].all():
            guesses.keys["id"] = column
            return
        if table[column].all() and table[image].is_unique:
            guesses.keys["group"] = column
            guesses.advice.append(f"Rows repeat a value of {column!r}: they are taken as images of one work.")
            return


def _guess_source(table: pd.DataFrame, guesses: Guesses) -> None:
    def varied(role: str) -> list[str]:
        return [column for column in _named(table, _HEADERS[role]) if 1 < len(_class_sizes(table[column])) < len(table)]

    if museums := varied("source"):
        guesses.keys["source"] = museums[0]
    elif batches := varied("batch"):
        guesses.keys["source"] = batches[0]
        guesses.advice.append(f"This looks like one museum, so the donor or scan batch ({batches[0]!r}) is the source.")
    else:
        guesses.advice.append("No column tells museums apart. Add one for the donor or scan batch, and set `source`.")


def _guess_labels(table: pd.DataFrame, guesses: Guesses) -> None:
    labels = {
        column: {"kind": kind}
        for kind in ("content", "style")
        for column in _named(table, _HEADERS[kind])
        if 2 <= len(_class_sizes(table[column])) <= _MAX_CLASSES
    }
    # The first label is the target, so one that nearly every work shares goes last.
    labels = dict(sorted(labels.items(), key=lambda label: _is_lopsided(table[label[0]])))
    others = [column for column in table if column not in labels and _is_categorical(table[column])]
    if others and not labels:
        labels[others.pop(0)] = {"kind": "content"}
    if labels:
        guesses.keys["labels"] = labels
    if others:
        guesses.advice.append(f"These columns could be labels too: {', '.join(others)}.")


def guess_columns(table: pd.DataFrame, image: str) -> Guesses:
    """Everything but where the catalogue and its images are."""
    table, guesses = _filled(table), Guesses()

    def unused() -> pd.DataFrame:
        taken = {image, *(key for key in guesses.keys.values() if isinstance(key, str))}
        return table.drop(columns=list(taken | set(guesses.keys.get("labels", ()))), errors="ignore")

    _guess_id(table, image, guesses)
    for key in ("name", "artist", "link", "group"):
        named = [each for each in _named(unused(), _HEADERS[key]) if key != "link" or table[each].map(web_link).any()]
        if named:
            guesses.keys.setdefault(key, named[0])
    _guess_source(unused(), guesses)
    keywords = _named(unused(), _HEADERS["keywords"])
    _guess_labels(unused().drop(columns=keywords), guesses)
    rest = unused()
    described = {*_named(rest, _HEADERS["captions"]), *keywords}
    # A credit line or the like gives away the source, and describes nothing.
    rest = rest.drop(columns=_named(rest, _HEADERS["batch"] + ", dimensions, measurements, provenance, rights"))
    captions = [column for column in rest if column in described or _is_prose(rest[column])]
    if captions := [guesses.keys["name"], *captions] if "name" in guesses.keys else captions:
        guesses.keys["captions"] = captions
    if keywords:
        guesses.keys |= {"inventory": {"objects": keywords[0]}, "separator": _separator(table[keywords[0]])}
    return guesses


def guess_crops(table: pd.DataFrame) -> dict[str, Any] | None:
    """The `crops` keys, if this is a table of boxes."""
    roles = [_named(table, headers) for headers in (_HEADERS["painting"], _HEADERS["target"], *_BOX)]
    if not all(roles):
        return None
    painting, target, *box = (columns[0] for columns in roles)
    optional = {key: named[0] for key in ("id", "image") if (named := _named(table, key))}
    return {**optional, "painting": painting, "box": box, "targets": {"objects": target}}
