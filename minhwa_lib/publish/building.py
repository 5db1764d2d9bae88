"""Building the book: encode, run the chapters that have changed, render, publish."""

import shutil
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat
from rich.console import Console

from minhwa_lib._util.errors import InputError, suggest
from minhwa_lib._util.resources import fingerprint
from minhwa_lib.corpus.loading import load_corpus
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.publish.chapters import Chapter, all_chapters, for_the_page
from minhwa_lib.publish.rendering import render
from minhwa_lib.publish.run_folder import RunFolder, digest, listing
from minhwa_lib.study.provenance import provenance

MINIMUM = {"resamples": 100, "lora_epochs": 1, "sample": 1}


def _check(chapters: list[Chapter], only: Sequence[str], parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Every parameter's value, once the names and types that were given are known to be right."""
    names = [chapter.name for chapter in chapters]
    for name in only:
        if name not in names:
            raise InputError(f"no chapter {name!r}; {suggest(name, names)}")
    defaults = {name: value for chapter in chapters for name, value in chapter.defaults.items()}
    del defaults["manifest"], defaults["run"]
    for name, value in parameters.items():
        if name not in defaults:
            raise InputError(f"unknown parameter {name!r}; {suggest(name, defaults)}")
        kind = bool if defaults[name] is None else type(defaults[name])
        if type(value) is not kind and value != defaults[name]:
            raise InputError(f"parameter {name}: {value!r} is not of type {kind.__name__}")
        if kind is int and value < MINIMUM.get(name, 0):
            raise InputError(f"parameter {name}: {value} is below the least allowed, {MINIMUM.get(name, 0)}")
    return defaults | dict(parameters)


def _choose_runtime(device: str, precision: str) -> Runtime:
    """Another process looks for a GPU, so that this one does not hold PyTorch in memory beside every chapter."""
    if device == "auto" and precision != "int8":
        probe = "from minhwa_lib.features.runtime import Runtime; print(Runtime.choose().device)"
        device = subprocess.check_output([sys.executable, "-c", probe], text=True).split()[-1]
    return Runtime.choose(device, precision)


def _encode(manifest: Path, runtime: Runtime, encoder: str) -> None:
    """In a process of its own, which shows progress here and then gives its memory back."""
    options = ["--device", runtime.device, "--precision", runtime.precision, "--encoder", encoder]
    if subprocess.run([sys.executable, "-m", "minhwa_lib", "encode", str(manifest), *options]).returncode:
        raise InputError(f"{manifest}: encoding stopped, for the reason above")


def build(
    manifest: str | Path | None = None,
    out: str | Path = "_build/demo",
    only: Sequence[str] = (),
    parameters: Mapping[str, Any] | None = None,
) -> Path:
    """Build the book of a collection, or of the demo, and return its front page.

    A chapter is run again when its notebook, its parameters, the corpus or the library has changed. With `only`, the
    other chapters keep their pages if those are still current, and are otherwise left out.

    Examples
    --------
    >>> build("collection/manifest.yml", "run", only=["fusion"], parameters={"seed": 1})  # doctest: +SKIP
    """
    chapters, console = all_chapters(), Console(stderr=True, highlight=False, markup=False)
    values = _check(chapters, only, parameters or {})
    corpus, runtime = load_corpus(manifest), _choose_runtime(values["device"], values["precision"])
    values["manifest"] = str(corpus.path) if manifest else None
    about = fingerprint(provenance(corpus, runtime, values["encoder"], values["seed"], values["resamples"]))
    folder = RunFolder(Path(out).absolute())
    with folder.building():
        records: dict[str, Any] = {}
        pages, encoded = {}, folder.previous.get("provenance") == about
        for chapter in chapters:
            given = {name: values[name] for name in chapter.defaults if name != "run"}
            others = [record["fingerprint"] for record in records.values() if chapter.name == "findings"]
            stamp = fingerprint(about, chapter.source.read_text("utf-8"), given, others)
            record = folder.previous["chapters"].get(chapter.name, {})
            if record.get("fingerprint") == stamp and all(
                digest(folder.run / n) == d for n, d in record["files"].items()
            ):
                for name in record["files"]:
                    if not name.startswith("html/"):  # the explorer's many files stay where they are
                        (folder.staging / name).parent.mkdir(parents=True, exist_ok=True)
                        shutil.copyfile(folder.run / name, folder.staging / name)
            elif only and chapter.name not in (*only, "findings"):
                pages[chapter.source.stem] = chapter.placeholder()
                continue
            else:
                if not encoded:
                    _encode(corpus.path, runtime, values["encoder"])
                    encoded = True
                before, started = listing(folder.staging), time.monotonic()
                with console.status(f"Running {chapter.name}"):
                    chapter.execute(folder.staging, given)
                console.print(f"{chapter.name:<14}{time.monotonic() - started:5.0f} s")
                written = [name for name, state in listing(folder.staging).items() if before.get(name) != state]
                record = {"fingerprint": stamp, "files": {name: digest(folder.staging / name) for name in written}}
            records[chapter.name] = record
            pages[chapter.source.stem] = for_the_page(nbformat.read(folder.staging / chapter.file, 4))
        with console.status("Rendering"):
            render(pages, corpus.manifest, folder.staging / "html")
        kept = {name for record in records.values() for name in record["files"]}
        folder.publish({"parameters": values, "provenance": about, "chapters": records}, kept)
    return folder.run / "html" / "index.html"
