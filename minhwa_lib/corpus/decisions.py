"""The decisions that hold for a catalogue as it is today."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from minhwa_lib.corpus.decision_log import Decision, Kind
from minhwa_lib.corpus.images import Box

SAME_PLACE = 0.5  # the share of two boxes' union that both cover

Topic = tuple[str, ...]
"""What a decision answers. A later one on the same topic takes its place."""


def same_place(first: Box, second: Box) -> bool:
    def shared(axis: int) -> float:
        ends = first[axis] + first[axis + 2], second[axis] + second[axis + 2]
        return max(min(ends) - max(first[axis], second[axis]), 0)

    both = shared(0) * shared(1)
    return both >= SAME_PLACE * (first[2] * first[3] + second[2] * second[3] - both)


class Held(NamedTuple):
    """A decision, and the ids that its works have now."""

    ids: tuple[str, ...]
    decision: Decision


@dataclass(frozen=True)
class Decisions:
    """What was decided at the desk.

    Attributes
    ----------
    held
        The latest decision on each topic, oldest first. Each mark is a topic of its own.
    set_aside
        Those that no longer fit the catalogue, each with the reason.
    """

    held: dict[Topic, Held] = field(default_factory=dict)
    set_aside: list[tuple[Decision, str]] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.held)

    def of(self, *kinds: Kind) -> Iterator[Held]:
        return (each for each in self.held.values() if each.decision.kind in kinds)

    def sightings(self) -> list[Held]:
        """The confirmed marks and the accepted keywords."""
        return [each for each in self.of("mark", "keyword") if each.decision.choice != "reject"]

    def without_distinct(self, pairs: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
        """Likely duplicates, as rows `first` and `second`, less the pairs that she found to be two works."""
        distinct = {frozenset(each.ids) for each in self.of("duplicate") if each.decision.choice == "reject"}
        named = zip(ids.to_numpy()[pairs["first"]], ids.to_numpy()[pairs["second"]], strict=True)
        kept = pd.Series([frozenset(pair) not in distinct for pair in named], pairs.index, bool)
        return pairs[kept].reset_index(drop=True)

    def proposed_labels(self) -> Counter[str]:
        """For each label, how many of its cells hold a class that a model put forward."""
        return Counter(decision.subject for _, decision in self.of("label") if decision.proposed)

    def proposed_sightings(self) -> int:
        return sum(decision.proposed for _, decision in self.sightings())

    def essence(self) -> list[str]:
        """All that can change a result, and so nothing of who decided, when or in what order."""
        kept = {"kind", "choice", "subject", "text", "box", "proposed"}
        return sorted(f"{ids} {decision.model_dump_json(include=kept)}" for ids, decision in self.held.values())
