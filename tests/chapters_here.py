"""Running the notebooks' cells in the test's own process, which spares a kernel each."""

import pandas as pd

from minhwa_lib._util.errors import UnsupportedError
from minhwa_lib._util.resources import cache_folder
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


def forget_results(monkeypatch, folder):
    """Make every fit a cold one, in a new cache that shares only the encoders and their features."""
    folder.mkdir(exist_ok=True)
    for shelf in ("features", "networks"):
        (cache_folder() / shelf).mkdir(parents=True, exist_ok=True)
        (folder / shelf).symlink_to(cache_folder() / shelf)
    monkeypatch.setenv("MINHWA_CACHE", str(folder))
