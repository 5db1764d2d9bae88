"""A collection in memory. Missing text is the empty string; rows are addressed by position."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from minhwa_lib.corpus.decisions import Decisions
from minhwa_lib.corpus.identity import Register
from minhwa_lib.corpus.images import Picture
from minhwa_lib.corpus.manifest import Manifest


@dataclass(frozen=True)
class Corpus:
    """Paintings and their crops.

    Attributes
    ----------
    paintings
        `id`, `picture`, `name`, `source`, `artist`, `link`, `group`, `fold` (-1 unless fixed), `redistributable`.
    labels, captions, inventory
        One row per painting, and one column per label, caption column or vocabulary.
    catalogue
        One row per painting, with the user's own columns as they were typed. They may hold private paths.
    crops
        `id`, `painting` (an id, which may be absent from `paintings`), `picture`, `box` (or None).
    crop_targets, crop_captions
        One row per crop.
    skipped
        The reason for each id that was left out.
    notes
        One line for each thing in the files that was read, but perhaps not as it was meant.
    origins
        For each painting, the `line` of the catalogue that it comes from, as `read_table` numbers them, and its
        `picture` as that line gives it.
    decisions
        What was decided at the desk. The tables above, all but `catalogue`, already follow it.
    """

    path: Path
    manifest: Manifest
    paintings: pd.DataFrame
    labels: pd.DataFrame
    captions: pd.DataFrame
    inventory: pd.DataFrame
    catalogue: pd.DataFrame
    crops: pd.DataFrame
    crop_targets: pd.DataFrame
    crop_captions: pd.DataFrame
    skipped: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    origins: pd.DataFrame = field(default_factory=pd.DataFrame)
    decisions: Decisions = field(default_factory=Decisions)

    def __len__(self) -> int:
        return len(self.paintings)

    @property
    def target(self) -> str:
        """The first label, or the empty string for an unlabelled collection."""
        return next(iter(self.manifest.labels), "")

    @property
    def pictures(self) -> list[Picture]:
        return list(self.paintings["picture"])

    @property
    def crop_rows(self) -> np.ndarray:
        """For each crop, the row of its painting, or -1 if that is absent."""
        return pd.Index(self.paintings["id"]).get_indexer(self.crops["painting"])

    def answered_labels(self) -> set[tuple[int, str]]:
        """The row and label of each cell that was settled at the desk, on whichever image of its record."""
        lines = dict(zip(self.paintings["id"], self.origins["line"], strict=True))
        settled = {(lines.get(ids[0]), decision.subject) for ids, decision in self.decisions.of("label")}
        return {
            (row, label) for row, line in enumerate(lines.values()) for label in self.labels if (line, label) in settled
        }

    def register(self) -> Register:
        """A way to know these paintings again in another reading of the catalogue."""
        return Register(self.paintings["id"], self.origins["picture"])

    def without(self, paintings: dict[int, str], crops: dict[int, str]) -> Self:
        """Leave out some rows, each for a stated reason."""
        skipped = self.skipped | {self.paintings["id"][row]: reason for row, reason in paintings.items()}
        skipped |= {self.crops["id"][row]: reason for row, reason in crops.items()}
        dropped = dict.fromkeys(("paintings", "labels", "captions", "inventory", "catalogue"), paintings)
        dropped["origins"] = paintings if len(self.origins) else {}
        dropped |= dict.fromkeys(("crops", "crop_targets", "crop_captions"), crops)
        tables = {name: getattr(self, name).drop(list(rows)).reset_index(drop=True) for name, rows in dropped.items()}
        return replace(self, skipped=skipped, **tables)
