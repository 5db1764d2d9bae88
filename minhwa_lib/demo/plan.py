"""Decide what every painting is before any is drawn. The planted truths live here."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import TypeVar

import numpy as np

from minhwa_lib.corpus.generated import DemoOptions

from .vocabulary import ERAS, FAMILY_ROLES, GENRES, TECHNIQUES, relatives, symbols_in_role

T = TypeVar("T")

PAINTERS = tuple(f"Hand {letter}" for letter in "ABCDEF")
DUPLICATE_SHARE = 0.015
# These two keep any model short of a perfect score.
BORROWED_COMPOSITION_SHARE = 0.13
STRAY_LOOK_SHARE = 0.1
SATURATION_BY_ERA = (0.7, 0.95, 1.2)


class Stream(IntEnum):
    """Separate random streams, so that a switch changes only what it is about."""

    PLAN = 0
    PICTURE = 1
    CROPS = 2
    CAPTIONS = 3
    CROP_CAPTIONS = 4


@dataclass(frozen=True)
class Museum:
    """A collection: its size, its mix of eras, the look it gives each era, and how vivid its photographs are."""

    share: float
    era_mix: tuple[float, float, float]
    look_of_era: tuple[int, int, int]
    saturation: float


# Outside A, about a third of the works keep A's look for their era, so a model of A scores chance, not zero.
# Old works gather in the dull museums, which makes a pooled trend that no single museum has.
MUSEUMS = {
    "Demo Museum A": Museum(0.60, (0.33, 0.34, 0.33), (0, 1, 2), 1.0),
    "Demo Museum B": Museum(0.14, (0.70, 0.15, 0.15), (2, 1, 0), 0.62),
    "Demo Museum C": Museum(0.12, (0.12, 0.18, 0.70), (2, 1, 0), 1.3),
    "Demo Museum D": Museum(0.08, (0.55, 0.30, 0.15), (0, 2, 1), 0.72),
    "Demo Museum E": Museum(0.06, (0.15, 0.35, 0.50), (1, 0, 2), 1.2),
}


@dataclass(frozen=True)
class PlannedWork:
    """One row of the corpus. ``arrangement`` is the genre whose composition it follows."""

    number: int
    genre: str
    arrangement: str
    symbols: tuple[str, ...]
    museum: str
    era: str
    technique: str
    painter: str
    look: int
    saturation: float
    original: int | None = None


def random_stream(options: DemoOptions, stream: Stream, number: int = 0) -> np.random.Generator:
    """Return the generator for one purpose and one painting."""
    return np.random.default_rng([options.seed, stream, number])


def pick(rng: np.random.Generator, choices: Sequence[T]) -> T:
    """Choose one item, keeping its Python type."""
    return choices[int(rng.integers(len(choices)))]


def kept_genres(options: DemoOptions) -> list[str]:
    """Return the genres of this corpus, largest first."""
    return list(GENRES)[: options.genres]


def draw_content(rng: np.random.Generator, genre: str, options: DemoOptions) -> tuple[str, tuple[str, ...]]:
    """Return the arrangement and the three symbols of one painting of a genre."""
    genres = kept_genres(options)
    if options.genre_from == "inventory":
        first, second = rng.permutation(GENRES[genre].telltales).tolist()
        return pick(rng, genres), (first, second, pick(rng, symbols_in_role("sky")))
    symbols = tuple(pick(rng, symbols_in_role(role)) for role in FAMILY_ROLES[GENRES[genre].family])
    if rng.random() >= BORROWED_COMPOSITION_SHARE:
        return genre, symbols
    others = [other for other in relatives(genre, genres) if other != genre] or [genre]
    neighbour = GENRES[genre].neighbour
    return (neighbour if neighbour in others else others[0]), symbols


def plan_works(options: DemoOptions) -> list[PlannedWork]:
    """Return every work of the corpus, the duplicates last."""
    rng = random_stream(options, Stream.PLAN)
    duplicates = round(options.paintings * DUPLICATE_SHARE)
    originals = options.paintings - duplicates
    genres = _deal_genres(originals, kept_genres(options))
    holdings = _deal_holdings(originals)
    painters = _deal(originals, dict.fromkeys(PAINTERS, 1.0))
    orders = zip(*(rng.permutation(originals) for _ in range(3)), strict=True)
    works = []
    for number, (genre_row, holding_row, painter_row) in enumerate(orders):
        genre, painter = genres[genre_row], painters[painter_row]
        museum, era, technique = holdings[holding_row]
        arrangement, symbols = draw_content(rng, genre, options)
        look, saturation = _draw_look(rng, museum, era, options)
        works.append(
            PlannedWork(number, genre, arrangement, symbols, museum, era, technique, painter, look, saturation)
        )
    for original in rng.choice(originals, duplicates, replace=False).tolist():
        museum = pick(rng, [name for name in MUSEUMS if name != works[original].museum])
        works.append(replace(works[original], number=len(works), museum=museum, original=original))
    return works


def _deal(total: int, weights: dict[str, float], at_least: int = 0) -> list[str]:
    """Share ``total`` items out by largest remainder, so that proportions hold even in a small corpus."""
    floor = min(at_least, total // len(weights))
    quotas = np.array(list(weights.values())) / sum(weights.values()) * (total - floor * len(weights))
    counts = quotas.astype(int) + floor
    counts[np.argsort(-(quotas % 1), kind="stable")[: total - counts.sum()]] += 1
    return [name for name, count in zip(weights, counts, strict=True) for _ in range(count)]


def _deal_genres(total: int, genres: list[str]) -> list[str]:
    rarest = min(genre.published_count for genre in GENRES.values())
    surplus = {name: float(GENRES[name].published_count - rarest) for name in genres}
    return _deal(total, surplus, at_least=min(10, max(1, total * 2 // (3 * len(genres)))))


def _deal_holdings(total: int) -> list[tuple[str, str, str]]:
    """Return (museum, era, technique) rows. Technique is balanced in each cell, as it moves saturation too."""
    museums = _deal(total, {name: museum.share for name, museum in MUSEUMS.items()})
    holdings = []
    for name, museum in MUSEUMS.items():
        eras = _deal(museums.count(name), dict(zip(ERAS, museum.era_mix, strict=True)), at_least=1)
        for era in ERAS:
            holdings += [(name, era, technique) for technique in _deal(eras.count(era), TECHNIQUES)]
    return holdings


def _draw_look(rng: np.random.Generator, museum: str, era: str, options: DemoOptions) -> tuple[int, float]:
    age = ERAS.index(era)
    if options.era_look == "museum":
        look, saturation = MUSEUMS[museum].look_of_era[age], MUSEUMS[museum].saturation
    else:
        look, saturation = age, SATURATION_BY_ERA[age]
    stray = int(rng.integers(len(ERAS)))
    return (stray if rng.random() < STRAY_LOOK_SHARE else look), saturation * rng.uniform(0.92, 1.08)
