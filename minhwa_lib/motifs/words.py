"""From words to directions among the regions."""

from collections.abc import Sequence

import numpy as np

from minhwa_lib.features.fields import language_of
from minhwa_lib.features.prompts import TEMPLATES
from minhwa_lib.features.store import unit
from minhwa_lib.features.text import TextEncoder
from minhwa_lib.motifs.glossary import Glossary

# What pictures commonly show. A word is measured from the middle of these, and has to outdo them in a region.
COMMON_THINGS = {
    "en": """
        person man woman child face hand foot hair clothing robe hat shoe animal bird fish insect horse dog cat cow
        sheep tree leaves branch flower grass fruit food plant mountain hill rock ground field road water river sea sky
        cloud mist sun building house roof wall window door floor room bridge boat cart furniture table chair bed
        curtain cloth pot cup book tool weapon instrument jewellery pattern text calligraphy seal frame paper background
        shadow painting landscape crowd
    """,
    "ko": """
        사람 남자 여자 아이 얼굴 손 옷 모자 동물 새 물고기 곤충 고양이 나무 꽃 풀 과일 산 바위
        길 바다 하늘 구름 건물 지붕 창문 수레 가구 의자 그릇 책 악기 무늬 글씨 종이 풍경
    """,
}
ENGLISH_SHARE, KOREAN_SHARE = 1.75, 0.5  # of a motif's names, beside its phrase; many Korean ones have two meanings


def _embed(names: Sequence[str], language: str, encoder: TextEncoder) -> np.ndarray:
    templates = TEMPLATES["object", language]
    embeddings = encoder([template.format(name) for name in names for template in templates])
    return unit(embeddings.reshape(len(names), len(templates), -1).mean(1))


def _middle(language: str, encoder: TextEncoder) -> np.ndarray:
    return _embed(COMMON_THINGS[language].split(), language, encoder).mean(0)


def _name_direction(name: str, encoder: TextEncoder) -> np.ndarray:
    language = language_of(name)
    return unit(_embed([name], language, encoder)[0] - _middle(language, encoder))


def phrase_directions(phrases: Sequence[str], encoder: TextEncoder) -> np.ndarray:
    """One unit vector for each phrase, read as it is written."""
    middles = {language: _middle(language, encoder) for language in set(map(language_of, phrases))}
    return unit(encoder(phrases) - [middles[language_of(phrase)] for phrase in phrases])


def common_directions(encoder: TextEncoder) -> np.ndarray:
    """One unit vector for each of the common things."""
    embeddings = _embed(COMMON_THINGS["en"].split(), "en", encoder)
    return unit(embeddings - embeddings.mean(0))


def word_direction(word: str, encoder: TextEncoder, glossary: Glossary) -> np.ndarray:
    """A unit vector that is the same for every name of a motif in the glossary. Any other word is read as it is."""
    motif = glossary.find(word)
    if motif is None:
        return _name_direction(" ".join(word.replace("_", " ").split()), encoder)
    names = [(motif.english, ENGLISH_SHARE), (motif.korean, KOREAN_SHARE)]
    parts = [share * _name_direction(name, encoder) for name, share in names if name]
    if motif.phrase:
        parts.append(phrase_directions([motif.phrase], encoder)[0])
    return unit(np.sum(parts, 0))
