"""Searching the catalogue by whole words. `words.js` holds the same rules, and a test compares them."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

VIEW = json.loads(Path(__file__).with_name("view.json").read_bytes())
UNSPACED = VIEW["unspaced"]  # scripts in which a compound has no spaces
WORD = re.compile(rf"\d+|[{UNSPACED}]+|[^\W\d_{UNSPACED}]+")
ACCENT = re.compile("[\u0300-\u036f]")
HEADINGS = ("id", "name", "artist")


def words_of(text: str) -> list[str]:
    """The runs of letters or of digits, without case or accents."""
    plain = ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return WORD.findall(unicodedata.normalize("NFC", plain).lower())


def _spaced(words: Iterable[str]) -> str:
    return f" {' '.join(words)} "


def searchable(card: dict[str, Any], text: str) -> list[str]:
    """A record as it is searched: its id, its name, its artist, and then each word of its whole text once."""
    headings = [_spaced(words_of(card.get(key, ""))) for key in HEADINGS]
    return [*headings, _spaced(dict.fromkeys(words_of(text)))]


def _forms(term: str) -> list[str]:
    """What a record may hold to match a term."""
    if re.fullmatch("[가-힣]", term):  # a lone syllable is part of countless other words
        return [f" {term}{particle} " for particle in ("", *VIEW["particles"])]
    if re.match(f"[{UNSPACED}]", term):
        return [term]
    if re.fullmatch("[a-z]{3,}", term):
        return [f" {form} " for form in (term, f"{term}s", f"{term}es", term.removesuffix("s"))]
    return [f" {term} "]


def ranks(records: Sequence[list[str]], query: str) -> list[int | None]:
    """For each record, how well it answers a query, from 0 for the best; or None if it lacks a word."""
    terms = words_of(query)
    if not terms:
        return [0] * len(records)
    phrase, wanted = _spaced(terms), [_forms(term) for term in terms]

    def holds_all(text: str) -> bool:
        return all(any(form in text for form in forms) for forms in wanted)

    def rank(record: list[str]) -> int | None:
        *headings, text = record
        if not holds_all(text):
            return None
        tests = (
            phrase in headings,
            any(phrase in heading for heading in headings),
            holds_all("".join(headings)),
            all(f" {term} " in text for term in terms),
            True,
        )
        return tests.index(True)

    found = [rank(record) for record in records]
    # A lone letter, as in "Hand C", belongs to its name, if any record has that name.
    is_name = any(re.fullmatch("[a-z]", term) for term in terms) and 0 in found
    return [each if each in (0, 1) else None for each in found] if is_name else found
