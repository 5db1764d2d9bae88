"""A chapter's results, written to the run as they are measured."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib._util.files import WrittenFiles, read_csv, safe_name, write_csv, write_text
from minhwa_lib._util.keys import plain_hash
from minhwa_lib._util.resources import DATA
from minhwa_lib._util.words import listed
from minhwa_lib.analysis.claims import Claim
from minhwa_lib.analysis.verdicts import COLUMNS, KEY
from minhwa_lib.protocols.bootstrap import Estimate
from minhwa_lib.protocols.outcomes import Name, Predictions
from minhwa_lib.report.workspace import CHAPTER_RESULTS
from minhwa_lib.study.provenance import SIGHTINGS, provenance
from minhwa_lib.study.study import Study

LATEST_PROVENANCE = f"{CHAPTER_RESULTS}/provenance.json"
FOR_THE_DESK, FOR_THE_DESK_FORMAT = "desk", 1
INDEXING_CHAPTER, QUEUED_LISTS = "motifs", ("disputed", "suggestions", "duplicates")
Entry = tuple[Name, str, str, Estimate]
"""What was measured, its baseline or the empty string, the metric, and the result."""


def read_metrics(path: Path) -> pd.DataFrame:
    table = read_csv(path, dtype=dict.fromkeys([*KEY, "settings"], str))
    numbers = [column for column in COLUMNS if column in table and column not in KEY]
    return table.assign(**{column: pd.to_numeric(table[column]) for column in numbers})


def settings_of(about: dict[str, Any]) -> str:
    """Results are comparable, and so gathered together, only if this agrees."""
    return plain_hash([about[key] for key in ("corpus_hash", "encoder_hash", "seed", "resamples")])


def flattery(proposed: Mapping[str, int]) -> str:
    """The warning that goes beside scores which rest on a model's own proposals, or the empty string."""
    parts = [f"{count:,} of the {name}" + " labels" * (name != SIGHTINGS) for name, count in proposed.items()]
    warning = f"A model proposed {listed(parts)}, accepted since at the desk, so these scores may flatter it."
    return warning if parts else ""


@cache
def _published() -> dict[tuple[str, ...], float]:
    return read_metrics(DATA / "published.csv").set_index(KEY)["value"].to_dict()


class Ledger:
    """Opening it writes the study's provenance and folds, and starts the chapter's results afresh."""

    def __init__(self, chapter: str, run: Path, study: Study, claims: dict[str, Claim]) -> None:
        self._chapter, self.study, self._results = chapter, study, run / "results"
        self._claims = {name: claim.model_copy(deep=True) for name, claim in claims.items()}
        self.basis = ""  # what a reader should know of every result here
        self._rows: dict[tuple[str, ...], dict[str, Any]] = {}
        self._scores_file = run / CHAPTER_RESULTS / f"{safe_name(chapter)}.csv"

        design, features = study.design, study.features
        self.provenance = provenance(features.listed, features.encoders, design.seed, study.fits.resamples)
        write_text(run / LATEST_PROVENANCE, json.dumps(self.provenance, indent=2, ensure_ascii=False))
        write_csv(pd.DataFrame({"id": design.ids, "fold": design.folds}), self._results / "folds.csv", excel=False)
        skipped = pd.DataFrame(study.corpus.skipped.items(), columns=["id", "reason"])
        write_csv(skipped, self._results / "skipped.csv", excel=False)
        if chapter == INDEXING_CHAPTER:
            self._write_for_the_desk("works", study.corpus.paintings.loc[design.disclosure.showable, []])
        self._save()

    def caveat(self, rows: Iterable[Mapping[str, Any]] | None = None) -> str:
        """What must be said beside some results, by default the chapter's, if a model proposed their answers."""
        corpus, concerned = self.study.corpus, set()
        for row in self._rows.values() if rows is None else rows:
            concerned.add(corpus.manifest.artist if row["label"] == "artist" else row["label"])
            if row["label"] in (*corpus.inventory, *corpus.crop_targets, "motifs") or row["model"] == "inventory":
                concerned.add(SIGHTINGS)
        return flattery({name: count for name, count in self.provenance["proposed"].items() if name in concerned})

    def _basis_of(self, claim: Claim) -> str:
        caveat = self.caveat(row for rows in claim.rows.values() for row in rows)
        return " ".join(filter(None, (self.basis, caveat)))

    def _write_for_the_desk(self, name: str, table: pd.DataFrame) -> None:
        """Each row says which scan it means, since the spreadsheet may be edited and the catalogue sorted."""
        register = self.study.corpus.register()
        table = table.assign(work=pd.Series(map(register.work, table.index), dtype=object).to_numpy())
        stored = {"format": FOR_THE_DESK_FORMAT, "rows": table.to_dict("records")}
        write_text(self._results.parent / FOR_THE_DESK / f"{name}.json", json.dumps(stored, ensure_ascii=False))

    def _save(self) -> None:
        settings = settings_of(self.provenance)
        table = pd.DataFrame(self._rows.values(), columns=COLUMNS).assign(settings=settings)
        write_csv(table, self._scores_file, excel=False)
        claims = {name: claim.model_dump() | {"basis": self._basis_of(claim)} for name, claim in self._claims.items()}
        write_text(self._scores_file.with_suffix(".claims"), json.dumps({"settings": settings, "claims": claims}))

    def _published(self, key: tuple[str, ...]) -> float:
        """The paper's genre stands beside any target that is a content label, and its era beside ours."""
        chapter, label, *rest = key
        study = self.study
        if label == study.target and study.corpus.manifest.labels[label].kind == "content":
            label = "genre"
        elif label == study.design.era:
            label = "era"
        return _published().get((chapter, label, *rest), np.nan)

    def _bind(self, rows: list[dict[str, Any]], claim: str, part: str) -> None:
        if claim not in self._claims:
            raise InputError(f"the {self._chapter} chapter declares no claim {claim!r}; {suggest(claim, self._claims)}")
        if part not in (parts := self._claims[claim].expects):
            raise InputError(f"the claim {claim} has no part {part!r}; {suggest(part, parts)}")
        self._claims[claim].rows[part] = rows

    def file(self, entries: Iterable[Entry], claim: str = "", part: str = "") -> pd.DataFrame:
        """File results for metrics.csv, as the test of a claim if one is named, and return them for the page."""
        rows: dict[tuple[str, ...], dict[str, Any]] = {}
        for name, baseline, metric, estimate in entries:
            key = (self._chapter, *name, baseline, metric)
            rows[key] = dict(zip(KEY, key, strict=True)) | asdict(estimate)
        self._rows |= rows
        if claim:
            self._bind(list(rows.values()), claim, part)
        self._save()
        return pd.DataFrame([row | {"published": self._published(key)} for key, row in rows.items()])

    def record(
        self, name: tuple[str, ...], metric: str, estimate: Estimate, baseline: str = "", claim: str = ""
    ) -> pd.DataFrame:
        """File one estimate that was made elsewhere."""
        return self.file([(Name(*name), baseline, metric, estimate)], claim)

    def keep(self, all_predictions: Iterable[Predictions]) -> None:
        """Write out-of-fold predictions."""
        for found in all_predictions:
            classes = np.array(found.classes)
            table = pd.DataFrame({"id": self.study.design.ids[found.rows], "fold": found.folds})
            table["truth"], table["predicted"] = classes[found.truth], classes[found.predicted]
            table[[f"p({name})" for name in classes]] = found.probabilities.astype(float).round(5)
            name = safe_name("-".join(filter(None, (self._chapter, *found.name))))
            write_csv(table, self._results / "predictions" / f"{name}.csv", excel=False)

    def write_list(self, name: str, table: pd.DataFrame) -> None:
        """Write a list of records for a spreadsheet, after the catalogue's own columns."""
        corpus = self.study.corpus
        if name in QUEUED_LISTS:
            self._write_for_the_desk(name, table)
        theirs = corpus.paintings[["id"]] if self.study.design.disclosure.public else corpus.catalogue
        parts = theirs.loc[table.index], table.round(3).add_prefix("minhwa ")
        file = self._results / f"{name}.csv"
        with WrittenFiles(self._scores_file.with_suffix(".written")).writing(file):
            write_csv(pd.concat([part.reset_index(drop=True) for part in parts], axis=1), file)
