"""Run independent pieces of work on threads, and hand back their results in order.

Only compiled kernels and large numpy operations release the GIL, so only they gain from it.
"""

import collections
import contextlib
import contextvars
import math
import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, wait
from dataclasses import dataclass
from typing import ParamSpec, TypeVar

A = TypeVar("A")
P = ParamSpec("P")
T = TypeVar("T")

# A few milliseconds of a compiled kernel. Starting and stopping threads takes a tenth of that.
STEPS_WORTH_THREADS = 2_000_000
# About a hundredth of a second, so that Ctrl-C is noticed and a block needs little memory.
_STEPS_PER_BLOCK = 6_000_000
_BLOCKS_PER_THREAD = 4
# Results wait in memory until their turn, so threads run only this far ahead.
_PIECES_AHEAD_PER_THREAD = 3
# On Windows, a wait without a time limit does not notice Ctrl-C.
_SECONDS_PER_WAIT = 0.1
_LIMITING_VARIABLES = ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS")


@dataclass(frozen=True)
class _Piece:
    """What a piece may use of its caller's threads, and the events that call it off."""

    threads: int
    stops: tuple[threading.Event, ...]
    #: How many pieces may be running, this one included.
    at_once: int


_piece: contextvars.ContextVar[_Piece | None] = contextvars.ContextVar("piece", default=None)
_chosen: contextvars.ContextVar[int | None] = contextvars.ContextVar("threads", default=None)


@contextlib.contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    """Use this many threads in the block, as a user asked. None changes nothing."""
    token = _chosen.set(count or _chosen.get())
    try:
        yield
    finally:
        _chosen.reset(token)


def thread_count() -> int:
    """Count the threads that work started here may use."""
    chosen = _chosen.get()
    if piece := _piece.get():
        return min(piece.threads, chosen or piece.threads)
    if chosen:
        return chosen
    if _in_a_worker():
        return 1
    # OpenMP's variable may list a count for each level of nesting.
    settings = [os.environ.get(name, "").split(",")[0].strip() for name in _LIMITING_VARIABLES]
    limits = [int(setting) for setting in settings if setting.isdecimal() and int(setting)]
    if 1 in limits:
        return 1
    import joblib

    return min([int(joblib.cpu_count()), *limits])  # it knows affinity and containers' quotas


def pieces_at_once() -> int:
    """Count the pieces that may be running, this one included, so that they can share a budget."""
    return piece.at_once if (piece := _piece.get()) else 1


def _in_a_worker() -> bool:
    """Say whether joblib or Dask is running this, and so is keeping the other cores busy."""
    if "joblib" in sys.modules:
        from joblib.parallel import get_active_backend

        if get_active_backend()[0].nesting_level:
            return True
    if "distributed" in sys.modules:
        from distributed import get_worker

        with contextlib.suppress(ValueError):  # raised outside a task
            return get_worker() is not None
    return False


def stop_if_abandoned() -> None:
    """End a piece whose result is no longer wanted. Call it between the steps of a long one."""
    if (piece := _piece.get()) and any(stop.is_set() for stop in piece.stops):
        raise CancelledError


def in_threads(
    function: Callable[[A], T], items: Sequence[A], steps: float = math.inf
) -> Iterator[T]:
    """Yield `function(item)` for each item in order, raising an error where a plain loop would.

    `steps` is all the work, counted as for `Kernel.sized`. Little of it stays on this thread.

    >>> list(in_threads(math.isqrt, [1, 4, 9]))
    [1, 2, 3]
    """
    threads = thread_count() if len(items) > 1 and steps >= STEPS_WORTH_THREADS else 1
    if threads > 1:
        yield from _on_new_threads(function, items, threads)
        return
    for item in items:
        stop_if_abandoned()
        yield function(item)


def in_blocks(function: Callable[[range], T], count: int, steps: float) -> Iterator[T]:
    """Like `in_threads`, for consecutive blocks of `range(count)`, each of them brief.

    The blocks vary with the number of threads, so no result may depend on where they are cut.
    """
    threads = thread_count() if steps >= STEPS_WORTH_THREADS else 1
    wanted = max(steps / _STEPS_PER_BLOCK, 1 if threads == 1 else threads * _BLOCKS_PER_THREAD)
    size = max(math.ceil(count / wanted), 1)
    blocks = [range(start, min(start + size, count)) for start in range(0, count, size)]
    return in_threads(function, blocks, steps)


def interruptible(kernel: Callable[P, T]) -> Callable[P, T]:
    """Let Ctrl-C end the wait for a long call, which is left to finish on a thread of its own.

    Once a call has proved brief, the later ones are made directly.
    """
    is_brief = False

    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        nonlocal is_brief
        if is_brief or threading.current_thread() is not threading.main_thread():
            return kernel(*args, **kwargs)
        started = time.perf_counter()
        (result,) = _on_new_threads(lambda _: kernel(*args, **kwargs), [None], 1)
        is_brief = time.perf_counter() - started < _SECONDS_PER_WAIT
        return result

    return call


def _on_new_threads(function: Callable[[A], T], items: Sequence[A], threads: int) -> Iterator[T]:
    stop, outer, count = threading.Event(), _piece.get(), min(threads, len(items))
    context = contextvars.copy_context()
    stops = (*(outer.stops if outer else ()), stop)
    context.run(_piece.set, _Piece(threads // count, stops, count * pieces_at_once()))
    tasks: queue.SimpleQueue[tuple[A, Future[T]] | None] = queue.SimpleQueue()

    def run(item: A) -> T:
        stop_if_abandoned()
        return function(item)

    def serve() -> None:
        while task := tasks.get():
            item, result = task
            try:
                result.set_result(context.copy().run(run, item))
            except BaseException as error:  # the caller raises it in its turn
                result.set_exception(error)

    # A kernel cannot be interrupted. Daemons let Python exit while one is still running.
    workers = [threading.Thread(target=serve, daemon=True) for _ in range(count)]
    pending: collections.deque[Future[T]] = collections.deque()
    try:
        for worker in workers:
            worker.start()
        for item in items:
            pending.append(Future())
            tasks.put((item, pending[-1]))
            if len(pending) == count * _PIECES_AHEAD_PER_THREAD:
                yield _awaited(pending.popleft())
        while pending:
            yield _awaited(pending.popleft())
    finally:
        stop.set()
        for _ in workers:
            tasks.put(None)


def _awaited(result: Future[T]) -> T:
    while not wait([result], _SECONDS_PER_WAIT).done:
        pass
    return result.result()
