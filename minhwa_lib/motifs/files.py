"""The files of a stored index or query: arrays with a few notes, a format number, and nothing that can run."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import write_bytes
from minhwa_lib.features.store import Arrays, checksum

FORMAT = 1  # raise it when stored codes come to mean something else


def unreadable(path: Path, cause: object) -> InputError:
    return InputError(f"{path}: missing or damaged ({cause}); build the `motifs` chapter again")


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray], notes: Mapping[str, Any]) -> None:
    packed = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    stamped = {**notes, "format": FORMAT, "checksums": {name: checksum(array) for name, array in packed.items()}}
    write_bytes(path, save(packed, {"motifs": json.dumps(stamped)}))


def read_arrays(path: Path) -> tuple[Arrays, dict[str, Any]]:
    try:
        with safe_open(path, "numpy") as file:
            notes = json.loads((file.metadata() or {})["motifs"])
            if notes["format"] != FORMAT:
                raise InputError(f"{path}: written in format {notes['format']}, and this minhwa reads format {FORMAT}")
            arrays = {name: file.get_tensor(name) for name in notes["checksums"]}
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise unreadable(path, error) from None
    if notes["checksums"] != {name: checksum(array) for name, array in arrays.items()}:
        raise unreadable(path, "a checksum differs")
    return arrays, notes
