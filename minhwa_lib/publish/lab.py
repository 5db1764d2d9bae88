"""The user's own copies of a run's notebooks, for JupyterLab."""

import json
import shutil
from pathlib import Path

import nbformat

from minhwa_lib._util.files import write_text
from minhwa_lib._util.resources import library_hash
from minhwa_lib.desk.record import read_record
from minhwa_lib.publish.chapters import KERNEL, all_chapters
from minhwa_lib.report.viewer.data import ViewerData
from minhwa_lib.report.workspace import working_folder

EXPLORE = "explore.ipynb"


def _explore_notebook(run: Path) -> str:
    sources = (
        "from minhwa_lib.desk import live_explorer  # press Shift+Enter to open the explorer\n\n"
        f"(explorer := live_explorer({f'../{run.name}'!r}))",
        "# The open painting, and how many pass the filters. Assign an id to explorer.painting to open another.\n"
        "explorer.painting, len(explorer.matches)",
    )
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata=KERNEL))


def _built_by_this_version(run: Path) -> bool:
    file = run / "results" / "provenance.json"
    return file.is_file() and json.loads(file.read_bytes())["library_hash"] == library_hash()


def prepare_lab(run: Path) -> Path:
    """Fill the folder beside a run with whichever notebooks it lacks, and return it. Nothing there is replaced."""
    run, values = run.resolve(), read_record(run).get("parameters", {})
    if not (run / "motifs").is_dir():  # with a motif index, the desk makes a gallery of its own
        ViewerData(run).index()
    lab = working_folder(run)
    if not (lab / EXPLORE).exists():
        write_text(lab / EXPLORE, _explore_notebook(run))
    (lab / "notebooks").mkdir(exist_ok=True)
    # Another version's notebooks may not run on this one, so its run gets fresh ones, with its parameters.
    for executed in run.glob("notebooks/*.ipynb") if _built_by_this_version(run) else ():
        if not (copy := lab / executed.relative_to(run)).exists():
            shutil.copyfile(executed, copy)
    for chapter in all_chapters() if values else ():
        if not (lab / chapter.file).exists():
            given = {name: values[name] for name in chapter.defaults if name in values}
            chapter.store(chapter.with_parameters(given), lab)
    return lab
