"""The embedded R as a guest: conditions, output, threads, Ctrl-C and locales."""

import gc
import signal
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import pycaretfolds
import r_compat
from r_compat import RError, RWarning, session
from r_compat.objects import Callback
from support.datasets import dataset

pytestmark = pytest.mark.live


def test_an_error_is_raised_and_r_survives(in_r):
    with pytest.raises(RError, match="no good: 你好"):
        session.call("stop", "no good: 你好")

    assert session.call("sum", [1, 2]).tolist() == [3]


def test_a_warning_points_at_the_caller_and_can_be_an_error():
    with pytest.warns(RWarning, match="NaNs produced") as caught:
        session.call("sqrt", -1)
    with warnings.catch_warnings(action="error"), pytest.raises(RWarning):
        session.call("sqrt", -1)

    assert caught[0].filename == __file__


def test_r_prints_only_when_asked(in_r, capfd):
    noisy = "function() {print('a'); message('b'); try(stop('c')); cat('d', file = stderr())}"
    in_r(noisy)
    assert capfd.readouterr() == ("", "")

    with session.showing_output(True):
        in_r(noisy)
    assert capfd.readouterr().out == '[1] "a"\n'


def test_a_prompt_is_declined_without_a_keyboard(in_r):
    assert in_r("function() menu(c('yes', 'no'))").tolist() == [0]


def test_the_users_own_r_functions_mask_nothing(in_r):
    expected = r_compat.createFolds(range(20), 2, seed=1)
    in_r("function() assign('createFolds', function(...) stop('masked'), globalenv())")
    try:
        assert r_compat.createFolds(range(20), 2, seed=1) == expected
    finally:
        in_r("function() rm('createFolds', envir = globalenv())")


def test_a_callback_may_call_r_and_its_error_passes_through_try(in_r):
    code = "function(f) {try(answer <- f(3), silent = TRUE); answer}"
    assert in_r(code, Callback(lambda x: session.call("sum", x, 4))).tolist() == [7]
    with pytest.raises(ZeroDivisionError):
        in_r(code, Callback(lambda x: 1 // 0))


def test_a_call_inside_a_call_leaves_the_search_path_as_it_was(in_r):
    in_r('function() invisible(attach(list(), name = "own"))')
    before = in_r("function() search()").tolist()
    session.call("lapply", [1, 2], Callback(lambda x: session.call("sum", x)))
    after = in_r('function() {on.exit(detach("own")); search()}').tolist()

    assert after == before


def test_threads_get_their_own_answers():
    cars = dataset("mtcars")

    def work(seed):
        with pytest.raises(RError):
            session.call("stop", "no")
        steps = r_compat.preProcess(cars)  # an object in R, dropped outside the lock
        del steps
        gc.collect(0)
        return r_compat.createFolds(cars["mpg"], 4, seed=seed)

    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(work, range(60)))

    assert found == [pycaretfolds.createFolds(cars["mpg"], 4, seed=seed) for seed in range(60)]


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
@pytest.mark.parametrize("work", ["repeat x <- sort(runif(100))", "repeat f()"])
def test_ctrl_c_stops_r_which_then_goes_on(in_r, work):
    code = f"function(f) {{setTimeLimit(20); tools::pskill(Sys.getpid(), tools::SIGINT); {work}}}"
    with pytest.raises(KeyboardInterrupt):
        in_r(code, Callback(int))
    session.call("setTimeLimit")

    assert session.call("sum", [1, 2]).tolist() == [3]
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)


def test_a_notebooks_set_up(run_python):
    """As in a kernel: pandas first, an event loop, its own handler, and stdout with no file."""
    done = run_python("""
        import asyncio, contextlib, io, signal
        import pandas, scipy.linalg
        import r_compat

        async def cell():
            handler = signal.getsignal(signal.SIGINT)
            with contextlib.redirect_stdout(io.StringIO()) as shown:
                draws = r_compat.runif(1, seed=1)
            assert signal.getsignal(signal.SIGINT) is handler is not signal.default_int_handler
            print(repr(shown.getvalue()), draws.round(4))

        asyncio.run(cell())
    """)
    assert (done.stdout, done.stderr) == ("'' [0.2655]\n", "")


def test_a_start_from_a_thread_in_the_c_locale(run_python):
    script = r"""
        import locale, signal, threading
        import pycaretfolds, r_compat

        labels = ["\u65e5\u672c", "a", "B", "\u00e9"] * 6
        data = {"y": [i % 4 + i / 100 for i in range(24)], "\u0e44\u0e17\u0e22 x": labels}
        reports = []

        def work():
            reports.append(r_compat.verify(pycaretfolds.kfoldLM, data, 3, strata=labels, seed=1))

        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
        reports[0].raise_for_mismatch()
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            print(locale.setlocale(locale.LC_CTYPE), "interrupted")
    """
    done = run_python(script, LC_ALL="C", LANG="C", PYTHONUTF8="0")
    assert (done.stdout, done.stderr) == ("C interrupted\n", "")
