"""From pictures to stored features: each file is decoded once for all the views and regions that it lacks."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.keys import fingerprint, plain_hash
from minhwa_lib._util.progress import chunks, run_all
from minhwa_lib.corpus.images import ImageError, Picture, decode, file_stamp, open_file
from minhwa_lib.features.store import Store, feature_shelf, unit
from minhwa_lib.features.views import View

DECODED_SHORT_SIDE = 448  # twice the encoders' input, so that a JPEG's fast reduction does not show
SLOW_TO_HASH = 1 << 20
SETTLED_NANOSECONDS = 3 * 10**9  # a file written just now can change again within one tick of its timestamp


class _Job(NamedTuple):
    picture: Picture
    view: View
    store: Store
    key: str


@lru_cache(maxsize=1 << 18)
def _digest(file: Path, stamp: tuple[int, ...]) -> str:
    store, key = Store("digests"), fingerprint(file.absolute(), stamp)
    if known := store.get(key):
        return known["digest"].tobytes().hex()
    with open_file(file) as stream:
        digest = hashlib.file_digest(stream, "sha256")  # type: ignore[call-overload]
        large = stream.seek(0, 2) > SLOW_TO_HASH
    if large and time.time_ns() - stamp[0] > SETTLED_NANOSECONDS:
        store.put(key, {"digest": np.frombuffer(digest.digest(), np.uint8)})
    return digest.hexdigest()


def picture_key(picture: Picture) -> str:
    """A hash of the file's bytes and the region."""
    try:
        return plain_hash(_digest(picture.file, file_stamp(picture.file)), picture.box)
    except OSError as error:
        raise ImageError(error.strerror or str(error)) from None


@dataclass(frozen=True)
class ByContent:
    """A picture that a cache key knows by its bytes, and not by its path."""

    picture: Picture

    @property
    def key(self) -> str:
        return picture_key(self.picture)


def shelf_of(view: View) -> Store:
    return feature_shelf(view, decode, DECODED_SHORT_SIDE)


def _compute(files: Sequence[list[_Job]]) -> dict[Picture, str]:
    failures: dict[Picture, str] = {}
    ready: dict[Store, list[tuple[_Job, Any]]] = defaultdict(list)
    for jobs in files:
        pictures = list(dict.fromkeys(job.picture for job in jobs))
        try:
            regions = decode(pictures[0].file, [picture.box for picture in pictures], DECODED_SHORT_SIDE)
            if picture_key(jobs[0].picture) != jobs[0].key:
                raise ImageError("the file changed while it was being read")
        except ImageError as error:
            failures |= dict.fromkeys(pictures, str(error))
            continue
        decoded = dict(zip(pictures, regions, strict=True))
        for job in jobs:
            if region := decoded[job.picture]:
                ready[job.store].append((job, job.view.prepare(region)))
            else:
                failures[job.picture] = "the box lies outside the image"
    for store, waiting in ready.items():
        view = waiting[0][0].view
        for batch in chunks(waiting, view.batch_size):
            finished = view.finish([prepared for _, prepared in batch])
            for (job, _), arrays in zip(batch, finished, strict=True):
                store.put(job.key, arrays)
    return failures


def extract(wanted: Sequence[tuple[View, Iterable[Picture]]], executor: Executor | None = None) -> dict[Picture, str]:
    """Fill the store with each view of its pictures. Returns the cause for each picture that cannot be read."""
    failures: dict[Picture, str] = {}
    missing: dict[Path, list[_Job]] = defaultdict(list)
    for view, pictures in wanted:
        store = shelf_of(view)
        for picture in dict.fromkeys(pictures):
            try:
                if (key := picture_key(picture)) not in store:
                    missing[picture.file].append(_Job(picture, view, store, key))
            except ImageError as error:
                failures[picture] = str(error)
    tasks = list(chunks(list(missing.values()), max(view.batch_size for view, _ in wanted)))
    for failed in run_all(_compute, tasks, f"Encoding {len(missing):,} images", executor):
        failures |= failed
    return failures


class Features:
    """One array per picture, indexed like a stacked array but memory-mapped from the store a batch at a time.

    Whatever is absent or damaged is computed on the way.
    """

    def __init__(self, view: View, pictures: Sequence[Picture], name: str) -> None:
        self._view, self._pictures, self._name = view, pictures, name
        self._store = shelf_of(view)
        self._keys = [picture_key(picture) for picture in pictures]
        self._verified: set[int] = set()
        self.key = fingerprint(self._store.shelf, name, self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self), *self.one(0).shape

    def one(self, row: int) -> np.ndarray:
        key, picture = self._keys[row], self._pictures[row]
        found = self._store.get(key, self._name, verify=row not in self._verified)
        if found is None:
            self._store.path(key).unlink(missing_ok=True)
            cause = extract([(self._view, self._pictures)]).get(picture)
            found = self._store.get(key, self._name)
            if found is None:
                raise InputError(f"{picture.file}: {cause or 'the file, or its encoder, changed during the run'}")
        self._verified.add(row)
        return found[self._name]

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        return np.stack([self.one(row) for row in np.arange(len(self))[rows].tolist()])


def embeddings(view: View, pictures: Sequence[Picture]) -> np.ndarray:
    """Pooled embeddings of unit length."""
    return unit(Features(view, pictures, "pooled")[:])
