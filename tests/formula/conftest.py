import datetime

import numpy as np
import pandas as pd
import pytest

from support.checks import assert_close


def mixed_table(rows, seed):
    """Every kind of column, with few digits so that R's recorded answers stay small."""
    random = np.random.RandomState(seed)

    def cycled(labels):
        return random.permutation(np.resize(np.array(labels, object), rows))

    def with_gaps(values, every):
        return pd.Series(values).mask(np.arange(rows) % every == every - 1)

    table = {
        "y": random.uniform(1, 9, rows).round(1),
        "x": random.normal(0, 2, rows).round(2),
        "z": random.uniform(0.5, 20, rows).round(1),
        "w": random.uniform(0.05, 0.95, rows).round(2),
        "k": cycled([4, 6, 8]).astype(np.int32),
        "big": cycled([100000, 200000, 7]).astype(np.int64),
        "a": pd.Categorical(cycled(["lo", "mid", "hi"]), ["lo", "mid", "hi"]),
        "b": pd.Categorical(cycled(["u", "v"])),
        "o": pd.Categorical(cycled(list("edcba")), list("edcba"), ordered=True),
        "u": pd.Categorical(cycled(["p", "r"]), ["none", "p", "q", "r"]),
        "s": cycled(["apple", "Banana", "cherry"]),
        "digits": cycled(["1", "2.5", "10"]),
        "l": cycled([True, False]).astype(bool),
        "gap": with_gaps(random.uniform(1, 5, rows).round(1), 4),
        "sgap": with_gaps(cycled(["m", "n"]), 5),
        "day": [datetime.date(2020, 1, 1 + int(days)) for days in cycled([0, 9, 30])],
        "when": pd.to_datetime(1.7e9 + random.randint(0, 10**6, rows), unit="s"),
        "span": pd.to_timedelta(random.randint(1, 10**4, rows), unit="s"),
        "Sepal.Length": random.uniform(4, 8, rows).round(1),
        "lambda": random.uniform(1, 2, rows).round(1),
        "my var": random.uniform(1, 2, rows).round(1),
        "変数": random.uniform(1, 2, rows).round(1),
        "น้ำ": cycled(["ก", "เก", "ข"]),
    }
    return pd.DataFrame(table)


@pytest.fixture(scope="session")
def _tables():
    return mixed_table(20, 1), mixed_table(8, 2)


@pytest.fixture
def mixed(_tables):
    return _tables[0].copy()


@pytest.fixture
def fresh(_tables):
    """Other rows with the columns of `mixed`."""
    return _tables[1].copy()


@pytest.fixture(scope="session")
def assert_same_matrix():
    """Compare a design's complete rows with R's model matrix, in names and values."""

    def compare(design, theirs):
        rows = None if design.complete is None else np.flatnonzero(design.complete)
        assert ["(Intercept)"] * design.intercept + list(design.names) == list(theirs.columns)
        assert_close(design.matrix(rows), theirs.iloc[:, int(design.intercept) :])

    return compare
