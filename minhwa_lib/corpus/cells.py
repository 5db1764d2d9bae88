"""What a cell means, however it was typed."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from urllib.parse import urlsplit

import pandas as pd

_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\u00ad\0]")
# Only real tags: Korean catalogues put titles in angle brackets, as in <A Tiger>.
_ATTRIBUTES = r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'>]+))*\s*/?>"""
_BLOCK = "blockquote|body|br|dd|div|dl|dt|figcaption|figure|h[1-6]|hr|html|li|o:p|ol|p|table|tbody|td|th|tr|ul"
_INLINE = "a|abbr|b|cite|code|em|font|i|img|mark|q|s|small|span|strong|sub|sup|u"
_BLOCK_TAG = re.compile(rf"<!--.*?-->|<(script|style)\b.*?</\1>|</?(?:{_BLOCK}){_ATTRIBUTES}", re.I | re.S)
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE}){_ATTRIBUTES}", re.I)
_ENTITY = re.compile(r"&#?\w+;")


def tidy(cell: str) -> str:
    """Composed Hangul, with no space at either end and no invisible characters."""
    return (cell if cell.isascii() else _INVISIBLE.sub("", unicodedata.normalize("NFC", cell))).strip()


def spelling_key(text: str) -> str:
    """The same for names that differ only in letter case, spacing or character width."""
    words = re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", tidy(text)).casefold())
    return re.sub(r"(?<!\d) | (?!\d)", "", words)  # 1_12 is not 11_2


def unaccented(text: str) -> str:
    """Text in its plainest characters: no accents, and no full-width forms."""
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)))


def sample(values: Iterable[object], most: int = 6) -> str:
    """The first few values, for a message."""
    shown = [repr(value) for value in values]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


UNCALCULATED = "#UNCALCULATED!"
"""Stands for a formula that was saved without its result."""
ERROR_VALUES = {"#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#N/A", "#SPILL!", "#CALC!", UNCALCULATED}
NONE_WORDS = {"none", "없음", "해당없음"}
"""These mean that nobody knows, unless the manifest names them as a class."""
_NO_OBJECTS = {"noobjects", "noneofthese", "소재없음", "대상없음"}
_MISSING_MARKERS = (
    "unknown, unidentified, anonymous, unknown artist, artist unknown, unidentified artist, not known, not recorded, "
    "n/a, na, nan, none, null, \\n, 미상, 작자 미상, 작가 미상, 시대 미상, 연대 미상, 불명, 없음, "
    "정보 없음, 해당 없음, 알 수 없음, 未詳, 不明, unknown painter, 필자 미상, 화가 미상, 작자 불명, 필자 불명, "
    "筆者未詳, 作者未詳, 作家未詳, 時代未詳, 年代未詳, 作者不明"
)
_MISSING = {spelling_key(marker) for marker in (*_MISSING_MARKERS.split(", "), *ERROR_VALUES)}
_YES = {
    spelling_key(word)
    for word in ("yes", "y", "true", "1", "예", "네", "가능", "CC0", "CC0 1.0", "public domain", "public-domain")
}


def known(cell: str) -> str:
    """The cell, or the empty string if it only says that nobody knows."""
    if len(cell) > 30:
        return cell
    key = spelling_key(cell)
    # A marker may be glossed, as in 필자미상(筆者未詳).
    parts = {part.strip(".?-–—") for part in re.split(r"[()\[\]]", key)} - {""}
    return "" if key in _MISSING or parts <= _MISSING else cell


def says_no_objects(cell: str) -> bool:
    """Whether a list of objects says that someone looked and found none."""
    return spelling_key(cell).strip("().") in _NO_OBJECTS


def plain_text(cell: str) -> str:
    """Text without its HTML, on one line."""
    text = _INLINE_TAG.sub("", _BLOCK_TAG.sub(" ", cell))
    return " ".join(tidy(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text)).split())


def _is_oddly_typed(name: str) -> bool:
    return name.endswith(".") or not unicodedata.is_normalized("NFKC", name)


def one_spelling(cells: pd.Series, preferred: Iterable[str] = (), classes: Iterable[str] = ()) -> pd.Series:
    """Spell each class one way: as `preferred` does, or else as most rows do. `classes` may include "none"."""
    meant = NONE_WORDS & set(map(spelling_key, classes))
    kept = {cell: cell if spelling_key(cell) in meant else known(cell) for cell in set(cells)}
    names = [" ".join(kept[cell].split()) for cell in cells]
    counts = Counter(names)
    ranked = [*map(tidy, preferred), *sorted(counts, key=lambda name: (-counts[name], _is_oddly_typed(name)))]
    keys = {name: spelling_key(name).removesuffix(".") for name in ranked}
    chosen = {keys[name]: name for name in reversed(ranked)}
    return pd.Series([chosen[keys[name]] for name in names], cells.index, dtype=str)


def is_yes(cell: str) -> bool:
    return spelling_key(cell) in _YES


def web_link(cell: str) -> str:
    """The cell if it is an http or https address, else the empty string."""
    try:
        parts = urlsplit(cell)
    except ValueError:
        return ""
    return cell if parts.scheme in ("http", "https") and parts.netloc and cell.isprintable() else ""


def number(cell: str) -> float:
    """A number with a decimal point or comma. `1,234` could be either kind, so it is a ValueError."""
    cell = unicodedata.normalize("NFKC", cell).removesuffix("px").strip()
    cell = re.sub(r"(?<=\d) (?=\d{3}\b)|,(?=\d{3}\.)", "", cell)  # as in 1 200 and 1,200.5
    return float(cell.replace(",", ".") if re.fullmatch(r"-?\d+,(\d{1,2}|\d{4,})", cell) else cell)
