"""Long runs of a model that declares it move onto threads, and nothing else changes."""

import _thread
import threading
import time
import warnings
from dataclasses import dataclass, field

import joblib
import numpy as np
import pandas as pd
import pytest

from pycaretfolds import Fit, InputError, Model, get_stream, train, trainControl
from pycaretfolds.core.errors import warn
from pycaretfolds.core.threads import thread_count, using_threads
from pycaretfolds.training.engine import workers
from support.tree_cases import case

DATA = pd.DataFrame({"y": np.arange(24.0) % 7, "x": np.arange(24.0)})
HERE = {threading.main_thread().ident}


@dataclass
class Constant(Fit):
    value: float

    def predict(self, x, streams):
        return np.full((1, len(x)), self.value)


@dataclass(frozen=True)
class Sleeper(Model):
    """It notes each fit's thread and the threads left to it. Earlier candidates take longer."""

    seconds: float = 0.006
    seen: list = field(default_factory=list)

    name, label, parameters = "sleeper", "A Slow Draw", ("size",)
    fits_on_threads = has_out_of_bag = True

    def grid(self, sample, length, random, stream):
        return pd.DataFrame({"size": np.arange(length)})

    def fit(self, sample, candidates, streams):
        size, draw = candidates[0]["size"], streams[0].uniforms(1)[0]
        self.seen.append((threading.get_ident(), thread_count()))
        time.sleep(self.seconds / (1 + size))
        warn(f"Size {size} drew {draw:.1f}.")
        if size == 2 and draw < 0.5:
            raise InputError("Too low.")
        return Constant(draw)

    def out_of_bag_scores(self, sample, candidate, stream):
        return {"RMSE": self.fit(sample, [candidate | {"size": 0}], [stream]).value}

    def threads(self):
        return {thread for thread, _ in self.seen}


class Undeclared(Sleeper):
    fits_on_threads = False


def run(model, method="cv", allowParallel=True, **options):
    control = trainControl(method, 3, verboseIter=True, allowParallel=allowParallel)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fit = train("y ~ x", DATA, model, trControl=control, tuneLength=11, seed=1, **options)
    return fit.results.to_csv(), fit.failures.to_csv(), [str(one.message) for one in caught]


@pytest.mark.parametrize("method", ["cv", "boot632", "oob"])
def test_results_warnings_and_messages_are_those_of_one_thread(capsys, method):
    alone, shared = Sleeper(), Sleeper()
    with using_threads(3):
        expected = run(alone, method, n_jobs=1), capsys.readouterr()
        assert (run(shared, method), capsys.readouterr()) == expected

    assert set(alone.seen) == {(*HERE, 1)}
    assert len(shared.threads() - HERE) >= 3
    assert {left for thread, left in shared.seen if thread not in HERE} == {1}


def test_what_keeps_a_run_on_this_thread(monkeypatch):
    models = Undeclared(), Sleeper(), Sleeper(), Sleeper(), Sleeper(0)
    with using_threads(2):
        run(models[0])
        run(models[1], allowParallel=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    run(models[2])
    monkeypatch.delenv("OMP_NUM_THREADS")
    (in_worker,) = joblib.Parallel(2, backend="threading")([joblib.delayed(run)(models[3])])
    monkeypatch.setattr(workers, "_SECONDS_PER_FIT_FOR_THREADS", 60)  # however busy the machine
    with using_threads(2):
        assert run(models[4])[0] == in_worker[0]

    assert [len(model.threads()) for model in models] == [1] * 5


def test_forests_on_threads_are_the_same_forests(monkeypatch):
    monkeypatch.setattr(workers, "_SECONDS_PER_FIT_FOR_THREADS", 0)
    monkeypatch.setattr(workers, "_SECONDS_IN_ALL_FOR_THREADS", 0)
    control = trainControl("cv", 4, savePredictions=True, classProbs=True)
    options = {"trControl": control, "ntree": 30, "importance": True, "seed": 1}
    with using_threads(4):
        alone, shared = (
            train(*case("Glass"), "rf", "scale", **options, n_jobs=n) for n in (1, None)
        )

    assert shared.pred.equals(alone.pred)


def test_ctrl_c_ends_the_run_and_its_threads_and_leaves_the_stream():
    class Interrupted(Sleeper):
        def fit(self, sample, candidates, streams):
            if len(self.seen) >= 4 and pressed.acquire(blocking=False):
                _thread.interrupt_main()
            return super().fit(sample, candidates, streams)

    model, pressed = Interrupted(0.05), threading.Lock()
    before, running = get_stream().copy(), set(threading.enumerate())
    with using_threads(2), pytest.raises(KeyboardInterrupt):
        train("y ~ x", DATA, model, trControl=trainControl("boot", 1000), tuneLength=1)
    for thread in set(threading.enumerate()) - running:
        thread.join(10)

    assert set(threading.enumerate()) <= running
    assert len(model.seen) < 20
    assert get_stream() == before
