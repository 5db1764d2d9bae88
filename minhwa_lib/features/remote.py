"""Encoding on a Dask cluster whose workers see the same images and the same cache folder."""

import uuid
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path

from minhwa_lib._util.errors import InputError
from minhwa_lib._util.files import write_text
from minhwa_lib._util.resources import cache_folder


def _shares(marker: Path) -> bool:
    return (cache_folder() / marker.name).is_file() and marker.is_file()


@contextmanager
def workers_of(scheduler: str | None) -> Iterator[Executor | None]:
    """The cluster as an executor, or None without one. Dask gives a lost worker's tasks to the others."""
    if scheduler is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask: in the checkout, run `pip install ".[cluster]"`') from None
    with Client(scheduler, set_as_default=False) as client:
        write_text(marker := cache_folder() / f"shared-{uuid.uuid4().hex}", "")
        try:
            shared = client.run(_shares, marker)
        finally:
            marker.unlink()
        for worker in (address for address, sees in shared.items() if not sees):
            raise InputError(f"worker {worker} does not share {cache_folder()}; set MINHWA_CACHE to one shared folder")
        yield client.get_executor(pure=False)
