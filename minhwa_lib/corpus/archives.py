"""Files inside ZIP archives, addressed by a path through the archive: `scans.zip/1998/a.jpg`."""

import errno
import os
import threading
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO

from minhwa_lib.corpus.cells import tidy

MAX_MEMBER_BYTES = 4 * 2**30
_UTF8_NAME = 0x800
_LOCK = threading.Lock()  # `ZipFile` locks its reads, but not its count of open members


def stamp(file: Path) -> tuple[int, ...]:
    status = file.stat()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def archive_of(file: Path) -> Path | None:
    return next((parent for parent in file.parents if parent.suffix.lower() == ".zip" and parent.is_file()), None)


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise OSError(errno.EIO, f"Unreadable ZIP archive ({error})") from None


def _tidy_name(name: str) -> str:
    return tidy(name).replace("\\", "/").lstrip("/").removeprefix("./")


@lru_cache(maxsize=150)  # AI Hub has 128 archives, and macOS allows 256 open files
def _index(archive: Path, _version: tuple[int, ...]) -> tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]:
    opened = zipfile.ZipFile(archive)
    files = [info for info in opened.infolist() if not info.is_dir()]
    index = {_tidy_name(info.filename): info for info in files}
    # macOS and Korean Windows do not say how they spell names, so a file answers to either reading as well.
    for info in files:
        for encoding in () if info.flag_bits & _UTF8_NAME else ("utf-8", "cp949"):
            with suppress(UnicodeError):
                index.setdefault(_tidy_name(info.filename.encode("cp437").decode(encoding)), info)
    return opened, index


def _opened(archive: Path) -> tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]:
    with _LOCK, _as_os_error():
        return _index(archive, (os.getpid(), *stamp(archive)))  # a forked process must not share the file position


def members(archive: Path) -> list[Path]:
    names = {_tidy_name(info.filename) for info in _opened(archive)[1].values()}
    return [archive / name for name in sorted(names) if ".." not in name.split("/")]


def find_member(archive: Path, file: Path) -> tuple[zipfile.ZipFile, zipfile.ZipInfo]:
    opened, index = _opened(archive)
    info = index.get(tidy(file.relative_to(archive).as_posix()))
    if info is None:
        raise FileNotFoundError(errno.ENOENT, "No such file in the archive", str(file))
    if info.file_size > MAX_MEMBER_BYTES:
        raise OSError(errno.EFBIG, f"Over the limit of {MAX_MEMBER_BYTES // 2**30} GB for a zipped file", str(file))
    return opened, info


@contextmanager
def open_member(archive: Path, file: Path) -> Iterator[IO[bytes]]:
    """A stream that inflates only as much as is read. Every failure is an `OSError`."""
    opened, info = find_member(archive, file)
    with _as_os_error():
        with _LOCK:
            stream = opened.open(info)
        try:
            yield stream
        finally:
            with _LOCK:
                stream.close()
