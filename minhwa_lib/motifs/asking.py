"""Making a query from a word, a detail of a picture, or both."""

import numpy as np

from minhwa_lib._util.errors import InputError
from minhwa_lib.corpus.images import Box, Picture
from minhwa_lib.features.siglip import Siglip
from minhwa_lib.motifs.details import detail_query, indexed_example, picture_example
from minhwa_lib.motifs.glossary import Glossary, shipped_glossary
from minhwa_lib.motifs.index import MotifIndex
from minhwa_lib.motifs.query import Query, blend
from minhwa_lib.motifs.space import Space
from minhwa_lib.motifs.words import word_direction

MAX_CHARACTERS = 1000
RIVALRY = 0.5  # how much of a region's match with other words counts against it
THRESHOLD, SLOPE = 0.215, 22.0  # the match with a word that is just likely, and logits per unit of match


def direction_query(space: Space, direction: np.ndarray) -> Query:
    """Look for the regions that lie along a unit direction of the encoder's."""
    weights, bias = space.linear_form(direction, RIVALRY)
    return Query((SLOPE * weights).astype(np.float32), SLOPE * (bias - THRESHOLD), space.key)


def ask(
    index: MotifIndex, encoder: Siglip, word: str = "", detail: Picture | None = None, glossary: Glossary | None = None
) -> Query:
    """A query by a word, by a detail, or by both.

    Parameters
    ----------
    index
        The works to search. The query also runs on any index with the same space.
    encoder
        The one that the index was built with, on any device.
    word
        A name from the glossary, or any other word or phrase, in Korean or English.
    detail
        Any image file with a box on it, in pixels of the upright scan. With no box, the file is a cut-out.
    glossary
        By default, the shipped one.
    """
    space = index.space
    space.check_encoder(encoder)
    if len(word) > MAX_CHARACTERS:
        raise InputError(f"the query is over the limit of {MAX_CHARACTERS:,} characters")
    queries = []
    if detail:
        queries.append(detail_query(index, picture_example(space, encoder, detail)))
    if any(map(str.isalnum, word)):
        glossary = shipped_glossary() if glossary is None else glossary
        queries.append(direction_query(space, word_direction(word, encoder.text, glossary)))
    if not queries:
        raise InputError("the query is empty; give a word, or a detail of a picture")
    return blend(queries)


def ask_like(index: MotifIndex, row: int, box: Box) -> Query:
    """A query by a detail of a work that is in the index. It needs neither the encoder nor the scan.

    Parameters
    ----------
    index, row
        The work.
    box
        In pixels of its upright scan.
    """
    return detail_query(index, indexed_example(index, row, box))
