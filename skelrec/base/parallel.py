"""Spreading work over the cores, lazily and in order, and reporting its progress."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import batched

from skelrec.errors import SkelrecError

FILES_WORTH_WORKERS = 200  # starting the workers takes about as long as reading so many

Progress = Callable[[int, int, str], None]
"""Called with the steps done, the steps in all, and a short note."""


def silent(done: int, total: int, note: str) -> None:
    """Ignore progress."""


def core_count() -> int:
    """Return the number of cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_in_processes[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    processes: int | None = None,
    chunk: int = 32,
) -> Iterator[Result]:
    """Yield `function(item)` in order, holding only a few chunks at a time.

    With one process, everything runs here. Otherwise workers are spawned, so `function` must
    pickle and a calling script needs its `if __name__ == "__main__"` guard.
    """
    processes = processes or core_count()
    if processes == 1:
        yield from map(function, items)
        return

    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    # Forking is unsafe once onnxruntime or torch has started threads.
    pool = ProcessPoolExecutor(processes, get_context("spawn"), _start_worker)
    pending: deque[Future[list[Result]]] = deque()
    try:
        for batch in batched(items, chunk):
            pending.append(pool.submit(_map_chunk, function, batch))
            if len(pending) > 2 * processes:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenExecutor as error:
        raise SkelrecError(
            "a worker process ended early: was it killed, or out of memory?"
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # Once a large block has been freed, glibc keeps memory instead of mapping it for every file.
    bytes(2**24)


def _exit_with_parent() -> None:
    """A killed parent cannot stop its workers, which would wait for more work for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _map_chunk[Item, Result](
    function: Callable[[Item], Result], batch: Iterable[Item]
) -> list[Result]:
    return [function(item) for item in batch]
