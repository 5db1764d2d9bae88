"""The plan of a study: which rows are one work, their folds, and each protocol's splits. It needs no model."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib.corpus.corpus import Corpus
from minhwa_lib.corpus.manifest import Terms
from minhwa_lib.corpus.masking import masker_for
from minhwa_lib.corpus.vocabulary import Vocabulary, build_vocabulary
from minhwa_lib.protocols.disclosure import Disclosure
from minhwa_lib.protocols.splits import FOLDS, PROTOCOLS, Protocol, deal, dominant_source, make_protocol, merge_groups


class Design:
    """`duplicates` holds pairs of rows that show one picture. A `public` design withholds what is private."""

    def __init__(self, corpus: Corpus, duplicates: np.ndarray, seed: int = 0, public: bool = False) -> None:
        self.corpus = corpus
        self.seed = seed
        self.ids = corpus.paintings["id"].to_numpy()
        self.sources = corpus.paintings["source"].to_numpy()
        self.dominant_source = dominant_source(self.sources)
        self.groups = merge_groups(duplicates, corpus.paintings["group"])
        showable = corpus.paintings["redistributable"].to_numpy(bool) | (not public)
        self.disclosure = Disclosure(showable, self.groups, public)
        self._protocols: dict[tuple[str, str], Protocol] = {}

    @cached_property
    def folds(self) -> np.ndarray:
        """One fold per painting, for every label, model and chapter."""
        if self.corpus.manifest.folds:
            return np.unique(self.corpus.paintings["fold"], return_inverse=True)[1]
        labels = [self.labels(label) for label in self.corpus.manifest.labels]
        return deal(self.groups, [*labels[:1], self.sources, *labels[1:]], FOLDS, self.seed)

    def labels(self, label: str = "") -> np.ndarray:
        """Each painting's class, by default of the target. The source can be predicted like any label."""
        label = label or self.corpus.target
        if not label:
            return np.full(len(self.corpus), "", object)
        if label in self.corpus.labels:
            return self.corpus.labels[label].to_numpy()
        if label in ("source", "artist"):
            return self.corpus.paintings[label].to_numpy()
        raise InputError(f"{self.corpus.path}: no label {label!r}; {suggest(label, self.corpus.labels)}")

    def protocol(self, name: str = "P1", label: str = "") -> Protocol:
        if name not in PROTOCOLS:
            raise InputError(f"no protocol {name!r}; {suggest(name, PROTOCOLS)}")
        label = label or self.corpus.target
        if (name, label) not in self._protocols:
            section = self.corpus.manifest.labels.get(label)
            order = section.order if section else ()
            found = make_protocol(name, self.labels(label), self.sources, self.groups, self.folds, self.seed, order)
            self._protocols[name, label] = found
        return self._protocols[name, label]

    def testable_labels(self, kind: str) -> list[str]:
        """The `content` or `style` labels that can be cross-validated."""
        labels = self.corpus.manifest.labels
        return [name for name, label in labels.items() if label.kind == kind and self.protocol("P1", name).testable]

    @cached_property
    def era(self) -> str:
        """The first testable style label with an `order`, else the first testable one; never the target; else ""."""
        styles = [name for name in self.testable_labels("style") if name != self.corpus.target]
        ordered = [name for name in styles if self.corpus.manifest.labels[name].order]
        return next(iter(ordered + styles), "")

    def vocabulary(self, name: str, cells: Iterable[str], section: Terms) -> Vocabulary:
        """The terms in some cells as they are written, less those that only state the target."""
        is_label = masker_for(self.corpus, self.corpus.target).is_name
        return build_vocabulary(name, cells, section, self.corpus.manifest.separator, is_label)

    def written_inventory(self, name: str) -> Vocabulary:
        return self.vocabulary(name, self.corpus.inventory[name], self.corpus.manifest.inventory[name])

    def inventory(self, name: str) -> Vocabulary:
        """The terms of each painting, under the names that may be shown."""
        terms = self.written_inventory(name)
        return replace(terms, names=self.disclosure.names(terms, np.arange(len(self.corpus)), name))

    @cached_property
    def telling_inventories(self) -> list[str]:
        """The inventories that works of two classes have filled in, in the training part of every split."""
        task = self.protocol()
        taught = [np.r_[split.train, split.validation] for split in task.splits]

        def is_telling(filled: np.ndarray) -> bool:
            return all(len(set(task.truth[rows[filled[rows]]])) > 1 for rows in taught)

        return [name for name, cells in self.corpus.inventory.items() if is_telling(cells.to_numpy() != "")]
