"""A chapter's results, written to the run as they are measured."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from minhwa_lib._util.files import write_csv
from minhwa_lib._util.resources import DATA, fingerprint
from minhwa_lib.analysis.claims import CONTENT, ERA, TARGET
from minhwa_lib.analysis.verdicts import COLUMNS, KEY, judge
from minhwa_lib.protocols.bootstrap import Estimate
from minhwa_lib.protocols.outcomes import Name, Outcome


def read_metrics(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, dtype=dict.fromkeys([*KEY, "settings"], str), keep_default_na=False)
    numbers = [column for column in COLUMNS if column in table and column not in KEY]
    return table.assign(**{column: pd.to_numeric(table[column]) for column in numbers})


@cache
def _published() -> dict[tuple[str, ...], float]:
    return read_metrics(DATA / "published.csv").set_index(KEY)["value"].to_dict()


class Ledger:
    """Scores and differences, each returned for the page and filed under its key for metrics.csv."""

    def __init__(self, chapter: str, run: Path) -> None:
        self.chapter, self.run = chapter, run
        self._rows: dict[tuple[str, ...], dict[str, Any]] = {}

    @property
    def provenance(self) -> dict[str, Any]:
        return json.loads((self.run / "results" / "provenance.json").read_bytes())

    @property
    def _settings(self) -> str:
        """Results are comparable, and so gathered together, only if these agree."""
        return fingerprint(
            [self.provenance[key] for key in ("corpus_hash", "seed", "resamples", "precision", "models")]
        )

    def _file(self, name: Name, metric: str, estimate: Estimate, baseline: str = "") -> dict[str, Any]:
        roles, key = self.provenance["roles"], (self.chapter, *name, baseline, metric)
        # The paper's genre stands beside any target that is a content label, and its era beside ours.
        theirs = {roles[ERA][0]: "era"} | {target: "genre" for target in roles[TARGET] if target in roles[CONTENT]}
        published = _published().get((self.chapter, theirs.get(name.label, name.label), *key[2:]))
        self._rows[key] = dict(zip(KEY, key, strict=True)) | asdict(estimate)
        return self._rows[key] | {"published": float("nan") if published is None else published}

    def _save(self, rows: Iterable[dict[str, Any]] = ()) -> pd.DataFrame:
        shown = pd.DataFrame(list(rows))
        table = pd.DataFrame(self._rows.values(), columns=COLUMNS).assign(settings=self._settings)
        write_csv(table, self.run / "results" / "chapters" / f"{self.chapter}.csv", excel=False)
        return shown

    def record(self, name: Name, metric: str, estimate: Estimate, baseline: str = "") -> pd.DataFrame:
        """File an estimate made elsewhere."""
        return self._save([self._file(name, metric, estimate, baseline)])

    def scores(self, outcomes: Iterable[Outcome], *metrics: str) -> pd.DataFrame:
        """Each outcome's score on each metric, or on its default one."""
        return self._save(
            self._file(outcome.name, metric, outcome.score(metric))
            for outcome in outcomes
            for metric in metrics or [outcome.default_metric]
        )

    def differences(self, pairs: Iterable[tuple[Outcome, Outcome]], *metrics: str) -> pd.DataFrame:
        """Each first outcome minus its baseline, which is named by the first part of its name that differs."""

        def baseline(ours: Name, theirs: Name) -> str:
            differing = (
                part for part in ("model", "protocol", "label") if getattr(ours, part) != getattr(theirs, part)
            )
            return str(getattr(theirs, next(differing, "model")))

        return self._save(
            self._file(ours.name, metric, ours.minus(theirs, metric), baseline(ours.name, theirs.name))
            for ours, theirs in pairs
            for metric in metrics or [ours.default_metric]
        )

    def conclude(self) -> pd.DataFrame:
        """Gather the chapters measured under the run's present settings into metrics.csv, and judge every claim."""
        results = self.run / "results"
        chapters = [table for file in sorted(results.glob("chapters/*.csv")) if len(table := read_metrics(file))]
        metrics = pd.concat(chapters, ignore_index=True) if chapters else pd.DataFrame(columns=[*COLUMNS, "settings"])
        metrics = metrics.loc[metrics["settings"] == self._settings, COLUMNS]
        findings = judge(metrics, self.provenance["roles"])
        write_csv(
            metrics.round(dict.fromkeys(["value", "low", "high", "sd", "p"], 6)), results / "metrics.csv", excel=False
        )
        write_csv(
            findings[["claim", "verdict", "estimate", "low", "high"]].round(6), results / "findings.csv", excel=False
        )
        return findings
