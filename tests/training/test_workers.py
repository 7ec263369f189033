"""Results do not depend on who does the work: processes, threads or a Dask cluster."""

import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import joblib
import pandas as pd
import pytest
import threadpoolctl
from distributed import Client, LocalCluster

from pycaretfolds import CaretWarning, kfoldLM, train, trainControl
from pycaretfolds.models.knn.model import NearestNeighbours
from pycaretfolds.training.engine import workers
from support.datasets import dataset

IRIS, CARS = dataset("iris"), dataset("mtcars")


def tuned(method="knn", **options):
    """Down-sampling and tied votes both draw, so every fit depends on its own seed."""
    control = trainControl("boot", 6, sampling="down", savePredictions=True, classProbs=True)
    grid = {"k": [2, 4, 6]}
    return train(
        "Species ~ .", IRIS, method, "pca", tuneGrid=grid, trControl=control, seed=1, **options
    )


def assert_equal_runs(first, second):
    for table in ("results", "resample", "pred"):
        pd.testing.assert_frame_equal(
            getattr(first, table), getattr(second, table), check_exact=True
        )


@pytest.mark.parametrize("backend", ["loky", "threading", "multiprocessing"])
def test_local_workers(backend):
    with joblib.parallel_config(backend):
        assert_equal_runs(tuned(n_jobs=2), tuned(n_jobs=1))


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
def test_warnings_come_back_from_workers():
    with pytest.warns(CaretWarning, match="lack level '8'"):
        parallel = kfoldLM(CARS, 4, "mpg ~ factor(carb)", engine="statsmodels", n_jobs=2, seed=1)
    with pytest.warns(CaretWarning):
        assert_equal_runs(
            parallel, kfoldLM(CARS, 4, "mpg ~ factor(carb)", engine="statsmodels", seed=1)
        )


def test_local_workers_share_out_the_blas_threads(monkeypatch):
    def most_threads(shared):
        import numpy  # noqa: F401

        return max(pool["num_threads"] for pool in threadpoolctl.threadpool_info())

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "64")
    counts = workers.run_tasks(most_threads, None, [()] * 4, n_jobs=2)
    assert max(counts) <= max(joblib.cpu_count() // 2, 1)


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        # Every two seconds Dask would drop any idle copy of the data, and later send it again.
        client.amm.stop()
        yield client


def watched_knn(folder, dies_at=None):
    """Note each arrival of the job at a worker, and end one worker part-way if asked to."""

    def arrive():
        with Path(folder, "arrivals").open("a") as log:
            log.write(f"{os.getpid()}\n")
        return Witness()

    class Witness:
        def __reduce__(self):
            return arrive, ()

    @dataclass(frozen=True)
    class Watched(NearestNeighbours):
        witness: object = None

        def fit(self, sample, candidates, streams):
            Path(folder, f"fit-{time.monotonic_ns()}").touch()
            due = dies_at and len(list(folder.glob("fit-*"))) >= dies_at
            if due and not Path(folder, "died").exists():
                Path(folder, "died").touch()
                os._exit(1)
            return super().fit(sample, candidates, streams)

    return Watched(witness=Witness())


def test_dask_receives_the_data_once_per_worker(cluster, tmp_path):
    with joblib.parallel_config("dask"):
        assert_equal_runs(tuned(watched_knn(tmp_path)), tuned(n_jobs=1))
    arrivals = (tmp_path / "arrivals").read_text().split()

    assert len(arrivals) == len(set(arrivals)) > 0
    assert str(os.getpid()) not in arrivals


def test_dask_survives_the_death_of_a_worker(cluster, tmp_path):
    with joblib.parallel_config("dask"):
        assert_equal_runs(tuned(watched_knn(tmp_path, dies_at=7)), tuned(n_jobs=1))

    assert (tmp_path / "died").exists()


@pytest.mark.parametrize("watched", [True, False])
def test_a_bar_shows_on_long_runs_in_a_terminal(monkeypatch, capsys, watched):
    monkeypatch.setattr(workers, "_SECONDS_BEFORE_BAR", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: watched)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    tuned()

    assert ("Resampling" in capsys.readouterr().err) == watched
