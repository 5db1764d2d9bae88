"""The desk inside a notebook."""

import sys
from pathlib import Path
from typing import Any

from minhwa_lib._util.errors import InputError
from minhwa_lib.desk.api import Desk
from minhwa_lib.report.viewer.widget import Explorer


def live_explorer(run: str | Path, **options: Any) -> Explorer:
    """The explorer with all the desk's powers. If the collection has moved, it says so and only shows the run.

    Parameters
    ----------
    run
        A folder that `minhwa build --out` wrote.
    **options
        As in `Explorer`.
    """
    try:
        desk = Desk(run)
    except InputError as error:
        print(f"You can look, but not search or decide. {error}", file=sys.stderr)
        desk = None
    return Explorer(run, desk, **options)
