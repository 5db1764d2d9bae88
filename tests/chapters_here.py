"""Running the notebooks' cells in the test's own process, which spares a kernel each."""

import pandas as pd

from minhwa_lib._util.errors import UnsupportedError
from minhwa_lib.features.store import Store
from minhwa_lib.publish.chapters import all_chapters

QUICK = {"resamples": 1000, "sample": 2, "device": "cpu"}


def run_chapters(manifest, run, names, **parameters):
    """Returns, for each chapter, the reasons that it gave for skipping cells; or None if it stopped."""
    reasons = {}
    for chapter in (each for each in all_chapters() if each.name in names):
        values = {"manifest": str(manifest), "run": str(run)} | QUICK | parameters
        notebook = chapter.with_parameters({name: value for name, value in values.items() if name in chapter.defaults})
        variables, reasons[chapter.name] = {}, []
        for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
            try:
                exec(cell.source, variables)
            except UnsupportedError as reason:
                reasons[chapter.name].append(str(reason))
            except SystemExit:
                reasons[chapter.name] = None
                break
    return reasons


def verdicts_of(run):
    return pd.read_csv(run / "results" / "findings.csv", index_col="claim")["verdict"]


def forget_results(monkeypatch):
    """Make every fit a cold one. The encoders' features are still read from the store."""
    get = Store.get
    monkeypatch.setattr(
        Store, "get", lambda self, *rest, **more: None if self.shelf == "results" else get(self, *rest, **more)
    )
