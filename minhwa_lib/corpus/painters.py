"""Telling when two cells name the same painter."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

import pandas as pd

from minhwa_lib.corpus.cells import known, one_spelling, unaccented

HANGUL, HANJA = "가-힣", "㐀-鿿"
# Sources disagree on a birth by a few years. Namesakes, such as a father and his son, lie further apart.
_SAME_LIFE_YEARS = 12
_TITLES = {"sir", "dame", "rev", "de", "the"}
_YEAR = re.compile(r"\d{4}")
_DATED_BRACKET = re.compile(r"[(\[]([^()\[\]]*(?:\d{4}|\?\s*[-~–]\s*\?)[^()\[\]]*)[)\]]")
_QUALIFIER = re.compile(r"attr|after|workshop|studio|school|circle|follow|imitat|manner|style|copy|elder|younger")


def without_dates(name: str) -> str:
    """A name in lower case, less its accents and the dates and nationality in its brackets."""

    def undated(bracket: re.Match[str]) -> str:
        before_dates = re.split(r"[\d?]", bracket[1])[0]
        kept = re.findall(f"[{HANGUL}{HANJA}]+", before_dates) + _QUALIFIER.findall(before_dates)
        return f"({' '.join(kept)})"

    return _DATED_BRACKET.sub(undated, unaccented(name).casefold())


def _identity(name: str) -> tuple[str, ...]:
    """The name in each script, and its numbers. A question mark counts, because it makes an attribution."""
    text = without_dates(name)
    scripts = (f"[{HANGUL}]", f"[{HANJA}]", rf"[^\W_{HANGUL}{HANJA}]|\?")
    letters = ["".join(re.findall(script, text)) for script in scripts]
    return *letters, *re.findall(r"\d+", text)


def one_painter_spelling(cells: pd.Series) -> pd.Series:
    """Spell each painter as most rows do, where spellings differ only in punctuation, accents and life dates."""
    names = one_spelling(cells)
    spellings = defaultdict(list)
    for name in names.value_counts().index:
        spellings[_identity(name)].append(name)
    chosen = {}
    for alike in spellings.values():
        births = [int(year[0]) for name in alike if (year := _YEAR.search(name))]
        namesakes = births and max(births) - min(births) > _SAME_LIFE_YEARS
        for name in alike:
            before_bracket = re.split(r"(?<=.)[(（]", name)[0]
            chosen[name] = "" if not known(before_bracket) else name if namesakes else alike[0]
    return pd.Series([chosen[name] for name in names], names.index, dtype=str)


def respelt(name: str, names: Collection[str]) -> str:
    """A name as `one_painter_spelling` now gives it, which may change with the order of the rows."""
    if name in names:
        return name
    alike = [other for other in names if _identity(other) == _identity(name)]
    return alike[0] if len(alike) == 1 and one_painter_spelling(pd.Series([name, *alike])).nunique() == 1 else name


def _name_keys(name: str) -> set[str]:
    """Keys that likely spellings of one painter share: each Korean word, and the other words in any order."""
    text = without_dates(name)
    korean = set(re.findall(f"[{HANGUL}]{{2,}}|[{HANJA}]{{2,}}", text))
    unbracketed = re.sub(r"\([^?]*?\)", " ", text)
    if re.search(rf"[{HANGUL}]\s*[,;·/&]\s*[{HANGUL}]", unbracketed):  # a joint work is by neither painter alone
        korean = {" ".join(sorted(korean))}
    words = [word for word in re.findall(r"[a-z]+|[0-9]+[a-z]+|\?", unbracketed) if word not in _TITLES]
    # A bare number tells painters apart, unless it is a year.
    numbers = re.findall(r"\b\d{1,3}\b", unbracketed)
    keys = korean | {" ".join(sorted(words))}
    return {" ".join([key, *numbers]) for key in keys - {"", "?"}}


def alike_painters(names: Iterable[str]) -> list[tuple[str, ...]]:
    """Sets of spellings that are read as different painters, and may be one. Each keeps the order given."""
    spellings = defaultdict(list)
    for name in dict.fromkeys(names):
        for key in sorted(_name_keys(name)):
            spellings[key].append(name)
    return list(dict.fromkeys(tuple(alike) for alike in spellings.values() if len(alike) > 1))
