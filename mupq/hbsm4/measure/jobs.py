"""Runs one job for each scheme, in parallel and behind a progress bar."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from hbsm4.errors import Error, Refused, UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")


def run_jobs(
    job: Callable[[Item], Result], items: Sequence[Item], workers: int, title: str
) -> Iterator[tuple[Item, Result | Error]]:
    """Yields each item with its result, or with its failure, as it finishes.

    A UsageError is no one item's failure, and ends the whole run.
    """
    console = Console(stderr=True)
    columns = (title, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    workers = min(workers, len(items))
    in_turn = ((item, _attempt(job, item)) for item in items)
    results = in_turn if workers <= 1 else _in_parallel(job, items, workers)
    bar = Progress(
        *columns,
        console=console,
        transient=True,
        disable=not console.is_terminal,
        redirect_stdout=os.isatty(1),
    )
    with contextlib.closing(results), bar:
        task = bar.add_task(title, total=len(items))
        told: set[str] = set()
        for item, result in results:
            bar.advance(task)
            # A compiler's complaint about a shared file comes back from every job.
            if isinstance(result, Error) and "\n" in str(result):
                repeated = str(result) in told
                told.add(str(result))
                result = Error("for the same reason") if repeated else result
            yield item, result


def _attempt(job: Callable[[Item], Result], item: Item) -> Result | Error:
    try:
        return job(item)
    except UsageError as error:
        raise UsageError(str(error)) from None
    except Refused as refusal:
        return refusal
    except Error as error:
        return Error(str(error))  # a subclass may not survive the way out of a worker


def _become_worker() -> None:
    """A worker leads a process group, which ends with it or with its parent.

    So Ctrl-C reaches only the parent, and no make or QEMU outlives the command, however that ends.
    """

    def end_group(*_: object) -> None:
        os.killpg(0, signal.SIGKILL)

    def follow_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        end_group()

    os.setpgrp()
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # a notice may still go to the terminal
    signal.signal(signal.SIGTERM, end_group)
    threading.Thread(target=follow_parent, daemon=True).start()


def _in_parallel(
    job: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Generator[tuple[Item, Result | Error], None, None]:
    others = multiprocessing.active_children()
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _become_worker)
    try:
        futures = {pool.submit(_attempt, job, item): item for item in items}
        for future in as_completed(futures):
            yield futures[future], future.result()
    except BaseException as reason:
        for worker in multiprocessing.active_children():
            if worker not in others:
                worker.terminate()
        if isinstance(reason, BrokenProcessPool):
            raise Error("a worker process died; if memory is short, lower -j") from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)
