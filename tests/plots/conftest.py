"""Results to draw, fitted once."""

import pytest

from pycaretfolds import kfoldLM, resamples
from pycaretfolds.plots import offscreen_axes
from support.datasets import dataset


@pytest.fixture
def ax():
    return offscreen_axes()


@pytest.fixture(scope="session")
def cars():
    return dataset("mtcars")


@pytest.fixture(scope="session")
def fit(cars):
    return kfoldLM(cars, 4, "mpg ~ wt + hp", seed=1)


@pytest.fixture(scope="session")
def leave_one_out(cars):
    return kfoldLM(cars, len(cars), "mpg ~ wt + hp", seed=1)


@pytest.fixture(scope="session")
def compared(cars):
    formulas = {"weight": "mpg ~ wt", "gears": "mpg ~ gear", "both": "mpg ~ hp + gear"}
    return resamples({name: kfoldLM(cars, 5, f, repeats=2, seed=1) for name, f in formulas.items()})
