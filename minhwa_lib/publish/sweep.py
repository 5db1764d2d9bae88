"""Comparing runs that differ in seed or encoder."""

import json
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from minhwa_lib._util.errors import InputError
from minhwa_lib.report.ledger import read_metrics


def gather_metrics(runs: Iterable[str | Path]) -> pd.DataFrame:
    """The runs' metrics.csv files as one table, led by each one's `run`, `seed`, `encoder` and `precision`.

    Parameters
    ----------
    runs
        Folders that `build` wrote.

    Examples
    --------
    >>> gather_metrics([run]).columns[:5].tolist()
    ['run', 'seed', 'encoder', 'precision', 'chapter']
    """
    tables = {}
    for run in runs:
        try:
            about = json.loads(Path(run, "results", "provenance.json").read_bytes())
            key = str(run), about["seed"], about["models"][0].partition("@")[0], about["precision"]
            tables[key] = read_metrics(Path(run, "results", "metrics.csv"))
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}; is {run} a finished run?") from None
    names = ["run", "seed", "encoder", "precision"]
    return pd.concat(tables, names=names).reset_index(names).reset_index(drop=True)
