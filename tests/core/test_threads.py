"""Work on threads gives a plain loop's results, within the limits that the user has set."""

import _thread
import os
import signal
import subprocess
import sys
import threading
import time

import joblib
import pytest

from pycaretfolds.core.compiled import Kernel
from pycaretfolds.core.errors import gathering_warnings, warn
from pycaretfolds.core.threads import in_blocks, in_threads, thread_count, using_threads


@pytest.fixture(autouse=True)
def _eight_cores(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)


def thread_of(_):
    return threading.current_thread()


def count_in(_):
    return thread_count()


def test_pieces_run_together_and_come_back_in_order():
    second_is_done = threading.Event()

    def piece(number):
        assert number or second_is_done.wait(30)
        second_is_done.set()
        return number

    assert list(in_threads(piece, range(100))) == list(range(100))


def test_the_first_error_in_order_is_raised_after_the_results_before_it():
    def piece(number):
        time.sleep(0.02 * (number == 2))
        if number >= 2:
            raise ValueError(number)
        return number

    results = in_threads(piece, range(50))
    assert [next(results), next(results)] == [0, 1]
    with pytest.raises(ValueError, match=r"^2$"):
        next(results)


def test_small_work_and_single_pieces_stay_on_the_calling_thread():
    here = {threading.current_thread()}
    assert set(in_threads(thread_of, range(9), steps=1000)) == here
    assert set(in_threads(thread_of, [0])) == here
    with using_threads(1):
        assert set(in_threads(thread_of, range(9))) == here
    assert not set(in_threads(thread_of, range(9))) & here


@pytest.mark.parametrize("name", ["OMP_NUM_THREADS", "NUMBA_NUM_THREADS"])
@pytest.mark.parametrize(
    ("setting", "expected"), [("1", 1), (" 3", 3), ("4,2", 4), ("64", 8), ("0", 8), ("many", 8)]
)
def test_the_environment_limits_the_default_but_not_a_choice(monkeypatch, name, setting, expected):
    monkeypatch.setenv(name, setting)
    assert thread_count() == expected
    with using_threads(5), using_threads(None):
        assert thread_count() == 5


def test_pieces_share_the_threads_of_their_caller():
    def greedy(_):
        with using_threads(8):
            return thread_count()

    assert list(in_threads(count_in, range(3))) == [2, 2, 2]
    assert set(in_threads(greedy, range(20))) == {1}


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_a_joblib_worker_uses_one_thread(backend):
    calls = [joblib.delayed(thread_count)()] * 2
    assert joblib.Parallel(2, backend)(calls) == [1, 1]
    assert joblib.Parallel(1, backend)(calls) == [8, 8]


def test_a_dask_worker_uses_one_thread():
    from distributed import Client, LocalCluster

    options = {"processes": False, "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(host="127.0.0.1", n_workers=1, **options) as cluster,
        Client(cluster) as client,
    ):
        assert client.submit(thread_count).result() == 1
        assert thread_count() == 8


def test_pieces_see_the_callers_context():
    with gathering_warnings() as messages:
        list(in_threads(warn, "abc"))
    assert sorted(messages) == ["a", "b", "c"]


@pytest.mark.parametrize("count", [0, 1, 7, 500])
@pytest.mark.parametrize("steps", [1, 1e7, 1e12])
def test_blocks_cover_the_range_once(count, steps):
    assert [one for block in in_blocks(list, count, steps) for one in block] == list(range(count))


def test_abandoned_pieces_stop_at_their_next_step():
    threads, started = set(), threading.Barrier(2)

    def piece(number):
        threads.add(threading.current_thread())
        started.wait(30)
        return list(in_threads(time.sleep, [0.01] * 100_000 * number))

    with using_threads(2):
        results = in_threads(piece, range(2))
        next(results)
    results.close()
    for thread in threads:
        thread.join(30)
        assert not thread.is_alive()


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_does_not_wait_for_running_pieces():
    script = """
import os, signal, time
from pycaretfolds.core.threads import in_threads, using_threads
signal.signal(signal.SIGINT, signal.default_int_handler)
def piece(interrupts):
    if interrupts:
        os.kill(os.getpid(), signal.SIGINT)
    time.sleep(600)
with using_threads(2):
    list(in_threads(piece, [False, True]))
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert ended.returncode == -signal.SIGINT


def test_ctrl_c_does_not_wait_for_a_long_kernel():
    released = threading.Event()

    def stuck():
        try:
            _thread.interrupt_main()
            released.wait(30)
        finally:
            ended.append(True)

    kernel, ended = Kernel(stuck), []
    kernel.compiled = stuck
    with pytest.raises(KeyboardInterrupt):
        kernel.sized(1e9)()
    assert not ended
    released.set()


def test_brief_calls_of_a_kernel_stay_on_the_callers_thread():
    kernel = Kernel(threading.current_thread)
    kernel.compiled = threading.current_thread
    assert kernel.sized(1e6)() is threading.main_thread()
    in_a_long_job = kernel.sized(1e9)
    threads = [in_a_long_job() for _ in range(20)]
    assert threads[0] is not threading.main_thread()
    assert threads[-1] is threading.main_thread()
