"""Where a notebook writes. A finished run is read-only, so work on one goes to a folder beside it."""

import shutil
from pathlib import Path

from minhwa_lib.corpus.finding import OUTPUT_MARKER

RECORD = "run.json"
CHAPTER_RESULTS = "results/chapters"
SHARED_PARAMETERS = ("manifest", "seed", "device", "precision", "encoder", "patch_encoder", "resamples", "public")
"""Those of a `Study`. Every chapter of a build gets the same values."""


def working_folder(run: str | Path) -> Path:
    """The folder itself or, for a finished run, `RUN-lab`, which starts with a copy of the chapters' scores."""
    run = Path(run).resolve()
    if not (run / RECORD).is_file():
        return run
    lab = run.with_name(f"{run.name}-lab")
    lab.mkdir(exist_ok=True)
    (lab / OUTPUT_MARKER).touch()
    if (run / CHAPTER_RESULTS).is_dir() and not (lab / CHAPTER_RESULTS).exists():
        shutil.copytree(run / CHAPTER_RESULTS, lab / CHAPTER_RESULTS, copy_function=shutil.copyfile)
    return lab
