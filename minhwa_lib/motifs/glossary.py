"""The names of motifs in Korean, Hanja and English, and how to describe each to the encoder."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.resources import DATA
from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.finding import Finder
from minhwa_lib.corpus.tables import find_columns, read_table
from minhwa_lib.corpus.vocabulary import normalise

SHIPPED_GLOSSARY = DATA / "motifs.csv"


@dataclass(frozen=True)
class Motif:
    """One row of a glossary. What the row leaves out is empty. The shipped meanings are model-written."""

    korean: str = ""
    hanja: str = ""
    english: str = ""
    synonyms: tuple[str, ...] = ()
    phrase: str = ""
    meaning: str = ""
    group: str = ""

    @property
    def name(self) -> str:
        return self.english or self.korean


def _key(word: str) -> str:
    return normalise(unicodedata.normalize("NFKC", word))  # Korean keyboards type compatibility forms of Hanja


class Glossary:
    """Motifs by any of their names. A main name beats a synonym, and an earlier motif beats a later one.

    Parameters
    ----------
    motifs
        Its rows, in order.
    """

    def __init__(self, motifs: Iterable[Motif]) -> None:
        self.motifs = tuple(motifs)
        names = [(name, motif) for motif in self.motifs for name in (motif.korean, motif.english, motif.hanja)]
        names += [(name, motif) for motif in self.motifs for name in motif.synonyms]
        self._by_name = {_key(name): motif for name, motif in reversed(names) if name}

    def __iter__(self) -> Iterator[Motif]:
        return iter(self.motifs)

    def __len__(self) -> int:
        return len(self.motifs)

    def find(self, word: str) -> Motif | None:
        """The motif that a word names, whatever its case or number, or None.

        Parameters
        ----------
        word
            In Korean, Hanja or English.
        """
        return self._by_name.get(_key(word))

    def extended(self, other: "Glossary") -> "Glossary":
        """This glossary with another's motifs, which win every name that the two share.

        Parameters
        ----------
        other
            A motif of ours whose Korean and English names it both takes is dropped.
        """
        kept = [motif for motif in self if not all(other.find(name) for name in (motif.korean, motif.english) if name)]
        joined = Glossary([*other, *kept])
        joined._by_name |= other._by_name
        return joined


def _read(path: Path, encoding: str = "utf-8") -> Glossary:
    names = [each.name for each in fields(Motif)]
    table = read_table(path, encoding, names)
    columns = {name: found[0] for name in names if (found := find_columns(table, name))}
    if not {"korean", "english"} & set(columns):
        raise InputError(f"{path}: a glossary needs a column `korean` or `english`; it may have {', '.join(names)}")
    motifs = []
    for number, row in table.iterrows():
        cells = {name: row[column].strip() for name, column in columns.items()}
        synonyms = tuple(filter(None, map(str.strip, cells.pop("synonyms", "").split(";"))))
        motif = Motif(synonyms=synonyms, **cells)
        if not motif.name:
            raise InputError(f"{path}: row {number} has neither a Korean nor an English name")
        motifs.append(motif)
    return Glossary(motifs)


@cache
def shipped_glossary() -> Glossary:
    return _read(SHIPPED_GLOSSARY)


def load_glossary(path: Path | None = None, *, replace: bool = False, encoding: str = "utf-8") -> Glossary:
    """The shipped glossary, extended or replaced by a user's table.

    Parameters
    ----------
    path
        A table with some of the columns of `data_manifest/motifs.csv`, among them `korean` or `english`.
    replace
        Whether to use that table alone.
    encoding
        Of that table, if it is a text file.

    Examples
    --------
    >>> load_glossary().find("배").english
    'boat'
    """
    if path is None:
        return shipped_glossary()
    own = _read(path, encoding)
    return own if replace else shipped_glossary().extended(own)


def glossary_of(corpus: Corpus) -> Glossary:
    """The glossary that a collection's manifest asks for."""
    manifest = corpus.manifest
    file = Finder(corpus.path.parent).path(manifest.glossary) if manifest.glossary else None
    return load_glossary(file, replace=manifest.replace_glossary, encoding=manifest.encoding)
