"""Which motifs a collection favours, which go together, and how they differ between classes."""

import numpy as np
import pandas as pd

from minhwa_lib._util.errors import UnsupportedError
from minhwa_lib.analysis.company import strongest_leads
from minhwa_lib.protocols.bootstrap import Estimate
from minhwa_lib.protocols.outcomes import Detections, Name
from minhwa_lib.protocols.splits import MIN_WORKS
from minhwa_lib.study.study import Study

MOST_MOTIFS = 24
SAME_THING = 0.4  # two motifs whose evidence correlates this closely answer to the same regions


class Patterns:
    """The motifs that are likely in a collection's works, taken together.

    Parameters
    ----------
    study
        Pictures are enough.

    Attributes
    ----------
    present
        Works by the commonest motifs: true where the motif is likely.

    Examples
    --------
    >>> Patterns(study).commonest().columns.tolist()
    ['Motif', 'Works', 'Traditional meaning (model-written)']
    """

    def __init__(self, study: Study) -> None:
        self._study, motifs = study, study.motifs
        named = motifs.named.sum(0)
        # A term of a few records is too thinly taught to count, and may be one that a release withholds.
        columns = [column for column in motifs.offered if not 0 < named[column] < MIN_WORKS]
        present = pd.DataFrame(motifs.likely[:, columns], columns=[motifs.names[column] for column in columns])
        counts = present.sum().sort_index().sort_values(ascending=False, kind="stable")
        self.present = present[counts.index[counts > 0][:MOST_MOTIFS]]

    def commonest(self) -> pd.DataFrame:
        rows = []
        for name, works in self.present.sum().items():
            motif = self._study.motifs.glossary.find(str(name))
            other_names = [each for each in (motif.korean, motif.hanja, motif.english) if each != name] if motif else []
            rows.append((f"{name}\n{' '.join(other_names)}".strip(), works, motif.meaning if motif else ""))
        table = pd.DataFrame(rows, columns=["Motif", "Works", "Traditional meaning (model-written)"])
        return table if table.iloc[:, -1].any() else table.iloc[:, :-1]

    def _leads(self, traits: pd.DataFrame, allowed: np.ndarray) -> dict[tuple[str, str], Estimate]:
        design = self._study.design
        leads = strongest_leads(traits, self.present, allowed, design.groups, self._study.fits.resamples, design.seed)
        if not leads:
            raise UnsupportedError("Too few works show any one motif, or lack it, for this comparison.")
        return leads

    def together(self) -> list[tuple[Name, str, str, Estimate]]:
        """How much likelier one motif is beside another. Two names for the same thing are not paired."""
        motifs = self._study.motifs
        alike = motifs.repertoire.correlations([motifs.names.index(name) for name in self.present])
        allowed = np.triu(alike < SAME_THING)
        return [
            (Name("motifs", "P1", "presence", f"{second} beside {first}"), "other_works", "share", lead)
            for (first, second), lead in self._leads(self.present, allowed).items()
        ]

    def _members(self, label: str) -> pd.DataFrame:
        """Works by the label's classes: 1 or 0, and NaN where the label is blank."""
        self._study.require("P1", label=label)
        design = self._study.design
        labels, classes = design.labels(label)[:, None], design.protocol("P1", label).classes
        return pd.DataFrame(np.where(labels == "", np.nan, labels == np.array(classes, object)), columns=classes)

    def shares(self, label: str) -> pd.DataFrame:
        """Classes by motifs: the share of the class's works in which the motif is likely."""
        members = self._members(label)
        if self.present.columns.empty:
            raise UnsupportedError("No motif is likely in any work.")
        return pd.DataFrame({name: self.present[works == 1].mean() for name, works in members.items()}).T

    def favoured(self, label: str) -> list[tuple[Name, str, str, Estimate]]:
        """How much likelier a motif is in one class than in the others."""
        members = self._members(label)
        allowed = np.ones((members.shape[1], self.present.shape[1]), bool)
        return [
            (Name(label, "P1", "presence", f"{motif} in {name}"), "other_works", "share", lead)
            for (name, motif), lead in self._leads(members, allowed).items()
        ]

    def against_the_catalogue(self) -> tuple[Detections, Detections]:
        """Motif search and patch-MIL on whole paintings, out of fold, where the catalogue names their objects."""
        study = self._study
        motifs, bags = study.motifs, study.grounding.bags
        objects = [name for name in np.array(bags.objects)[bags.scored].tolist() if motifs.column(name) is not None]
        if not objects:
            raise UnsupportedError("No common object has a crop whose painting is in the collection.")
        columns = np.array([motifs.column(name) for name in objects], int)
        # Keywords say what a painting lacks only of the objects that they use.
        described = motifs.has_a_list if motifs.listed[:, columns].any(0).all() else motifs.cropped.any(1)
        rows = np.flatnonzero(described)
        by_patches = study.grounding.evidence.probabilities[:, [bags.objects.index(name) for name in objects]]

        def outcome(model: str, probabilities: np.ndarray) -> Detections:
            values = {"rows": rows, "folds": study.design.folds[rows], "truth": motifs.named[rows][:, columns]}
            values["probabilities"] = probabilities[rows]
            return study.fits.outcome(
                Detections, Name(bags.name, "P1", model, "whole paintings"), values, classes=objects
            )

        return outcome("best", motifs.scores[:, columns]), outcome("patch_mil", by_patches)
