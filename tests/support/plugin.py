"""The `r` fixture: each test that asks R runs against recorded answers and against live R.

`r("function(x) sum(x)", [1, 2])` returns R's value in Python's types. To record a file's answers
again, run the whole file with `--record`, in one process.
"""

import collections
import functools
import itertools
import re
from pathlib import Path

import pytest
from hypothesis import settings

from support import codec, live

TESTS = Path(__file__).parents[1]
RECORDED = TESTS / "recorded"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

_new_answers = collections.defaultdict(dict)
_read = functools.cache(codec.read)


def pytest_addoption(parser):
    parser.addoption("--require-r", action="store_true", help="fail, not skip, without R")
    parser.addoption("--record", action="store_true", help="record R's answers again")


def pytest_configure(config):
    if config.getoption("--record") and config.getoption("numprocesses", None):
        raise pytest.UsageError("--record must run in one process; drop -n.")


def pytest_runtest_setup(item):
    if item.get_closest_marker("live") and (reason := live.why_no_r()):
        if item.config.getoption("--require-r") or item.config.getoption("--record"):
            pytest.exit(reason, returncode=1)
        pytest.skip(reason)


def pytest_sessionfinish():
    for path, answers in _new_answers.items():
        codec.write(path, {"source": live.describe_r(), "answers": answers})


@pytest.fixture(params=[pytest.param("live", marks=pytest.mark.live), "recorded"])
def r(request):
    path = RECORDED / request.path.relative_to(TESTS).with_suffix(".json.gz")
    test = re.sub(rf"(?<=[\[-]){request.param}(?=[\]-])", "", request.node.name, count=1)
    calls = itertools.count()
    recording = request.config.getoption("--record")

    def ask(code, *args, **kwargs):
        if request.param == "live" and not recording:
            return live.run_r(code, *args, **kwargs)
        key = f"{test} {next(calls)} {codec.fingerprint(code.split(), args, kwargs)}"
        if recording:
            answers = _new_answers[path]
            if key not in answers:
                answers[key] = codec.encode(live.run_r(code, *args, **kwargs))
        else:
            answers = _read(path)["answers"] if path.exists() else {}
        if key not in answers:
            pytest.fail(f"R's answer is not recorded. Run: pytest --record {request.path}")
        return codec.decode(answers[key])

    return ask


@pytest.fixture(autouse=True)
def _default_settings():
    from pycaretfolds import set_collation, set_seed

    set_seed(20)
    set_collation()
