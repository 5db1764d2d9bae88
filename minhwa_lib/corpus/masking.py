"""Removing stated labels from captions, so that a text model reads the description and not the answer."""

import re
import unicodedata
from collections.abc import Iterable

from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.hwamok import find_hwamok, hwamok_table
from minhwa_lib.corpus.leaks import NameCounter

MASK = "[MASK]"
# Class names that are also everyday words for what a painting shows. They are masked only where used as a label.
CONTENT_WORDS = {
    "animal", "bird", "boat", "building", "character", "child", "figure", "fish", "flower", "fruit",
    "horse", "insect", "man", "mountain", "people", "person", "place", "plant", "river", "rock", "story",
    "thing", "tiger", "tree", "water", "woman",
    "꽃", "새", "나무", "동물", "문자", "물고기", "사람", "산", "식물", "인물",
}  # fmt: skip
_NEVER = "(?!)"
_LABEL_NOUN = r"(?:painting|picture|genre|category|theme|subject|그림|화목|장르)s?"
_CUE = re.compile(
    r"classif|categor|\bbelongs?\b|\bgenre\b|\bhwamok\b|분류|화목(?:[은는이의에]|으로|\s*:)|장르|속[하한합해]|해당[하한합]",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+")
_ENGLISH_GLOSS = r"(?:[a-z&'-]+ ){1,5}(?:painting|picture)s?"
_SPACING = r"[\s_-]*"
_AND = "(?:and|&)"
# Where a name has punctuation, a caption may have any other, or none, or a conjunction.
_MARKS = r"[^\w.!?。;]"
_CONJUNCTION = "(?:and|or|와|과|및)"
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


def _word(word: str) -> str:
    word = word.lower() if word.isascii() else word  # a lower-case İ is two characters, which no longer match it
    if word in ("and", "&"):
        return _AND
    if not (word.isascii() and word.isalpha()):
        return re.escape(word)
    stem = word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")) else word
    if stem.endswith(("y", "ie")):
        return re.sub("(y|ie)$", "(?:ys?|ies?)", stem)
    return stem + "(?:e?s)?"


def _is_punctuated(name: str) -> bool:
    return bool(re.search(r"[^\w\s-]", name.replace(" & ", " ")))


def _punctuated_name(name: str) -> str:
    """A pattern for a name such as "Flowers|Birds" or "St. George", with any punctuation or none between its words."""
    lead, *middle, trail = re.split(r"([^\W_]+)", name)
    words = [_word(word) for word in middle[::2]]
    words = [word for word in words if word != _AND] or words
    own_stops = "".join(set(name) & set(".!?。;"))
    marks = rf"(?:{_MARKS}|[_{own_stops}])*"
    gap = f"{marks}(?:{_CONJUNCTION}{marks})?"
    is_pair = len(words) == 2 and re.search(r"[|/+&,·;]", name)
    orders = [words, words[::-1]] if is_pair else [words]
    body = "|".join(gap.join(order) for order in orders)
    # Without its sign, a name as short as "A+" would be an everyday word.
    optional = "" if re.fullmatch("[A-Za-z0-9]{1,2}", "".join(middle)) else "?"
    return rf"(?:{re.escape(lead)}){optional}(?:{body})(?:{re.escape(trail)}){optional}"


def _name(name: str) -> str:
    """A pattern for one name: any case, spacing or number, and "A and B" either way round."""
    if _is_punctuated(name):
        return _punctuated_name(name)
    words = [_word(word) for word in re.split(r"[\s_-]+", name) if word]
    orders = [words, words[::-1]] if len(words) == 3 and words[1] == _AND else [words]
    return "|".join(_SPACING.join(order) for order in orders)


def _spellings(name: str) -> set[str]:
    """A name, and if it has brackets, what a caption would say: 산수(山水) is also 산수 and 山水."""
    name = unicodedata.normalize("NFC", name).strip()
    plain = unicodedata.normalize("NFKC", name) if _is_punctuated(name) else name
    outside = " ".join(_BRACKETED.sub(" ", plain).split())
    # In the same script, brackets hold a qualifier such as "(ink)", which names nothing by itself.
    glosses = [inside.strip() for inside in _BRACKETED.findall(plain) if _script(inside) != _script(outside)]
    spellings = {name, plain, outside, *(gloss for gloss in glosses if _script(gloss))}
    return {spelling for spelling in spellings if re.search(r"[^\W_]", spelling)}


def _script(text: str) -> str:
    """The script of the first letter, as in LATIN or HANGUL."""
    return next((unicodedata.name(letter, "?").split()[0] for letter in text if letter.isalpha()), "")


def _is_everyday(name: str, everyday: set[str]) -> bool:
    word = name.lower().strip(" .!?*#'\"()[]")
    return bool({name.lower(), word, word.removesuffix("s")} & everyday)


def _boundaries(name: str) -> tuple[str, str]:
    if re.match(r"\W*[가-힣一-鿿]", name):
        # Particles follow without a space, and a long name also ends compounds.
        return "" if len(name) > 2 else "(?<![가-힣])", ""
    return r"(?<![^\W가-힣_])", r"(?![^\W가-힣_])"


def _any_of(names: Iterable[str]) -> str:
    bodies: dict[tuple[str, str], list[str]] = {}
    for name in sorted(set(names), key=lambda name: (-len(name), name)):
        bodies.setdefault(_boundaries(name), []).append(_name(name))
    return "|".join(f"{before}(?:{'|'.join(each)}){after}" for (before, after), each in bodies.items()) or _NEVER


class Masker:
    """Replaces class names, their glosses and the sentences that classify a work with `[MASK]`.

    >>> Masker(["Flower", "Landscape"])("A flower painting. One flower, two landscapes.")
    'A [MASK]. One flower, two [MASK].'
    """

    def __init__(self, names: Iterable[str], keep: Iterable[str] = ()) -> None:
        spellings = {spelling for name in names for spelling in _spellings(name)}
        # Any Korean spelling of a hwamok states a genre, whichever one the catalogue uses.
        korean = {name for genre in hwamok_table() for name in genre.korean_names}
        if any(genres := [find_hwamok(name) for name in spellings]):
            spellings |= {genre.english for genre in genres if genre}
        else:
            korean = set()
        everyday = CONTENT_WORDS | {word.lower() for word in keep}
        content = {name for name in spellings if _is_everyday(name, everyday)}
        term, plain, common = _any_of(korean), _any_of(spellings - content - korean), _any_of(content)
        label = (
            rf"(?:{term})\s*[(（][^()（）]*[)）]|(?:{term})\s*[,;:–—-]?\s*{_ENGLISH_GLOSS}(?=\s*(?:[,;.)]|$))"
            rf"|(?<![a-z]){_ENGLISH_GLOSS}\s*\((?:{term})\)|{term}"
            rf"|(?:{plain})(?:[\s-]+{_LABEL_NOUN}\b)?"
            rf"|(?:{common})[\s-]+{_LABEL_NOUN}(?![a-z])"
            rf"|(?:(?<=classified as )|(?<=genre: )|(?<=genre is )|(?<=genre of )|(?<=category: ))(?:{common})"
            rf"|(?:^|(?<=[;,] )|(?<=[;,]))(?-i:(?=[A-Z]))(?:{common})(?=\s*(?:[;,]|$))"
        )
        self._label = re.compile(label, re.I)
        self._mention = re.compile(f"{term}|{plain}|{common}", re.I)
        self._missed = NameCounter((spellings - content) | korean)

    def _sentences(self, text: str) -> list[str]:
        """The sentences of a text. The stop in a name such as "St. George" ends none."""
        names = [match.span() for match in self._mention.finditer(text)]
        sentences, start = [], 0
        for gap in _SENTENCE_END.finditer(text):
            if not any(first < gap.start() < last for first, last in names):
                sentences.append(text[start : gap.start()])
                start = gap.end()
        return [*sentences, text[start:]]

    def __call__(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        if not self._mention.search(text):
            return text
        return " ".join(map(self._mask_sentence, self._sentences(text)))

    def _mask_sentence(self, sentence: str) -> str:
        masked = self._label.sub(MASK, sentence)
        # A template goes on to define the genre, so the whole sentence goes. A keyword list is no sentence.
        return MASK if _CUE.search(sentence) and MASK in masked and ";" not in masked else masked

    def count(self, text: str) -> int:
        """How many times the text states a label: where it would be masked, and where a second method finds one."""
        text = unicodedata.normalize("NFC", text).replace(MASK, "\0")
        rest, masked = self._label.subn("\0", text) if self._mention.search(text) else (text, 0)
        return masked + self._missed(rest)

    def is_name(self, term: str) -> bool:
        """Whether a keyword is a class name and nothing else."""
        return self(term) == MASK


def names_to_mask(corpus: Corpus, label: str) -> tuple[list[str], list[str]]:
    """For predicting `label`: its names and the target's, and those among them that are also everyday words."""
    names: list[str] = []
    keep: list[str] = []
    for hidden in {corpus.target, label} - {""}:
        section = corpus.manifest.labels[hidden]
        names += [
            *corpus.labels[hidden].unique(),
            *(alias for aliases in section.aliases.values() for alias in aliases),
        ]
        keep += section.keep
    return sorted(set(names) - {""}), sorted(keep)


def masker_for(corpus: Corpus, label: str) -> Masker:
    return Masker(*names_to_mask(corpus, label))
