"""The parameters of a build: checking them, and handing them to each chapter."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib.features.choice import names_a_file
from minhwa_lib.publish.chapters import Chapter
from minhwa_lib.report.workspace import SHARED_PARAMETERS

MINIMUM = {"resamples": 100, "lora_epochs": 1, "sample": 1}


def parse_value(text: str) -> Any:
    """A parameter as typed on the command line."""
    if re.fullmatch(r"-?\d+", text):
        return int(text)
    if re.fullmatch(r"-?\d*\.\d+", text):
        return float(text)
    return {"true": True, "false": False}.get(text.lower(), text)


def _check_value(name: str, value: Any, default: Any) -> None:
    kind = bool if default is None else type(default)
    if type(value) is not kind and value != default:
        raise InputError(f"parameter {name}: {value!r} is not of type {kind.__name__}")
    if kind is int and value < MINIMUM.get(name, 0):
        raise InputError(f"parameter {name}: {value} is below the least allowed, {MINIMUM.get(name, 0)}")


class Parameters:
    """`values` holds the book's defaults, and whatever was `given`."""

    def __init__(self, chapters: Sequence[Chapter], manifest: str | Path | None, given: Mapping[str, Any]) -> None:
        defaults = {name: value for each in chapters if not each.own for name, value in each.defaults.items()}
        del defaults["manifest"], defaults["run"]
        known = {name for chapter in chapters for name in chapter.defaults} - {"manifest", "run"}
        for name, value in given.items():
            if name not in known:
                raise InputError(f"unknown parameter {name!r}; {suggest(name, sorted(known))}")
            if name in defaults:
                _check_value(name, value, defaults[name])
        self.changed = {name: value for name, value in given.items() if name not in defaults or value != defaults[name]}
        self.values: dict[str, Any] = defaults | self.changed
        self.values["manifest"] = str(Path(manifest).absolute()) if manifest else None
        if names_a_file(self.values["patch_encoder"]):
            self.values["patch_encoder"] = str(Path(self.values["patch_encoder"]).absolute())

    def of(self, chapter: Chapter) -> dict[str, Any]:
        """A user's chapter gets the shared parameters even if its cell does not list them."""
        shared = [name for name in SHARED_PARAMETERS if chapter.own or name in chapter.defaults]
        changed = [name for name in self.changed if name in chapter.defaults]
        return {name: self.values[name] for name in (*shared, *changed)}
