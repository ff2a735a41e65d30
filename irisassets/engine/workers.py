"""Where tasks run: in this process, in other local ones, or on a Dask cluster that sees the catalog folder."""

import atexit
import gc
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any

import loky

from irisassets.errors import SetupError

ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"], "1"
)


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: int
    local: "Workers | None" = None  # for work that reads the user's folders, which a cluster need not see


class _AtOnce(Executor):
    """Does each task as it is submitted. Unlike a thread, that can be stopped with Ctrl-C."""

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        done: Future[Any] = Future()
        done.set_result(function(*args, **kwargs))
        return done


THIS_PROCESS = Workers(_AtOnce(), 1)


@contextmanager
def start(count: int | None = None, dask: str | None = None) -> Iterator[Workers]:
    with ExitStack() as stack:
        local = stack.enter_context(_processes(count or cores()))
        yield local if dask is None else stack.enter_context(_cluster(dask, local))


def cores() -> int:
    """Those that this process may use, also under a container's CPU quota."""
    return int(loky.cpu_count())


@contextmanager
def _processes(count: int) -> Iterator[Workers]:
    """Python's own pool would run the user's script again in each worker. loky's does not."""
    # loky replaces a worker whose memory has grown. No task is lost by that, so there is nothing to warn of.
    warnings.filterwarnings("ignore", "A worker (stopped|was restarted) while", UserWarning)
    theirs, ours = Pipe(duplex=False)
    with loky.ProcessPoolExecutor(
        count, initializer=_start_worker, initargs=(theirs,), env=ONE_THREAD
    ) as pool:
        try:
            yield Workers(pool, count)
        except BaseException:
            ours.close()
            raise


def _start_worker(lifeline: Connection) -> None:
    # Imports make many objects that all live on, so looking for garbage often, or at the end, is wasted time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    _follow(lifeline)


def _follow(lifeline: Connection) -> None:
    """End as soon as the run does, even if that was killed."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _cluster(address: str, local: Workers) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError:
        raise SetupError("A Dask cluster needs the extra `cluster`: pip install '.[cluster]'.") from None
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SetupError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        # Workers may join later, as they do under SLURM, so a few more tasks are kept waiting.
        yield Workers(client.get_executor(pure=False), max(8, 2 * sum(client.nthreads().values())), local)
