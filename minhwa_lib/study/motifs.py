"""Every motif in every work: the one presence score and the one map that the product shows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from minhwa_lib.corpus.decisions import Held, same_place
from minhwa_lib.corpus.vocabulary import Vocabulary
from minhwa_lib.features.extraction import ByContent
from minhwa_lib.features.siglip import Siglip
from minhwa_lib.features.store import Arrays, cached, nested, under
from minhwa_lib.motifs import LIKELY, Hits, Known, Motif, MotifIndex, Space, places
from minhwa_lib.motifs.glossary import glossary_of, shipped_glossary
from minhwa_lib.motifs.known import Place
from minhwa_lib.motifs.repertoire import EVERY_FOLD, Repertoire, learnt_forms, motif_key, word_forms
from minhwa_lib.protocols.bags import Bags, bag_vocabularies
from minhwa_lib.study.boxes import crop_boxes
from minhwa_lib.study.fits import Fits

WELL_CATALOGUED = 0.5  # if this share of the works list their objects, only the catalogue's own terms are offered


class _Mention(NamedTuple):
    """A painting's keyword, or a crop's if `crop` is not -1."""

    name: str
    row: int
    crop: int


def known_from(judged: Iterable[Held], rows: Mapping[str, int]) -> Known:
    """What was decided of one motif at the desk. A rejected hit rules out a place, and a rejected keyword a work."""
    absent, boxes, rejected = list[int](), list[Place](), list[Place]()
    for (work,), decision in (each for each in judged if each.ids[0] in rows):
        if decision.box is None:
            absent.append(rows[work])
        else:
            (rejected if decision.choice == "reject" else boxes).append((rows[work], decision.box))
    return Known((), tuple(sorted(absent)), tuple(sorted(boxes)), tuple(sorted(rejected)))


def _index_arrays(pictures: list[ByContent], encoder: Siglip, _rivals: Sequence[Motif]) -> Arrays:
    index = MotifIndex.build([each.picture for each in pictures], encoder)
    arrays = {"frames": index.frames, "shapes": index.shapes, "codes": np.asarray(index.codes)}
    return arrays | nested("space", index.space.arrays)


def _scores(repertoire: Repertoire, index: MotifIndex, folds: np.ndarray) -> Arrays:
    return {"scores": repertoire.scores(index, folds)}


class Motifs:
    """The catalogue's commonest terms, those judged at the desk, and the glossary's motifs, as columns.

    Each is asked for by name, and sharpened by the keywords, boxes and judgements of the works in the other folds.
    """

    def __init__(self, fits: Fits) -> None:
        self._fits, self._design = fits, fits.design
        self.glossary = glossary_of(fits.design.corpus)
        self._mentions: dict[str, list[_Mention]] = defaultdict(list)
        for mention in self._catalogue():
            self._mentions[motif_key(mention.name, self.glossary)].append(mention)
        names = {key: mentions[0].name for key, mentions in self._mentions.items()}
        self._judged: dict[str, list[Held]] = defaultdict(list)
        for each in sorted(fits.design.corpus.decisions.of("mark", "keyword"), key=lambda each: each.decision.subject):
            self._judged[key := motif_key(each.decision.subject, self.glossary)].append(each)
            names.setdefault(key, each.decision.subject)
        self._taught = len(names)
        for motif in self.glossary:
            names.setdefault(motif_key(motif.name, self.glossary), motif.name)
        self.names = list(names.values())
        self._columns = {key: column for column, key in enumerate(names)}

    def _catalogue(self) -> Iterator[_Mention]:
        """The mentions of the commonest terms in the first inventory and the first vocabulary of the crops."""

        def common(terms: Vocabulary, written: list[str], also: Sequence[int] = ()) -> Iterator[tuple[str, int]]:
            chosen = {*terms.frequent(range(len(terms.mentions))), *also}
            chosen = {term for term in chosen if terms.names[term] == written[term]}  # or it is withheld
            for bag, named in enumerate(terms.mentions):
                yield from ((written[term], bag) for term in named if term in chosen)

        design = self._design
        for vocabulary in bag_vocabularies(design)[:1]:
            bags = Bags(design, vocabulary)
            for name, bag in common(bags.terms, bags.written, bags.columns.tolist()):
                if bags.rows[bag] >= 0:
                    yield _Mention(name, int(bags.rows[bag]), bag if bags.from_crops else -1)
        for vocabulary in list(design.corpus.inventory)[:1] if len(design.corpus.crops) else ():
            written = design.written_inventory(vocabulary).names
            yield from (_Mention(name, row, -1) for name, row in common(design.inventory(vocabulary), written))

    def column(self, word: str) -> int | None:
        """The position in `names` of the motif that a word names, in any of its spellings."""
        return self._columns.get(motif_key(word, self.glossary))

    def _marks(self, in_crops: bool) -> np.ndarray:
        marks = np.zeros((len(self._design.corpus), len(self.names)), bool)
        for column, mentions in enumerate(self._mentions.values()):
            marks[[each.row for each in mentions if (each.crop >= 0) == in_crops], column] = True
        return marks

    @cached_property
    def listed(self) -> np.ndarray:
        """Works by motifs: true where the work's keywords name the motif."""
        return self._marks(in_crops=False)

    @cached_property
    def cropped(self) -> np.ndarray:
        return self._marks(in_crops=True)

    @cached_property
    def _decided(self) -> dict[int, Known]:
        rows = {work: row for row, work in enumerate(self._design.ids)}
        return {self._columns[key]: known_from(judged, rows) for key, judged in self._judged.items()}

    @cached_property
    def confirmed(self) -> np.ndarray:
        """True where the motif was confirmed at the desk, even if the work has no list for it to join."""
        marks = np.zeros_like(self.listed)
        for column, known in self._decided.items():
            marks[[row for row, _ in known.boxes], column] = True
        return marks

    @cached_property
    def refused(self) -> np.ndarray:
        """True where the motif, or a hit of it, was rejected at the desk."""
        marks = np.zeros_like(self.listed)
        for column, known in self._decided.items():
            marks[[*known.absent, *(row for row, _ in known.rejected)], column] = True
        return marks

    @cached_property
    def named(self) -> np.ndarray:
        return self.listed | self.cropped | self.confirmed

    @cached_property
    def in_use(self) -> np.ndarray:
        """The motifs that the lists name of their own accord. No list left out a word that came from the desk."""
        return (self.listed & ~self.confirmed).any(0)

    @cached_property
    def has_a_list(self) -> np.ndarray:
        return (self._design.corpus.inventory.iloc[:, :1] != "").any(axis=1).to_numpy()

    @cached_property
    def index(self) -> MotifIndex:
        features = self._fits.features
        encoder, pictures = features.encoders.multilingual, list(map(ByContent, features.corpus.pictures))
        arrays = cached(_index_arrays, pictures, encoder, shipped_glossary().motifs)
        return MotifIndex(
            Space(encoder.name, **under("space", arrays)), arrays["frames"], arrays["shapes"], arrays["codes"]
        )

    @cached_property
    def _boxes(self) -> np.ndarray:
        """Each crop's box in pixels of its painting's scan, or NaN."""
        fractions = crop_boxes(self._fits.features)
        origin, size = np.split(self.index.frames[self._design.corpus.crop_rows], 2, axis=1)
        return np.c_[origin + fractions[:, :2] * size, fractions[:, 2:] * size]

    def known(self, column: int, held_fold: int = EVERY_FOLD) -> Known:
        """What the works outside a fold say of a motif. A list that omits it counts only if other lists have it."""
        groups = self._design.groups
        teaching = ~np.isin(groups, groups[self._design.folds == held_fold]) | (held_fold == EVERY_FOLD)
        in_use = (self.listed & ~self.confirmed)[teaching, column].any()
        mentions = list(self._mentions.values())[column] if column < len(self._mentions) else []
        located = [each for each in mentions if each.crop >= 0 and np.isfinite(self._boxes[each.crop]).all()]
        omitted = self.has_a_list & ~self.named[:, column] & in_use
        decided = self._decided.get(column, Known())
        boxes = [(each.row, tuple(self._boxes[each.crop].tolist())) for each in located]
        # In a collection with crops, a confirmed box has become one of them.
        boxes += [
            (row, box) for row, box in decided.boxes if not any(row == r and same_place(box, b) for r, b in boxes)
        ]
        return Known(
            present=np.flatnonzero(self.named[:, column]).tolist(),
            absent=sorted({*np.flatnonzero(omitted).tolist(), *decided.absent}),
            boxes=boxes,
            rejected=decided.rejected,
        ).among(np.flatnonzero(teaching).tolist())

    @cached_property
    def repertoire(self) -> Repertoire:
        design, space, encoder = self._design, self.index.space, self._fits.features.encoders.multilingual
        by_word = cached(word_forms, self.index, encoder, self.names, self.glossary.motifs)["forms"]
        folds = [*range(design.folds.max() + 1), EVERY_FOLD]
        forms = np.repeat(by_word[:, None], len(folds), axis=1)
        for column in range(self._taught):
            lessons = [self.known(column, fold) for fold in folds]
            forms[column] = cached(learnt_forms, self.index, lessons, by_word[column])["forms"]
        return Repertoire(space, forms)

    @cached_property
    def scores(self) -> np.ndarray:
        """Works by motifs, from 0 to 1. A motif is likely from one half."""
        return cached(_scores, self.repertoire, self.index, self._design.folds)["scores"]

    @property
    def likely(self) -> np.ndarray:
        return self.scores >= LIKELY

    @cached_property
    def offered(self) -> np.ndarray:
        """The columns worth showing unasked: the catalogue's terms and, if it has few, whatever is likely anywhere."""
        offered = self.named.any(0)
        if self.has_a_list.mean() < WELL_CATALOGUED:
            offered = offered | self.likely.any(0)
        return np.flatnonzero(offered)

    def hits(self, name: str) -> Hits:
        """Each work's map and places for one of `names`."""
        return self.repertoire.hits(self.index, self.names.index(name), self._design.folds, self.scores)

    def on_patch_grid(self, words: Sequence[str]) -> np.ndarray:
        """Logits on the patch encoder's grid: works by rows by columns by words. An unknown word's map is flat."""
        grid, columns = self._fits.features.grid, [self.column(word) for word in words]
        found = np.array([column is not None for column in columns], bool)
        wanted = np.array([column for column in columns if column is not None], int)
        maps = np.full((len(self.index), *grid, len(words)), -np.inf, np.float16)
        for row, fold in enumerate(self._design.folds):
            maps[row][..., found] = places.on_grid(self.repertoire.maps(self.index, row, fold, wanted), grid)
        return maps
