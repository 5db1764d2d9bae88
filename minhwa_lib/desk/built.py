"""What a run holds for the desk: its lists, its motif index and its gallery. Nothing here writes into the run."""

import json
import tempfile
import threading
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.keys import plain_hash
from minhwa_lib._util.resources import cache_folder, library_hash
from minhwa_lib.corpus.identity import Work
from minhwa_lib.deploy.finder import MotifFinder
from minhwa_lib.desk.collection import Collection
from minhwa_lib.desk.record import read_record
from minhwa_lib.report.ledger import FOR_THE_DESK, FOR_THE_DESK_FORMAT
from minhwa_lib.report.viewer.data import ViewerData
from minhwa_lib.report.workspace import SHARED_PARAMETERS


class BuiltRun:
    """A finished run, beside its collection as that is now.

    Parameters
    ----------
    run, collection
        They are refused if one id now means different works in the two.

    Attributes
    ----------
    finder, no_finder
        The motif search, or None and the reason.
    """

    def __init__(self, run: Path, collection: Collection) -> None:
        self.run, self._collection, self._record = run, collection, read_record(run)
        self._lock = threading.Lock()
        self.finder: MotifFinder | None = None
        self.no_finder = ""
        try:
            self.finder = MotifFinder(run)
        except InputError as error:
            self.no_finder = str(error)
        self._works = {work.id: work for work in (Work.from_json(each["work"]) for each in self.entries("works"))}
        register = collection.register
        for work in (work for work in self._works.values() if not register.looks_unchanged(work)):
            if (row := register.find(work)) is not None and register.ids[row] != work.id:
                raise InputError(
                    f"{collection.corpus.path}: {work.id!r} has become {register.ids[row]!r} since {run} was built; "
                    "build it again, and your decisions will follow their scans"
                )

    def entries(self, name: str) -> list[dict[str, Any]]:
        """The rows of one of the chapters' lists, each with its `work`. Empty if that chapter was not built."""
        file = self.run / FOR_THE_DESK / f"{name}.json"
        try:
            stored = json.loads(file.read_bytes())
            if stored["format"] == FOR_THE_DESK_FORMAT:
                return stored["rows"]
        except FileNotFoundError:
            return []
        except (ValueError, KeyError, TypeError):
            pass
        raise InputError(f"{file}: damaged, or written by another version of minhwa; build the run again")

    def as_built(self, work: str) -> Work:
        return self._works.get(work) or self._collection.register.work(self._collection.row(work))

    def check_scan(self, work: str) -> None:
        """The run's boxes and maps fit only the scan that it saw."""
        register, row = self._collection.register, self._collection.row(work)
        built = self.as_built(work)
        if register.find(built) != row or register.is_resized(built, row):
            raise InputError(f"{work!r} has another scan than when {self.run} was built; build it again")

    @cached_property
    def _gallery(self) -> ViewerData:
        try:
            (own := ViewerData(self.run)).index()
            return own
        except InputError:
            folder = cache_folder() / "galleries" / plain_hash(self._record.get("provenance"), library_hash())
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                    self._write_gallery(Path(scratch, "gallery"))
                    Path(scratch, "gallery").rename(folder)
        return ViewerData(folder)

    def _write_gallery(self, folder: Path) -> None:
        from minhwa_lib.report.viewer.exhibition import Exhibition  # these load PyTorch
        from minhwa_lib.study.study import Study

        given = self._record["parameters"]
        Exhibition(Study(**{name: given[name] for name in SHARED_PARAMETERS if name in given})).write(folder)

    @property
    def gallery(self) -> ViewerData:
        """The explorer chapter's data or, without that chapter, the pictures alone, which are kept in the cache."""
        with self._lock:
            return self._gallery
