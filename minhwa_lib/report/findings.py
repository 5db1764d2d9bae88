"""Gathering a run's chapters into metrics.csv, and judging every claim."""

import json
import shutil
from pathlib import Path
from typing import Any

import pandas as pd

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import write_csv
from minhwa_lib.analysis.claims import Claim, declarations
from minhwa_lib.analysis.verdicts import COLUMNS, VERDICTS, judge
from minhwa_lib.protocols.bootstrap import Estimate
from minhwa_lib.report.ledger import LATEST_PROVENANCE, read_metrics, settings_of
from minhwa_lib.report.wording import contrast
from minhwa_lib.report.workspace import CHAPTER_RESULTS


def read_provenance(run: Path) -> dict[str, Any]:
    try:
        return json.loads((run / LATEST_PROVENANCE).read_bytes())
    except OSError:
        raise InputError(f"{run}: no chapter has left results here; run one first") from None


class Findings:
    """The verdicts of the chapters that were measured under the latest settings.

    Parameters
    ----------
    run
        The folder that the chapters wrote to.

    Examples
    --------
    >>> findings = Findings(run)
    >>> int(findings.tally.sum()) == len(findings.table())
    True
    """

    def __init__(self, run: Path) -> None:
        self._run, self._about = run, read_provenance(run)
        self._settings = settings_of(self._about)
        by_chapter = {chapter: declared.claims for chapter, declared in declarations().items()}
        for file in sorted((run / CHAPTER_RESULTS).glob("*.claims")):
            tested = json.loads(file.read_bytes())
            if tested["settings"] == self._settings:
                by_chapter[file.stem] = {name: Claim(**claim) for name, claim in tested["claims"].items()}
        self._chapters = {name: chapter for chapter, claims in by_chapter.items() for name in claims}
        self._claims = {name: claim for claims in by_chapter.values() for name, claim in claims.items()}
        self._verdicts = judge(self._claims, self._about["resamples"])
        self.tally = self._verdicts["verdict"].value_counts().reindex(VERDICTS, fill_value=0)

    def write(self) -> None:
        """Write metrics.csv and findings.csv, with the provenance that describes them."""
        results = self._run / "results"
        tables = [read_metrics(file) for file in sorted((self._run / CHAPTER_RESULTS).glob("*.csv"))]
        current = [table[COLUMNS] for table in tables if (table["settings"] == self._settings).any()]
        metrics = pd.concat(current, ignore_index=True) if current else pd.DataFrame(columns=COLUMNS)
        write_csv(metrics.round(6), results / "metrics.csv", excel=False)
        verdicts = self._verdicts[["claim", "verdict", "estimate", "low", "high"]]
        write_csv(verdicts.round(6), results / "findings.csv", excel=False)
        shutil.copyfile(self._run / LATEST_PROVENANCE, results / "provenance.json")

    def table(self) -> pd.DataFrame:
        rows = []
        for _, row in self._verdicts.iterrows():
            claim = self._claims[row["claim"]]
            estimate = Estimate(row["estimate"], row["low"], row["high"], p=row["p"])
            rows.append(
                {
                    "Chapter": self._chapters[row["claim"]].capitalize(),
                    "Claim": claim.statement + f"\nPublished: {claim.published}" * bool(claim.published),
                    "This collection [95%]": f"{estimate}\n{contrast(row)}\n{claim.basis}".strip()
                    if claim.testable
                    else "",
                    "Verdict": row["verdict"],
                }
            )
        return pd.DataFrame(rows)

    def settings(self) -> pd.DataFrame:
        about = self._about
        keys = ("seed", "resamples", "device", "precision", "corpus_hash")
        facts = {key.replace("_", " ").capitalize(): about[key] for key in keys}
        facts["Encoders"] = ", ".join(about["models"])
        facts["Software"] = ", ".join(f"{package} {version}" for package, version in about["versions"].items())
        return pd.DataFrame(facts.items(), columns=["Setting", "Value"])
