"""What a fragment such as `label=Flower&saliency=1` shows, worked out with no browser.

The book has no Python, so `state.js` and `filters.js` hold the same rules. Both sides take their keys, defaults and
limits from `view.json`, and a test compares them on many fragments.
"""

import json
import math
from collections.abc import Collection
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlencode

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib.report.viewer.data import ViewerData
from minhwa_lib.report.viewer.words import VIEW, ranks

View = dict[str, Any]
Card = dict[str, Any]

DEFAULT_VIEW = {"id": "", **VIEW["filters"], **VIEW["display"], **VIEW["room"], **VIEW["opening_view"]}
MENUS = ("label", "source", "era", "outcome")
MOST_LISTED = 20


def _spelt(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.4f}".rstrip("0").rstrip(".")


def to_fragment(view: View) -> str:
    """Whatever differs from the default view, spelt as a browser spells it."""
    changed = {key: _spelt(view[key]) for key in DEFAULT_VIEW if _spelt(view[key]) != _spelt(DEFAULT_VIEW[key])}
    return urlencode(changed, safe="*").replace("~", "%7E")


def opened(view: View, painting: str) -> View:
    """Another painting, whole, without the zoom, holes and object that belonged to the last."""
    return view | VIEW["opening_view"] | {"id": painting, "deleted": 0, "object": view["has"]}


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
            "tab": list(VIEW["tabs"]),
        }
        for menu in MENUS:
            self._choices[menu] = sorted({_menu_value(card, menu) for card in self._cards} - {""})

    @cached_property
    def _words(self) -> list[list[str]]:
        return json.loads(self._data.read("search.js"))

    def read(self, fragment: str) -> View:
        """The whole view that a fragment, or an address that ends in one, stands for."""
        view = dict(DEFAULT_VIEW)
        for key, text in parse_qsl(fragment.split("#", 1)[-1], keep_blank_values=True):
            view[key] = self.value(key, text)
        view["id"] = view["id"] or self._opening(view)
        implied = (tab for tab, keys in VIEW["tabs"].items() if any(view[key] for key in keys))
        view["tab"] = view["tab"] or next(implied, "")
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
        found = ranks(self._words, view["search"]) if view["search"] else [0] * len(self._cards)
        column = self.index["objects"].index(view["has"]) if view["has"] else None

        def passes(card: Card) -> bool:
            has_object = column is None or str(column) in card.get("objects", {})
            return has_object and all(view[menu] in ("", _menu_value(card, menu)) for menu in MENUS)

        def by_object(card: Card) -> tuple[bool, float]:
            """What the catalogue names comes before what is guessed."""
            if column is None:
                return False, 0
            return column not in card.get("named", []), -card["objects"][str(column)]

        kept = [
            (rank, card) for rank, card in zip(found, self._cards, strict=True) if rank is not None and passes(card)
        ]
        kept.sort(key=lambda each: (each[0], by_object(each[1])))
        return [card["id"] for _, card in kept]

    def _opening(self, view: View) -> str:
        """The best answer to a search; or the run's opening painting, unless the filters leave only others."""
        if not self._cards:
            return ""
        usual, matches = self._cards[self.index["start"]]["id"], self.matches(view)
        return matches[0] if matches and (view["search"] or usual not in matches) else usual
