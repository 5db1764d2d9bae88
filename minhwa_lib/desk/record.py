"""What a finished run says of itself."""

import json
from pathlib import Path
from typing import Any

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import write_bytes
from minhwa_lib.corpus.loading import DEMO, desk_manifest
from minhwa_lib.report.workspace import RECORD

FORMAT = 1


def read_record(run: Path) -> dict[str, Any]:
    """The manifest, parameters and files of the last finished build."""
    try:
        record = json.loads((run / RECORD).read_bytes())
        newer = record["minhwa_format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(f"{run}: no readable {RECORD}, so this is not a run; `minhwa build --out` makes one") from None
    if newer:
        raise InputError(f"{run / RECORD}: written by a newer minhwa; upgrade to open it")
    return record


def manifest_of(run: Path) -> Path:
    """The manifest beside which a run's decisions lie."""
    parameters = read_record(run).get("parameters")
    if parameters is None:
        raise InputError(f"{run}: this is a release, which has no decisions; name the run that it was made from")
    manifest = desk_manifest(run, parameters["manifest"])
    if manifest == desk_manifest(run, None) and not manifest.exists():
        write_bytes(manifest, DEMO.read_bytes())
    if not manifest.is_file():
        raise InputError(
            f"{manifest}: the collection of {run} is no longer here; move it back, or build again from its new place, "
            "and the decisions beside the manifest will come along"
        )
    return manifest
