"""The commands that open the desk, and export its decisions."""

from pathlib import Path
from typing import Annotated

import typer

from minhwa_lib.cli.use import Run


def desk(
    run: Run,
    port: Annotated[int, typer.Option(help="By default, any that is free.", min=0, max=65535, show_default=False)] = 0,
    browser: Annotated[bool, typer.Option(help="Open a browser, or only print the address.")] = True,
) -> None:
    """Search the collection, look closely, and decide what its records should say."""
    import threading
    import webbrowser
    from contextlib import suppress

    from minhwa_lib.desk.api import Desk
    from minhwa_lib.desk.server import serve

    opened = Desk(run)

    def announce(address: str) -> None:
        typer.echo(f"The desk is at {address}")
        typer.echo(f"Each decision is saved at once, in {opened.stored}. Press Ctrl+C here to stop.", err=True)
        threading.Thread(target=opened.warm_up, daemon=True).start()
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with suppress(KeyboardInterrupt):
        serve(opened, port, announce)


def export(
    run: Annotated[Path, typer.Argument(help="A folder made by `minhwa build`, or the collection's manifest.")],
    out: Annotated[
        Path,
        typer.Option(help="A corrected catalogue (.xlsx, .csv), COCO (.json), or annotations (.jsonld, .iiif.json)."),
    ],
    base: Annotated[
        str, typer.Option(help="For annotations, the web address at which the collection's folder is served.")
    ] = "",
) -> None:
    """Write the desk's decisions to a new file. Your catalogue is never changed."""
    from minhwa_lib.desk import exporting

    typer.echo(f"Wrote {exporting.export(run, out, base or exporting.BASE)}")
