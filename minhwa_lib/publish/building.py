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
from minhwa_lib._util.files import digest
from minhwa_lib._util.keys import fingerprint
from minhwa_lib.corpus.loading import desk_manifest, load_corpus
from minhwa_lib.features.choice import Encoders
from minhwa_lib.features.runtime import Runtime
from minhwa_lib.publish.chapters import Chapter, all_chapters
from minhwa_lib.publish.pages import for_the_page
from minhwa_lib.publish.parameters import Parameters
from minhwa_lib.publish.rendering import render
from minhwa_lib.publish.run_folder import RunFolder, listing
from minhwa_lib.report.workspace import CHAPTER_RESULTS
from minhwa_lib.study.provenance import provenance

READ_BACK = ("notebooks/", f"{CHAPTER_RESULTS}/")  # what the pages and the findings are made from
ON_SHOW = ("html/", "figures/", "tables/")
Record = dict[str, Any]


def _choose_runtime(device: str, precision: str) -> Runtime:
    """Another process looks for a GPU, so that this one does not hold PyTorch in memory beside every chapter."""
    if device == "auto" and precision != "int8":
        probe = "from minhwa_lib.features.runtime import Runtime; print(Runtime.choose().device)"
        device = subprocess.check_output([sys.executable, "-c", probe], text=True).split()[-1]
    return Runtime.choose(device, precision)


class _Build:
    """One build's chapters, as they are run or carried over into the staging folder."""

    def __init__(self, out: Path, parameters: Parameters, only: Sequence[str]) -> None:
        values = parameters.values
        self.parameters, self.only = parameters, only
        self.corpus = load_corpus(values["manifest"])
        self.runtime = _choose_runtime(values["device"], values["precision"])
        encoders = Encoders(self.runtime, values["encoder"], values["patch_encoder"])
        self.about = fingerprint(provenance(self.corpus, encoders, values["seed"], values["resamples"]))
        self.folder = RunFolder(out)
        self.console = Console(stderr=True, highlight=False, markup=False)
        self.records: dict[str, Record] = {}
        self._encoded = False

    def _encode(self) -> None:
        """In a process of its own, which shows progress here and then gives its memory back."""
        values = self.parameters.values
        command = [sys.executable, "-m", "minhwa_lib", "encode", str(self.corpus.path)]
        command += ["--device", self.runtime.device, "--precision", self.runtime.precision]
        command += ["--encoder", values["encoder"], "--patch-encoder", values["patch_encoder"]]
        # Of a few chapters, each encodes whatever else it reads.
        command += ["--paintings-only"] * bool(self.only)
        command += ["--no-regions"] * (bool(self.only) and "motifs" not in self.only)
        if self.folder.previous.get("provenance") != self.about and subprocess.run(command).returncode:
            raise InputError(f"{self.corpus.path}: encoding stopped, for the reason above")
        self._encoded = True

    def _intact(self, record: Record, folders: tuple[str, ...] = ("",)) -> bool:
        files = {name: written for name, written in record["files"].items() if name.startswith(folders)}
        return all(digest(self.folder.run / name) == written for name, written in files.items())

    def _carry_over(self, record: Record) -> None:
        for name in (name for name in record["files"] if name.startswith(READ_BACK)):
            (self.folder.staging / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.folder.run / name, self.folder.staging / name)

    def _execute(self, chapter: Chapter) -> dict[str, str]:
        """Returns the digest of each file that the chapter wrote."""
        if not self._encoded:
            self._encode()
        staging = self.folder.staging
        before, started = listing(staging), time.monotonic()
        with self.console.status(f"Running {chapter.name}"):
            chapter.execute(staging, self.parameters.of(chapter))
        self.console.print(f"{chapter.name:<14}{time.monotonic() - started:5.0f} s")
        written = [name for name, state in listing(staging).items() if before.get(name) != state]
        scores = {Path(name).stem for name in written if name.startswith(CHAPTER_RESULTS) and name.endswith(".csv")}
        if scores - {chapter.name}:
            raise InputError(f"{chapter.source}: give open_chapter this file's own name, {chapter.name!r}")
        return {name: digest(staging / name) for name in written}

    def page_of(self, chapter: Chapter) -> nbformat.NotebookNode:
        """Run the chapter if it must be run."""
        others = list(self.records.values()) if chapter.name == "findings" else []
        stamp = fingerprint(self.about, chapter.texts, self.parameters.of(chapter), others)
        record = self.folder.previous["chapters"].get(chapter.name, {"files": {}})
        current = record.get("fingerprint") == stamp and self._intact(record, READ_BACK)
        asked = not self.only or chapter.name in (*self.only, "findings")
        # There is no telling what else a user's chapter reads, so it always runs.
        if asked and (chapter.own or not current or not self._intact(record)):
            record = {"fingerprint": stamp, "files": self._execute(chapter)}
        elif current:
            self._carry_over(record)
        else:
            self._leave_out(chapter, record)
            return chapter.placeholder()
        self.records[chapter.name] = record
        return for_the_page(nbformat.read(self.folder.staging / chapter.file, 4))

    def _leave_out(self, chapter: Chapter, record: Record) -> None:
        """An outdated chapter leaves the book, but its lists and models stay."""
        files = {name: written for name, written in record["files"].items() if not name.startswith(ON_SHOW + READ_BACK)}
        if files:
            self.records[chapter.name] = {"files": files}
            self.console.print(f"{chapter.name:<14}left out; its files are those of an earlier build")


def build(
    manifest: str | Path | None = None,
    out: str | Path = "_build/demo",
    only: Sequence[str] = (),
    parameters: Mapping[str, Any] | None = None,
    chapters: Sequence[str | Path] = (),
) -> Path:
    """Build the book of a collection, and return its front page.

    A chapter is run again when its notebook, its parameters, the corpus or the library has changed.

    Parameters
    ----------
    manifest
        The collection's manifest. Without one, the demo.
    out
        The run's folder.
    only
        The chapters to run. The others keep their pages if those are still current, and are otherwise left out.
    parameters
        Values for the notebooks' parameters, such as `seed`.
    chapters
        Notebooks of your own to add to the book.

    Examples
    --------
    >>> build(manifest, scratch, only=["transfer"], parameters={"resamples": 200}).name
    'index.html'
    """
    book = all_chapters(chapters)
    names = [chapter.name for chapter in book]
    for name in set(only) - set(names):
        raise InputError(f"no chapter {name!r}; {suggest(name, names)}")
    if (beside_decisions := desk_manifest(Path(out), manifest)).is_file():
        manifest = beside_decisions
    job = _Build(Path(out).absolute(), Parameters(book, manifest, parameters or {}), only)
    own = [chapter for chapter in book if chapter.own]
    with job.folder.building():
        pages = {chapter.page: job.page_of(chapter) for chapter in book}
        with job.console.status("Rendering"):
            render(pages, [chapter.page for chapter in own], job.corpus.manifest, job.folder.staging / "html")
        record = {"parameters": job.parameters.values, "provenance": job.about, "chapters": job.records}
        record["own_chapters"] = [str(chapter.source) for chapter in own]
        job.folder.publish(record, kept={name for each in job.records.values() for name in each["files"]})
    return job.folder.run / "html" / "index.html"
