"""What a fragment such as `label=Flower&saliency=1` shows, worked out with no browser.

The book has no Python, so `state.js` and `filters.js` hold the same rules. Both sides take their keys, defaults and
limits from `view.json`, and a test compares them on many fragments.
"""

import json
import math
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib.report.viewer.data import ViewerData, search_words

View = dict[str, Any]
Card = dict[str, Any]

VIEW = json.loads(Path(__file__).with_name("view.json").read_bytes())
WHOLE_PICTURE = VIEW["whole_picture"]
DEFAULT_VIEW = {"id": "", **VIEW["filters"], **VIEW["display"], **WHOLE_PICTURE}
MENUS = ("label", "source", "era", "outcome")
MOST_LISTED = 20


def _spelt(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.4f}".rstrip("0").rstrip(".")


def to_fragment(view: View) -> str:
    """Whatever differs from the default view, spelt as a browser spells it."""
    changed = {key: _spelt(view[key]) for key in DEFAULT_VIEW if _spelt(view[key]) != _spelt(DEFAULT_VIEW[key])}
    return urlencode(changed, safe="*").replace("~", "%7E")


def _menu_value(card: Card, menu: str) -> str:
    if menu != "outcome":
        return card.get(menu, "")
    if not card.get("predicted"):
        return ""
    return "right" if card["predicted"] == card.get("label") else "wrong"


def _advice(text: str, known: Collection[str]) -> str:
    if not known:
        return "this run has none"
    advice = suggest(text, known)
    if len(known) > MOST_LISTED and all(name in advice for name in known):
        return f"it has {len(known):,}, such as {next(iter(known))!r}"
    return advice


class Views:
    """The views that one run's explorer can show.

    Parameters
    ----------
    data
        The run's explorer data.
    """

    def __init__(self, data: ViewerData) -> None:
        self._data = data
        self.index = data.index()
        self._cards: list[Card] = self.index["cards"]
        self._limits = VIEW["limits"] | {"deleted": math.prod(self.index["grid"])}

        objects = self.index["objects"]
        shown = {int(column) for card in self._cards for column in card.get("objects", {})}
        self._choices: dict[str, list[str]] = {
            "id": [card["id"] for card in self._cards],
            "has": [objects[column] for column in sorted(shown)],
            "object": objects,
            "language": list(VIEW["languages"]),
        }
        for menu in MENUS:
            self._choices[menu] = sorted({_menu_value(card, menu) for card in self._cards} - {""})

    @cached_property
    def _words(self) -> list[str]:
        return json.loads(self._data.read("search.js"))

    def read(self, fragment: str) -> View:
        """The whole view that a fragment, or an address that ends in one, stands for."""
        view = dict(DEFAULT_VIEW)
        for key, text in parse_qsl(fragment.split("#", 1)[-1], keep_blank_values=True):
            view[key] = self.value(key, text)
        view["id"] = view["id"] or self._opening(view)
        return view

    def value(self, key: str, text: str) -> str | float:
        """One part of a view. What a browser would pass over in an address is an error here."""
        if key not in DEFAULT_VIEW:
            raise InputError(f"the explorer's fragment has no key {key!r}; {suggest(key, DEFAULT_VIEW)}")
        if key in self._limits:
            return self._number(key, text)
        if isinstance(DEFAULT_VIEW[key], bool):
            if text not in ("0", "1"):
                raise InputError(f"{key!r} in the explorer's fragment must be 0 or 1, not {text!r}")
            return text == "1"
        if text and key in self._choices and text not in self._choices[key]:
            noun = {"id": "painting", "has": "painting with"}.get(key, key)
            raise InputError(f"no {noun} {text!r} in this run's explorer; {_advice(text, self._choices[key])}")
        return text

    def _number(self, key: str, text: str) -> float:
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise InputError(f"{key!r} in the explorer's fragment must be a number, not {text!r}")
        number = min(max(0, number), self._limits[key])
        return math.floor(number + 0.5) if key == "deleted" else number

    def matches(self, view: View) -> list[str]:
        """The ids that pass a view's filters and search, in the gallery's order."""
        cards = self._cards
        if terms := search_words(view["search"]):
            records = zip(cards, self._words, strict=True)
            cards = [card for card, words in records if all(term in words for term in terms)]
        for menu in MENUS:
            if view[menu]:
                cards = [card for card in cards if _menu_value(card, menu) == view[menu]]
        if view["has"]:
            column = str(self.index["objects"].index(view["has"]))
            cards = [card for card in cards if column in card.get("objects", {})]
            cards.sort(key=lambda card: -card["objects"][column])
        return [card["id"] for card in cards]

    def _opening(self, view: View) -> str:
        """The run's opening painting, unless the filters leave only others."""
        if not self._cards:
            return ""
        usual, matches = self._cards[self.index["start"]]["id"], self.matches(view)
        return matches[0] if matches and usual not in matches else usual
