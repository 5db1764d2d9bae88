"""The command that opens a run in JupyterLab."""

from pathlib import Path
from typing import Annotated

import typer

from minhwa_lib._util.resources import LIBRARY

# Each of these would otherwise ask a server elsewhere: for news, for updates, and for a list of extensions.
OFFLINE = (
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
    f"--LabApp.app_settings_dir={LIBRARY / 'report' / 'viewer' / 'lab_settings'}",  # nor does it offer the news
)


def lab(
    run: Annotated[Path, typer.Argument(help="A folder that `minhwa build --out` wrote.")],
    port: Annotated[int, typer.Option(help="If this one is taken, the next that is free.", min=1, max=65535)] = 8888,
    browser: Annotated[bool, typer.Option(help="Open a browser, or only print the address.")] = True,
) -> None:
    """Open JupyterLab on your own copies of a run's notebooks, with the explorer one keystroke away."""
    from minhwa_lib.publish.lab import EXPLORE, prepare_lab

    folder = prepare_lab(run)

    from jupyterlab.labapp import LabApp

    typer.echo(f"Your notebooks are in {folder}. No build replaces them.", err=True)
    typer.echo(f"Press Shift+Enter in {EXPLORE} to open the explorer, and Ctrl+C here to stop.", err=True)
    server = ["--ip=localhost", f"--port={port}", f"--ServerApp.root_dir={folder}", "--allow-root"]
    opening = [f"--LabApp.default_url=/doc/tree/{EXPLORE}", f"--ServerApp.open_browser={browser}"]
    LabApp.launch_instance([*server, *opening, f"--LabApp.open_browser={browser}", *OFFLINE])
