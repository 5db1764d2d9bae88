"""Counting class names by comparing words. It shares no pattern with the masker, so that it can catch its misses."""

import re
from collections.abc import Iterable
from functools import lru_cache

from minhwa_lib.corpus.cells import unaccented
from minhwa_lib.corpus.vocabulary import normalise

_STOPS = ".,;:!?。\0"
_TOKEN = re.compile(rf"[가-힣]+|[^\W_가-힣]+|[{_STOPS}]")
_CONJUNCTIONS = {"and", "or", "및"}
_PARTICLES = re.compile("(?<=[가-힣]{2})[은는이가을를과와의에]+$")


@lru_cache(maxsize=2**16)
def _stem(token: str) -> str:
    return _PARTICLES.sub("", normalise(token)) or token


def _tokens(text: str) -> list[str]:
    """Words and stops, whatever their case, accents, width or number, and without conjunctions."""
    tokens = _TOKEN.findall(unaccented(text).casefold())
    return [_stem(token) for token in tokens if token not in _CONJUNCTIONS]


class NameCounter:
    """Counts the places where a text has the words of a name, in order and within one clause.

    >>> NameCounter(["Still life", "Café"])("A still–life in a cafe. All is still, life goes on.")
    2
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._names: dict[str, set[tuple[str, ...]]] = {}
        for name in names:
            tokens = _tokens(name)
            words = [token for token in tokens if token not in _STOPS]
            if len("".join(words)) > 2 or not "".join(words).isascii():  # "A+" leaves too little to go by
                self._names.setdefault(words[0], set()).update({tuple(tokens), tuple(words)})

    def __call__(self, text: str) -> int:
        tokens = _tokens(text)
        count = end = 0
        for start, token in enumerate(tokens):
            names = self._names.get(token, ()) if start >= end else ()
            if lengths := [len(name) for name in names if tuple(tokens[start : start + len(name)]) == name]:
                count += 1
                end = start + max(lengths)
        return count
