"""Sharing a long list of files between the machine's cores."""

import gc
import os
from collections.abc import Callable
from pathlib import Path

FILES_A_WORKER = 32  # fewer do not repay its start
MAX_WORKERS = 8


def _on_disk(path: Path) -> bool:
    """Not a pipe or a descriptor, which only this process can open."""
    return (path.is_file() or path.is_dir()) and not path.absolute().is_relative_to("/dev")


def _start_worker(thresholds: tuple[int, ...]) -> None:
    import signal
    from multiprocessing import parent_process
    from threading import Thread

    def leave_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C
    gc.set_threshold(*thresholds)
    Thread(target=leave_with_parent, daemon=True).start()


def share_out(work: Callable[[list[Path]], list[str]], files: list[Path], *also_read: Path) -> list[str]:
    """What `work(files)` gives, or its first error. Each core takes one run of the files."""
    workers = min(os.cpu_count() or 1, MAX_WORKERS, len(files) // FILES_A_WORKER)
    if workers < 2 or not all(map(_on_disk, (*files, *also_read))):
        return work(files)
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import active_children, get_context

    size = -(-len(files) // workers)
    first, *rest = (files[start : start + size] for start in range(0, len(files), size))
    # Started afresh, as on Windows: a fork of a process with threads can hang.
    with ProcessPoolExecutor(len(rest), get_context("spawn"), _start_worker, (gc.get_threshold(),)) as pool:
        others = pool.map(work, rest)
        try:
            return work(first) + [result for results in others for result in results]
        finally:
            for worker in active_children():  # an error need not wait for them
                worker.terminate()
