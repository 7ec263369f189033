"""Running tasks in order, with a progress bar: here, on threads, in processes or on Dask."""

import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from pycaretfolds.core.arguments import argument_error, whole_number
from pycaretfolds.core.threads import in_threads, thread_count

T = TypeVar("T")

_SECONDS_BEFORE_BAR = 2
# A quicker fit is mostly Python, in which threads only take turns.
_SECONDS_PER_FIT_FOR_THREADS = 0.003
_SECONDS_IN_ALL_FOR_THREADS = 0.05


def count_workers(n_jobs: int | None) -> int:
    """Count the workers that `n_jobs` means here. None follows `joblib.parallel_config`."""
    if n_jobs == 1 or (n_jobs is None and "joblib" not in sys.modules):
        return 1
    if n_jobs is not None and whole_number("n_jobs", n_jobs, low=-1024) == 0:
        raise argument_error("n_jobs", "a number of workers, or -1 for every core", n_jobs)
    import joblib

    return int(joblib.effective_n_jobs(n_jobs))


def is_left_to_us(n_jobs: int | None) -> bool:
    """Say whether neither `n_jobs` nor `joblib.parallel_config` chooses how tasks are run."""
    return n_jobs is None and count_workers(None) == 1 and not hasattr(_active_backend(), "client")


def run_on_threads_if_long(
    function: Callable[..., T],
    shared: object,
    first: tuple[Any, ...],
    other_fits: int,
    others: Callable[[int], Sequence[tuple[Any, ...]]],
) -> Iterator[T]:
    """Like `run_tasks`, but time the `first` task, one fit, to see if the rest deserve threads.

    `others(threads)` cuts the `other_fits` into tasks.
    """
    started = time.perf_counter()
    result = function(shared, *first)
    seconds = time.perf_counter() - started
    yield result
    is_long = seconds * other_fits >= _SECONDS_IN_ALL_FOR_THREADS
    if is_long and seconds >= _SECONDS_PER_FIT_FOR_THREADS:
        yield from in_threads(lambda task: function(shared, *task), others(thread_count()))
    else:
        yield from (function(shared, *task) for task in others(1))


def run_tasks(
    function: Callable[..., T], shared: object, tasks: Iterable[tuple[Any, ...]], n_jobs: int | None
) -> Iterator[T]:
    """Yield `function(shared, *task)` for each task. A worker receives `shared` once."""
    workers, backend = count_workers(n_jobs), _active_backend()
    client = getattr(backend, "client", None) if n_jobs != 1 else None
    if client is None and workers == 1:
        return (function(shared, *task) for task in tasks)
    import joblib

    if client is not None:
        shared = _kept_on_cluster(client, shared)
    calls = (joblib.delayed(function)(shared, *task) for task in tasks)
    # joblib would otherwise hand each process any thread count that is set in the environment.
    threads = max(joblib.cpu_count() // max(workers, 1), 1)
    own_processes = type(backend).__name__ == "LokyBackend" and not backend.inner_max_num_threads
    limits = {"backend": "loky", "inner_max_num_threads": threads} if own_processes else {}
    # The "multiprocessing" backend can hand results over only once it has them all.
    return_as = "generator" if _active_backend().supports_return_generator else "list"
    with joblib.parallel_config(**limits):
        results: Iterator[T] = iter(joblib.Parallel(n_jobs, return_as=return_as)(calls))
    return results


def _active_backend() -> Any:
    if "joblib" not in sys.modules:
        return None
    from joblib.parallel import get_active_backend

    return get_active_backend()[0]


def _kept_on_cluster(client: Any, value: object) -> Any:
    """Scattered data dies with its worker, but the scheduler can run a task again."""
    import cloudpickle

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(cloudpickle.loads, cloudpickle.dumps(value), pure=False)


def with_progress(
    items: Iterable[T], total: int, size: Callable[[T], int] = lambda item: 1
) -> Iterator[T]:
    """Pass items on, showing a bar once that has taken a while, if someone is watching.

    Each item counts for its `size` towards the `total`.
    """
    remaining, started, done = iter(items), time.monotonic(), 0
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    for item in remaining:
        yield item
        done += size(item)
        if watched and done < total and time.monotonic() - started > _SECONDS_BEFORE_BAR:
            with warnings.catch_warnings(action="ignore"):  # it asks notebooks for ipywidgets
                from tqdm.auto import tqdm

            with tqdm(desc="Resampling", total=total, leave=False, initial=done) as bar:
                for later in remaining:
                    yield later
                    bar.update(size(later))
