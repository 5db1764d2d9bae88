"""A run's folder. A build works in a staging area, and replaces only files that are as an earlier build left them."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import digest, keep_if_edited, write_text
from minhwa_lib.corpus.finding import OUTPUT_MARKER
from minhwa_lib.desk.record import FORMAT, read_record
from minhwa_lib.report.workspace import RECORD

STAGING = ".minhwa-staging"


def listing(folder: Path) -> dict[str, tuple[int, int]]:
    """Each file's relative name, and something that changes when it is written."""
    files = ((file, file.stat()) for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): (status.st_mtime_ns, status.st_ino) for file, status in files}


def _digests(record: dict[str, Any]) -> dict[str, str]:
    """What each file held when it was written. The first release recorded that only for the chapters' own files."""
    by_chapter = (chapter["files"] for chapter in record["chapters"].values())
    return record.get("digests") or {name: written for files in by_chapter for name, written in files.items()}


class RunFolder:
    def __init__(self, run: Path) -> None:
        self.run, self.staging = run, run / STAGING
        self.previous: dict[str, Any] = {"chapters": {}, "files": []}

    @contextmanager
    def building(self) -> Iterator[None]:
        try:
            self.run.mkdir(parents=True, exist_ok=True)
            (lock := FileLock(self.run / ".minhwa-lock")).acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"{self.run}: another build is writing here; wait for it, or choose another --out"
            ) from None
        except OSError as error:
            raise InputError(f"{self.run}: {error.strerror}; choose a folder that you can write to") from None
        try:
            self._settle()
            if (self.run / RECORD).exists():
                self.previous = read_record(self.run)
            self.refuse_to_overwrite(["html/index.html", "results/metrics.csv"])
            self.staging.mkdir()
            yield
        finally:
            try:
                self._settle()
            finally:
                lock.release()

    def refuse_to_overwrite(self, names: list[str]) -> None:
        ours = set(self.previous["files"])
        for name in names:
            if name not in ours and (self.run / name).exists():
                raise InputError(f"{self.run / name}: minhwa did not write this file; move it, or choose another --out")

    def publish(self, record: dict[str, Any], kept: set[str]) -> None:
        """Writing the record commits the build: from then on it is moved into place, by this command or the next."""
        (self.staging / OUTPUT_MARKER).touch()
        staged = {name: digest(self.staging / name) for name in listing(self.staging)}
        self.refuse_to_overwrite(list(staged))
        earlier = _digests(self.previous)
        digests = {name: earlier.get(name, "") for name in kept} | staged
        obsolete = sorted(set(self.previous["files"]) - set(digests))
        record = {"minhwa_format": FORMAT, **record, "files": sorted(digests), "digests": digests, "obsolete": obsolete}
        write_text(self.staging / RECORD, json.dumps(record, indent=1, ensure_ascii=False))

    def _settle(self) -> None:
        """Finish a committed build, or throw away one that was not."""
        if (self.staging / RECORD).is_file():
            self._move_into_place()
        shutil.rmtree(self.staging, ignore_errors=True)

    def _move_into_place(self) -> None:
        earlier = _digests(read_record(self.run)) if (self.run / RECORD).exists() else {}
        pages_last = sorted(set(listing(self.staging)) - {RECORD}, key=lambda name: name.endswith(".html"))
        obsolete = read_record(self.staging)["obsolete"]
        obsolete = [name for name in obsolete if (self.run / name).resolve().is_relative_to(self.run.resolve())]
        for name in (name for name in (*pages_last, *obsolete) if name in earlier):
            keep_if_edited(self.run / name, earlier[name])
        for name in pages_last:
            (self.run / name).parent.mkdir(parents=True, exist_ok=True)
            (self.staging / name).replace(self.run / name)
        for name in obsolete:
            with suppress(OSError):  # the folder goes too, if that leaves it empty
                (self.run / name).unlink()
                (self.run / name).parent.rmdir()
        (self.staging / RECORD).replace(self.run / RECORD)
