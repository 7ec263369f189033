"""Running tasks here, in local processes or on Dask, in order and with a progress bar."""

import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from pycaretfolds.core.arguments import argument_error, whole_number

T = TypeVar("T")

_SECONDS_BEFORE_BAR = 2


def count_workers(n_jobs: int | None) -> int:
    """Count the workers that `n_jobs` means here. None follows `joblib.parallel_config`."""
    if n_jobs == 1 or (n_jobs is None and "joblib" not in sys.modules):
        return 1
    if n_jobs is not None and whole_number("n_jobs", n_jobs, low=-1024) == 0:
        raise argument_error("n_jobs", "a number of workers, or -1 for every core", n_jobs)
    import joblib

    return int(joblib.effective_n_jobs(n_jobs))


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


def with_progress(items: Iterable[T], total: int) -> Iterator[T]:
    """Pass items on, showing a bar once that has taken a while, if someone is watching."""
    remaining, started = iter(items), time.monotonic()
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    for done, item in enumerate(remaining, 1):
        yield item
        if watched and done < total and time.monotonic() - started > _SECONDS_BEFORE_BAR:
            with warnings.catch_warnings(action="ignore"):  # it asks notebooks for ipywidgets
                from tqdm.auto import tqdm

            yield from tqdm(remaining, "Resampling", total, leave=False, initial=done)
