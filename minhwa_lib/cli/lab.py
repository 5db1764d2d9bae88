"""The command that opens a run in JupyterLab."""

from pathlib import Path
from typing import Annotated

import typer

from minhwa_lib._util.resources import LIBRARY

NOTEBOOK = "explore.ipynb"
CELLS = (
    "from minhwa_lib.report.viewer import Explorer  # press Shift+Enter to open the explorer\n\n"
    '(explorer := Explorer("."))',
    "# The open painting, and how many pass the filters. Assign an id to explorer.painting to open another.\n"
    "explorer.painting, len(explorer.matches)",
)
# Each of these would otherwise ask a server elsewhere: for news, for updates, and for a list of extensions.
OFFLINE = (
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    f"--LabApp.app_settings_dir={LIBRARY / 'report' / 'viewer' / 'lab_settings'}",  # nor does it offer the news
)


def _write_notebook(path: Path) -> None:
    import nbformat

    from minhwa_lib._util.files import write_text

    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    write_text(path, nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})))


def lab(
    run: Annotated[Path, typer.Argument(help="A folder that `minhwa build --out` wrote.")],
    port: Annotated[int, typer.Option(help="If this one is taken, the next that is free.", min=1, max=65535)] = 8888,
    browser: Annotated[bool, typer.Option(help="Open a browser, or only print the address.")] = True,
) -> None:
    """Open JupyterLab on a run, with the explorer one keystroke away."""
    from minhwa_lib.publish.run_folder import read_record
    from minhwa_lib.report.viewer.data import ViewerData

    read_record(run)
    ViewerData(run).index()
    if not (run / NOTEBOOK).exists():
        _write_notebook(run / NOTEBOOK)

    from jupyterlab.labapp import LabApp

    typer.echo(f"Press Shift+Enter in {NOTEBOOK} to open the explorer, and Ctrl+C here to stop.", err=True)
    server = ["--ip=localhost", f"--port={port}", f"--ServerApp.root_dir={run.absolute()}", "--allow-root"]
    opening = [f"--LabApp.default_url=/doc/tree/{NOTEBOOK}", f"--ServerApp.open_browser={browser}"]
    LabApp.launch_instance([*server, *opening, f"--LabApp.open_browser={browser}", *OFFLINE])
