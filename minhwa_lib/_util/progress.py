"""Running tasks side by side, with a progress bar when a person is watching."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from typing import Any, TypeVar, cast

import joblib
import numpy as np
from rich.console import Console
from rich.progress import track

Task = TypeVar("Task")
Result = TypeVar("Result")
Items = TypeVar("Items", bound=list[Any] | np.ndarray)
CORES = joblib.cpu_count()
MAX_THREADS = 16  # each may hold a decoded scan


def chunks(items: Items, size: int) -> Iterator[Items]:
    return (cast(Items, items[start : start + size]) for start in range(0, len(items), size))


def run_all(
    work: Callable[[Task], Result], tasks: Sequence[Task], description: str = "", executor: Executor | None = None
) -> list[Result]:
    """Results in the order of `tasks`. The first error, or Ctrl-C, cancels what has not started."""
    console = Console(stderr=True)
    quiet = not (description and tasks and console.is_terminal) or console.is_jupyter
    with executor or ThreadPoolExecutor(min(CORES, MAX_THREADS)) as pool:
        futures = [pool.submit(work, task) for task in tasks]
        finished = as_completed(futures)
        try:
            for future in finished if quiet else track(finished, description, len(futures), console=console):
                future.result()
        finally:
            for future in futures:
                future.cancel()
        return [future.result() for future in futures]
