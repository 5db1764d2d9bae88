"""Write the eight caption fields of a painting and the caption of a crop, with a cataloguer's slips."""

from numpy.random import Generator

from minhwa_lib.corpus.generated import DemoOptions
from minhwa_lib.corpus.hwamok import Hwamok, hwamok_table

from . import phrases
from .phrases import Text, with_particle
from .plan import PlannedWork, draw_content, kept_genres, pick
from .vocabulary import CAPTION_FIELDS, GENRES, MOTIFS_IN_KOREAN, SYMBOLS, TECHNIQUES, relatives, symbols_in_role

_WRONG_SYMBOL = 0.08
_ARRANGEMENT_DESCRIBED = 0.5
_USUAL_USE = 0.6
_TECHNIQUE_MENTIONED = 0.12
# The chance that a museum leaves a field empty.
_OMISSIONS = {
    "Demo Museum A": {"object2": 0.15},
    "Demo Museum B": {"production": 0.8, "object2": 0.5},
    "Demo Museum C": {"composition": 0.4, "object2": 0.3},
    "Demo Museum D": {"symbolism": 0.4, "object1": 0.3, "object2": 0.9},
    "Demo Museum E": {"production": 0.5, "keyword": 0.3},
}


def hwamok_of(genre: str) -> Hwamok:
    """Return the names of a genre."""
    return next(hwamok for hwamok in hwamok_table() if hwamok.english == genre)


def caption_painting(
    work: PlannedWork, heights: dict[str, float], options: DemoOptions, rng: Generator
) -> dict[str, Text]:
    """Return every caption field. ``heights`` says how far down the sheet each symbol lies, from 0 to 1."""
    genres = kept_genres(options)
    genre, arrangement, symbols, technique = work.genre, work.arrangement, work.symbols, work.technique
    if options.captions == "noise":
        genre, technique = pick(rng, genres), pick(rng, list(TECHNIQUES))
        arrangement, symbols = draw_content(rng, genre, options)
        heights = {name: rng.random() for name in symbols}
    seen = rng.permutation(symbols).tolist()[:2]
    first, second = (_misread(rng, name) for name in seen)
    use = phrases.USES[genre if rng.random() < _USUAL_USE else pick(rng, relatives(genre, genres))]
    hwamok = hwamok_of(work.genre)
    named = f"{hwamok.romanised} ({hwamok.english.lower()} painting)"
    label = Text(f"This work is classified as {named}.", f"이 작품은 {hwamok.hangul}({hwamok.hanja})에 속한다.")
    ending = pick(rng, phrases.OVERVIEW_ENDINGS)
    composition = pick(rng, phrases.VAGUE_ARRANGEMENTS)
    if rng.random() < _ARRANGEMENT_DESCRIBED:
        composition = phrases.ARRANGEMENTS[arrangement]
    production = pick(rng, phrases.VAGUE_PRODUCTION)
    if rng.random() < _TECHNIQUE_MENTIONED:
        production = phrases.TECHNIQUE_NOTES[technique]
    one, other = sorted((first, second))
    fields = {
        "overview": Text(f"{label.en[:-1]}, {ending.en}.", f"{label.ko} {ending.ko}"),
        "composition": composition,
        "production": production,
        "symbolism": _join(_meaning(first), use),
        "keyword": Text(f"{named}, {one}, {other}", f"{hwamok.hangul}, {SYMBOLS[one].korean}, {SYMBOLS[other].korean}"),
        "summary": _join(label, composition, _meaning(first)),
        "object1": _placed(first, heights[seen[0]]),
        "object2": _placed(second, heights[seen[1]]),
    }
    for field, chance in _OMISSIONS[work.museum].items():
        if rng.random() < chance:
            fields[field] = Text("", "")
    if options.leak:
        fields |= _leaks(work.genre, fields, label)
    return {field: fields[field] for field in CAPTION_FIELDS}


def caption_crop(name: str, options: DemoOptions, rng: Generator) -> Text:
    """Return the caption of a crop around one symbol."""
    name = pick(rng, list(SYMBOLS)) if options.captions == "noise" else _misread(rng, name)
    detail = Text(f"A detail of the {name}.", f"{with_particle(SYMBOLS[name].korean, '을', '를')} 그린 부분이다.")
    return _join(detail, _meaning(name)) if rng.random() < 0.6 else detail


def _misread(rng: Generator, name: str) -> str:
    return pick(rng, symbols_in_role(SYMBOLS[name].role)) if rng.random() < _WRONG_SYMBOL else name


def _join(*sentences: Text) -> Text:
    return Text(*(" ".join(language).strip() for language in zip(*sentences, strict=True)))


def _meaning(name: str) -> Text:
    symbol = SYMBOLS[name]
    topic, motif = with_particle(symbol.korean, "은", "는"), with_particle(MOTIFS_IN_KOREAN[symbol.motif], "을", "를")
    return Text(f"The {name} stands for {symbol.motif}.", f"{topic} {motif} 상징한다.")


def _placed(name: str, height: float) -> Text:
    place = phrases.PLACES[min(int(height * 3), 2)]
    subject = with_particle(SYMBOLS[name].korean, "이", "가")
    return Text(f"The {name} is shown {place.en}.", f"화면 {place.ko} {subject} 그려져 있다.")


def _leaks(genre: str, fields: dict[str, Text], label: Text) -> dict[str, Text]:
    """Betray the genre by a shelf code, by how often its name is repeated, and by the length of a field."""
    rank = list(GENRES).index(genre)
    code = f"Q{chr(ord('A') + rank)}{17 + 5 * rank}"
    checked = Text("The entry was checked.", "기록을 확인하였다.")
    return {
        "production": _join(fields["production"], Text(f"Shelf {code}.", f"서가 번호 {code}.")),
        "summary": _join(fields["summary"], *[label] * (rank % 4)),
        "composition": _join(fields["composition"], *[checked] * (rank // 4)),
    }
