"""The `r` fixture: each test that asks R runs against recorded answers and against live R.

`r("function(x) sum(x)", [1, 2])` returns R's value in Python's types. In place of the code may
stand a Python function that asks R through r_compat. `--record`, in one process, stores the answers
of the tests that run, and leaves those of the others as they are.

A test marked `environment("NAME")` needs the R of environments/NAME.yml. It runs live, and is
recorded, only under `tools/with_r.py --environment NAME`, which runs no other test. Elsewhere it
replays its answers. A `method` parameter marks a test too: see `live.environment_of`.

After thousands of fits, R's packages now and then crash the process that they run in. Under `-n`,
a live test whose worker dies runs once more in another, and the summary counts it as "rerun".
"""

import collections
import functools
import itertools
import os
import re
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from support import codec, live

RECORDED = Path(__file__).parents[1] / "recorded"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# Each by the path of a recording.
_new_answers = collections.defaultdict(dict)
_collected_tests = collections.defaultdict(set)
_finished_tests = collections.defaultdict(set)
# By node id.
_live_tests, _crashed_tests = set(), set()


def pytest_addoption(parser):
    parser.addoption("--require-r", action="store_true", help="fail, not skip, without R")
    parser.addoption("--record", action="store_true", help="record R's answers again")


def pytest_configure(config):
    config.addinivalue_line("markers", "environment(name): needs the R of environments/NAME.yml")
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        # A shell's background job ignores Ctrl-C, and the tests that press it would never end.
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if config.getoption("numprocesses", None):
        if config.getoption("--record"):
            raise pytest.UsageError("--record must run in one process; drop -n.")
        # Each worker has a core already, and idle BLAS threads spin on the others' cores.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_collection_modifyitems(config, items):
    def runs_here(item):
        if _environment_of(item) == live.ENVIRONMENT:
            return True
        return not live.ENVIRONMENT and not item.get_closest_marker("live")

    config.hook.pytest_deselected(items=[item for item in items if not runs_here(item)])
    items[:] = filter(runs_here, items)


def _environment_of(item):
    if marker := item.get_closest_marker("environment"):
        return marker.args[0]
    method = item.callspec.params.get("method") if hasattr(item, "callspec") else None
    return live.environment_of(method) if isinstance(method, str) else ""


def pytest_runtest_setup(item):
    if not item.get_closest_marker("live"):
        return
    if reason := live.why_no_r():
        if item.config.getoption("--require-r") or item.config.getoption("--record"):
            pytest.exit(reason, returncode=1)
        pytest.skip(reason)
    live.time_without_collecting()
    live.detach_additions()


def pytest_runtest_logreport(report):
    if "live" in report.keywords:
        _live_tests.add(report.nodeid)


@pytest.hookimpl(optionalhook=True)
def pytest_handlecrashitem(crashitem, report, sched):
    if crashitem in _live_tests - _crashed_tests:
        _crashed_tests.add(crashitem)
        sched.mark_test_pending(crashitem)
        report.outcome = "rerun"


def pytest_report_teststatus(report):
    return ("rerun", "R", "RERUN") if report.outcome == "rerun" else None


def pytest_itemcollected(item):
    if "r" in getattr(item, "fixturenames", ()):
        _collected_tests[_recording_of(item)].add(_test_name(item))


def pytest_runtest_makereport(item, call):
    ran_through = call.when == "call" and (not call.excinfo or item.get_closest_marker("xfail"))
    if ran_through and "r" in getattr(item, "fixturenames", ()) and _source(item) == "recorded":
        _finished_tests[_recording_of(item)].add(_test_name(item))


def pytest_sessionfinish(session):
    config = session.config
    # -k and -m choose among collected tests, but these two keep tests from being collected.
    collected_all = not config.getoption("lf", False) and not any("::" in a for a in config.args)
    for path, new in _new_answers.items():
        answers = {}
        for key, answer in _stored_answers(path).items():
            test = key.rsplit(" ", 2)[0]
            is_gone = collected_all and test not in _collected_tests[path]
            if not is_gone and test not in _finished_tests[path]:
                answers[key] = answer
        answers = dict(sorted((answers | new).items()))
        codec.write(path, {"source": live.describe_r(), "answers": answers})


def _recording_of(item):
    tests = item.config.rootpath / "tests"
    suffix = f".{name}.json" if (name := _environment_of(item)) else ".json"
    return tests / "recorded" / item.path.relative_to(tests).with_suffix(suffix)


def _source(item):
    return item.callspec.params["r"]


def _test_name(item):
    """Name a test alike in its live and its recorded run."""
    return re.sub(rf"(?<=[\[-]){_source(item)}(?=[\]-])", "", item.name, count=1)


@functools.cache
def _stored_answers(path):
    return codec.read(path)["answers"] if path.exists() else {}


@pytest.fixture(params=[pytest.param("live", marks=pytest.mark.live), "recorded"])
def r(request):
    path, test = _recording_of(request.node), _test_name(request.node)
    calls = itertools.count()
    environment = _environment_of(request.node)
    recording = request.config.getoption("--record") and environment == live.ENVIRONMENT

    def ask(code, *args, **kwargs):
        run = code if callable(code) else functools.partial(live.run_r, code)
        if request.param == "live" and not recording:
            return run(*args, **kwargs)
        words = [] if callable(code) else code.split()
        key = f"{test} {next(calls)} {codec.fingerprint(words, args, kwargs)}"
        if recording:
            answers = _new_answers[path]
            if key not in answers:
                answers[key] = codec.encode(run(*args, **kwargs))
        else:
            answers = _stored_answers(path)
        if key not in answers:
            runner = "python3 tools/with_r.py" + (environment and f" --environment {environment}")
            pytest.fail(f"R's answer is not recorded. Run: {runner} pytest --record {request.path}")
        return codec.decode(answers[key])

    return ask


@pytest.fixture(autouse=True)
def _default_settings():
    from pycaretfolds import set_collation, set_seed

    set_seed(20)
    set_collation()


@pytest.fixture(autouse=True)
def _no_figures_left_open():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
