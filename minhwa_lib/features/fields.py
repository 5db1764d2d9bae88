"""Caption columns sorted into fields and languages, and their embeddings."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from minhwa_lib.corpus.manifest import Caption
from minhwa_lib.features.choice import Encoders

LANGUAGES = {"en": "English", "ko": "Korean"}
_EAST_ASIAN = re.compile(r"[ᄀ-ᇿ぀-ヿ㄰-㆏一-鿿가-힣]")


def language_of(text: str) -> str:
    """Korean for any text with more than a trace of an East Asian script."""
    return "ko" if len(_EAST_ASIAN.findall(text)) > 0.05 * len(text) else "en"


def mean_of_fields(fields: np.ndarray) -> np.ndarray:
    """Average the fields that a row has. A row with none stays NaN."""
    present = (~np.isnan(fields)).sum(1, dtype=np.float32)
    return np.nansum(fields, 1) / np.where(present > 0, present, np.nan)


@dataclass(frozen=True)
class FieldTexts:
    """For each language, an array of rows by fields, with the empty string where there is no text."""

    names: list[str]
    texts: dict[str, np.ndarray]

    @classmethod
    def sort(cls, captions: pd.DataFrame, sections: Sequence[Caption], mask: Callable[[str], str] = str) -> Self:
        """A cell of no stated language goes by its script as written: a mask is in no language."""
        names = list(dict.fromkeys(section.field or section.column for section in sections))
        texts = {language: np.full((len(captions), len(names)), "", object) for language in LANGUAGES}
        for section in sections:
            column = names.index(section.field or section.column)
            for row, text in enumerate(captions[section.column]):
                if text:
                    cells = texts[section.language or language_of(text)]
                    cells[row, column] = f"{cells[row, column]} {mask(text)}".strip()
        return cls(names, texts)

    @property
    def languages(self) -> list[str]:
        return [language for language, cells in self.texts.items() if (cells != "").any()]

    def embed(self, encoders: Encoders, languages: Sequence[str] = ()) -> np.ndarray:
        """Rows by fields by the languages' embeddings end to end. What is absent is NaN, not a vector."""
        channels = []
        for language in languages or self.languages:
            cells = self.texts[language]
            # The empty text gives the width when nothing else does.
            vectors = encoders.reader_of(language)([*cells[cells != ""], ""])
            channel = np.full((*cells.shape, vectors.shape[1]), np.nan, np.float32)
            channel[cells != ""] = vectors[:-1]
            channels.append(channel)
        return np.concatenate(channels, -1)
