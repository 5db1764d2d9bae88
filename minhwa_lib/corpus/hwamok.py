"""The sixteen genres of Korean folk painting, in every spelling."""

import csv
from dataclasses import dataclass
from functools import cache

from pydantic import TypeAdapter

from minhwa_lib._util.resources import DATA


@dataclass(frozen=True)
class Hwamok:
    number: int
    code: str
    hangul: str
    hanja: str
    romanised: str
    english: str
    published: int
    """Works of this genre in the MinhwaNet paper's Table 1."""

    @property
    def korean_names(self) -> list[str]:
        """Hangul, Hanja and romanised names. The endings for "picture" and "painting" swap freely."""
        stem = self.romanised.removesuffix("do") if self.romanised.endswith("do") else self.romanised[:-3]
        return [
            *(self.hangul[:-1] + ending for ending in "도화"),
            *(self.hanja[:-1] + ending for ending in "圖畵畫"),
            *(stem + ending for ending in ("do", "hwa", "-do", "-hwa")),
        ]


@cache
def hwamok_table() -> list[Hwamok]:
    with (DATA / "hwamok.csv").open(encoding="utf-8", newline="") as file:
        return [TypeAdapter(Hwamok).validate_python(row) for row in csv.DictReader(file)]


def find_hwamok(name: str) -> Hwamok | None:
    """The genre that a name spells, in any script."""
    wanted = name.casefold().replace(" ", "-")
    return next((genre for genre in hwamok_table() if wanted in (genre.english.casefold(), *genre.korean_names)), None)
