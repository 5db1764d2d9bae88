"""Motif search on a finished run. It needs neither the collection nor PyTorch."""

from functools import cached_property
from pathlib import Path

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.images import Box, Picture
from minhwa_lib.deploy.saved import Saved
from minhwa_lib.features.siglip import Siglip
from minhwa_lib.motifs import Glossary, Hits, Known, MotifIndex, ask, ask_like, blend, find, learn
from minhwa_lib.motifs.repertoire import motif_key

FOLDER = "motifs"


class MotifFinder:
    """`ids` and `names` are the works', in the order of the rows of `index`."""

    def __init__(self, run: str | Path, device: str = "auto") -> None:
        if not Path(run, FOLDER).is_dir():
            raise InputError(f"{run}: this run has no motif index; build it with the `motifs` chapter")
        self.saved, self.index, self._device = Saved.read(run, FOLDER), MotifIndex.load(Path(run, FOLDER)), device
        description = self.saved.description
        self.ids = [work.id for work in description.works]
        self.names = [work.name for work in description.works]
        self.glossary = Glossary(description.glossary)
        self._columns = {motif_key(name, self.glossary): n for n, name in enumerate(description.indexed_objects)}

    @cached_property
    def encoder(self) -> Siglip:
        return self.saved.multilingual(self._device)

    def hits(
        self,
        word: str = "",
        detail: Picture | None = None,
        like: tuple[int, Box] | None = None,
        known: Known | None = None,
    ) -> Hits:
        """Search by a word, by a `detail` of any image, by a box on an indexed work (`like`), or by several at once.

        A motif that the run has scored, asked for alone, gets the scores that the book shows. `known` sharpens it.
        """
        index, queries = self.index, []
        column = self._columns.get(motif_key(word, self.glossary))
        if column is not None:
            repertoire, arrays = self.saved.repertoire, self.saved.arrays
            if not (detail or like or known):
                return repertoire.hits(index, column, arrays["index/folds"], arrays["index/objects"])
            queries.append(repertoire.query(column))
        elif word or not (detail or like):
            queries.append(ask(index, self.encoder, word, glossary=self.glossary))
        if detail:
            queries.append(ask(index, self.encoder, detail=detail))
        if like:
            queries.append(ask_like(index, *like))
        query = blend(queries)
        return find(index, learn(index, known, query) if known else query)
