"""The symbols, genres and eras of the demo, with the words that describe them."""

from dataclasses import dataclass

ERAS = ("late Joseon", "colonial period", "post-liberation")
TECHNIQUES = {"colour": 0.66, "light wash": 0.2, "ink": 0.14}
CAPTION_FIELDS = ("overview", "composition", "production", "symbolism", "keyword", "summary", "object1", "object2")
LIST_SEPARATOR = "; "

MOTIFS_IN_KOREAN = {
    "longevity": "장수",
    "wealth": "부귀",
    "marital harmony": "부부 화합",
    "fertility": "다산",
    "success": "출세",
    "integrity": "절개",
    "protection": "벽사",
    "good news": "기쁜 소식",
    "learning": "학문",
    "seclusion": "은일",
}


@dataclass(frozen=True)
class Symbol:
    """A kind of symbol: its Korean name, the role it plays in a composition, and what it means."""

    korean: str
    role: str
    motif: str


SYMBOLS = {
    "peony": Symbol("모란", "bloom", "wealth"),
    "lotus": Symbol("연꽃", "bloom", "fertility"),
    "plum blossom": Symbol("매화", "bloom", "integrity"),
    "chrysanthemum": Symbol("국화", "bloom", "seclusion"),
    "magpie": Symbol("까치", "bird", "good news"),
    "pheasant": Symbol("꿩", "bird", "marital harmony"),
    "duck": Symbol("오리", "bird", "marital harmony"),
    "crane": Symbol("학", "bird", "longevity"),
    "butterfly": Symbol("나비", "insect", "marital harmony"),
    "dragonfly": Symbol("잠자리", "insect", "good news"),
    "grasshopper": Symbol("메뚜기", "insect", "fertility"),
    "carp": Symbol("잉어", "fish", "success"),
    "crab": Symbol("게", "fish", "success"),
    "shrimp": Symbol("새우", "fish", "longevity"),
    "pavilion": Symbol("정자", "structure", "seclusion"),
    "pagoda": Symbol("탑", "structure", "protection"),
    "boat": Symbol("배", "structure", "seclusion"),
    "pine": Symbol("소나무", "tree", "longevity"),
    "willow": Symbol("버드나무", "tree", "good news"),
    "bamboo": Symbol("대나무", "tree", "integrity"),
    "vase": Symbol("화병", "vessel", "wealth"),
    "book": Symbol("책", "vessel", "learning"),
    "fan": Symbol("부채", "vessel", "learning"),
    "peach": Symbol("복숭아", "fruit", "longevity"),
    "grape": Symbol("포도", "fruit", "fertility"),
    "watermelon": Symbol("수박", "fruit", "fertility"),
    "scholar": Symbol("선비", "person", "learning"),
    "immortal": Symbol("신선", "person", "longevity"),
    "tiger": Symbol("호랑이", "beast", "protection"),
    "deer": Symbol("사슴", "beast", "wealth"),
    "turtle": Symbol("거북", "beast", "longevity"),
    "dragon": Symbol("용", "beast", "protection"),
    "sun": Symbol("해", "sky", "success"),
    "moon": Symbol("달", "sky", "marital harmony"),
}

# A painting holds one symbol of each of its family's roles, so a list of objects names the family and no more.
FAMILY_ROLES = {
    "garden": ("bloom", "bird", "insect"),
    "waterside": ("fish", "structure", "tree"),
    "study": ("vessel", "fruit", "bloom"),
    "legend": ("person", "beast", "tree"),
}


@dataclass(frozen=True)
class Genre:
    """One hwamok.

    ``published_count`` is its size in the MinhwaNet corpus, ``neighbour`` the relative whose composition it
    sometimes borrows, and ``telltales`` the symbols that are its alone when the inventory decides the genre.
    """

    published_count: int
    family: str
    theme: str
    neighbour: str
    telltales: tuple[str, str]


_NATURE = "animals and plants"
GENRES = {
    "Bird-and-flower": Genre(826, "garden", _NATURE, "Flower", ("pheasant", "plum blossom")),
    "Character": Genre(683, "garden", "letters", "Composite", ("magpie", "bamboo")),
    "Landscape": Genre(586, "waterside", "scenery", "Architecture", ("boat", "willow")),
    "Fish-and-crab": Genre(235, "waterside", _NATURE, "Landscape", ("carp", "crab")),
    "Composite": Genre(185, "garden", "still life", "Bird-and-flower", ("duck", "shrimp")),
    "Flower": Genre(183, "garden", _NATURE, "Bird-and-flower", ("peony", "butterfly")),
    "Vessels-and-implements": Genre(149, "study", "still life", "Fruit-and-vegetable", ("book", "vase")),
    "Figure": Genre(116, "legend", "people", "Narrative", ("scholar", "fan")),
    "Narrative": Genre(86, "legend", "people", "Figure", ("lotus", "turtle")),
    "Auspicious-animal": Genre(71, "legend", _NATURE, "Animal", ("dragon", "crane")),
    "Fruit-and-vegetable": Genre(57, "study", _NATURE, "Scholar-stone", ("grape", "watermelon")),
    "Animal": Genre(49, "legend", _NATURE, "Auspicious-animal", ("tiger", "deer")),
    "Scholar-stone": Genre(49, "study", "scenery", "Fruit-and-vegetable", ("chrysanthemum", "pine")),
    "Grass-and-insect": Genre(49, "garden", _NATURE, "Flower", ("grasshopper", "dragonfly")),
    "Daoist-figure": Genre(47, "legend", "people", "Figure", ("immortal", "peach")),
    "Architecture": Genre(40, "waterside", "scenery", "Landscape", ("pavilion", "pagoda")),
}


def symbols_in_role(role: str) -> list[str]:
    """Return the symbols that can play a role."""
    return [name for name, symbol in SYMBOLS.items() if symbol.role == role]


def relatives(genre: str, among: list[str]) -> list[str]:
    """Return the genres of the same family, ``genre`` included."""
    return [other for other in among if GENRES[other].family == GENRES[genre].family]
