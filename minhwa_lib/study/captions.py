"""The captions of a corpus, masked and embedded."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property

import numpy as np
import pandas as pd

from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.masking import masker_for
from minhwa_lib.features.choice import Encoders
from minhwa_lib.features.fields import LANGUAGES, FieldTexts


class Captions:
    """Whenever a label is given, its class names are masked along with the target's."""

    def __init__(self, corpus: Corpus, encoders: Encoders) -> None:
        self._corpus, self._encoders = corpus, encoders
        self._texts: dict[str, FieldTexts] = {}
        self._latest: dict[tuple[str, ...], np.ndarray] = {}  # only one is held, as a large corpus's are 140 MB

    @cached_property
    def written(self) -> FieldTexts:
        return FieldTexts.sort(self._corpus.captions, self._corpus.manifest.captions)

    @cached_property
    def masked(self) -> pd.DataFrame:
        """The caption columns without the names of the target's classes."""
        return self._corpus.captions.map(cache(masker_for(self._corpus, self._corpus.target)))

    def fields(self, label: str = "", languages: Sequence[str] = ()) -> np.ndarray:
        """Paintings by caption fields by embedding, NaN where a field is empty."""
        corpus = self._corpus
        label = label if label in corpus.labels else corpus.target
        if label not in self._texts:
            mask = cache(masker_for(corpus, label))
            self._texts[label] = FieldTexts.sort(corpus.captions, corpus.manifest.captions, mask)
        key = label, *languages
        if key not in self._latest:
            self._latest = {key: self._texts[label].embed(self._encoders, languages)}
        return self._latest[key]

    def ablations(self) -> Iterator[tuple[str, np.ndarray]]:
        """The embeddings without each field, and in each language alone, where there are several."""
        names, languages = self.written.names, self.written.languages
        for position, name in enumerate(names if len(names) > 1 else []):
            yield f"without {name}", np.delete(self.fields(), position, 1)
        for language in languages if len(languages) > 1 else []:
            yield f"{LANGUAGES[language]} only", self.fields(languages=[language])

    @cached_property
    def of_crops(self) -> FieldTexts:
        section = self._corpus.manifest.crops
        return FieldTexts.sort(self._corpus.crop_captions, section.captions if section else [])

    def encode(self) -> None:
        """Fill the store with every caption embedding that the chapters will ask for."""
        if self.written.languages:
            for label in self._corpus.manifest.labels:
                self.fields(label)
        if self.of_crops.languages:
            self.of_crops.embed(self._encoders)
