import copy
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from pycaretfolds import Folds, InputError, Rows, createDataPartition, createFolds

ROWS = Rows([4, 1, 3], 6)
TABLE = pd.DataFrame({"a": np.arange(6) * 10})


def test_negation_is_rs(r):
    table = TABLE.set_axis(list("uvwxyz"))
    kept, others = r("function(d, i) list(d[i, ], d[-i, ])", table, ROWS.to_r())

    assert table.iloc[ROWS]["a"].tolist() == kept.tolist()
    for complement in (-ROWS, ~ROWS, ROWS.complement()):
        assert table.iloc[complement]["a"].tolist() == others.tolist()
    assert pl.DataFrame({"a": TABLE["a"].tolist()})[-ROWS]["a"].to_list() == others.tolist()


def test_no_rows_negate_to_all_rows():
    assert (-Rows([], 3)).tolist() == [0, 1, 2]


def test_slices_and_columns_stay_rows():
    several = createDataPartition(range(20), times=2, list=False, seed=1)

    assert (-ROWS[:2]).tolist() == [0, 2, 3, 5]
    assert (-ROWS.ravel()).tolist() == [0, 2, 5]
    assert sorted([*several[:, 1], *-several[:, 1]]) == list(range(20))


@pytest.mark.parametrize(
    "derive",
    [
        lambda x: x + 1,
        lambda x: x * 2.0,
        lambda x: x > 1,
        np.cumsum,
        np.argsort,
        np.diff,
        np.bincount,
        np.zeros_like,
        lambda x: x.cumsum(),
        lambda x: x.argsort(),
        lambda x: x.astype(float),
        lambda x: np.unique(x, return_counts=True)[1],
        lambda x: np.take(np.arange(6) * 10, x),
        lambda x: np.delete(np.arange(6) * 10, x),
        lambda x: np.column_stack([x, [7, 8, 9]]),
        lambda x: np.concatenate([x, [0.5]]),
    ],
)
def test_arithmetic_gives_plain_arrays(derive):
    assert type(derive(ROWS)) is np.ndarray
    assert derive(ROWS).tolist() == derive(Rows([4, 1, 3], 9)).tolist()


@pytest.mark.parametrize(
    "stored",
    [
        lambda: TABLE.iloc[ROWS].index,
        lambda: TABLE.loc[ROWS].index,
        lambda: TABLE.take(ROWS).index,
        lambda: TABLE["a"].iloc[ROWS].index,
        lambda: TABLE["a"][ROWS].index,
        lambda: TABLE.reindex(ROWS).index,
        lambda: TABLE.index[ROWS],
        lambda: TABLE.index.take(ROWS),
        lambda: pd.Index(ROWS),
        lambda: pd.Series(ROWS, dtype="int32"),
        lambda: pd.DataFrame(np.column_stack([ROWS, ROWS]))[0],
        lambda: TABLE[:3].set_index(ROWS).index,
        lambda: pd.Series(ROWS),
        lambda: pd.Series(ROWS, copy=False),
        lambda: pd.DataFrame({"row": ROWS})["row"],
        lambda: TABLE[:3].assign(row=ROWS)["row"],
    ],
)
def test_rows_do_not_leak_into_pandas(stored):
    assert (-stored()).tolist() == [-4, -1, -3]
    assert (-stored().to_numpy()).tolist() == [-4, -1, -3]


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_rows_and_folds_survive_copying(clone):
    folds = createFolds(range(20), 3, seed=1)

    assert (-clone(ROWS)).tolist() == [0, 2, 5]
    assert pd.Series(range(7)).iloc[clone(-ROWS)].tolist() == [0, 2, 5, 6]
    assert clone(folds) == folds


def test_rows_are_read_only_and_splits_are_the_callers_own():
    folds = createFolds(range(20), 3, seed=1)
    with pytest.raises(ValueError, match="read-only"):
        folds[0][0] = 1
    next(folds.splits())[1][:] = 0

    assert folds == createFolds(range(20), 3, seed=1)


@pytest.mark.parametrize(
    ("positions", "message"), [([6], "subtract 1"), ([-1], "from 0 to 5"), ([0.5], "whole")]
)
def test_positions_are_checked(positions, message):
    with pytest.raises(InputError, match=message):
        Rows(positions, 6)


def test_folds_print_their_sizes_and_side():
    folds = Folds.from_rows({"<a>": [1, 4], "b": [2, 3, 5]}, 5, side="test", base=1)

    assert repr(folds).split("\n") == [
        "2 resamples of 5 rows",
        "     train  test  held-out rows, from 0",
        "<a>      3     2  0 3",
        "b        2     3  1 2 4",
    ]
    assert "&lt;a&gt;" in folds._repr_html_()
    with pytest.raises(KeyError, match="no fold 'Fold1'.*'Fold01'"):
        createFolds(range(40), 10)["Fold1"]


def test_a_fold_past_the_last_says_how_they_are_counted():
    folds = createFolds(range(40), 5)

    assert folds[-1].tolist() == folds[np.int64(4)].tolist() == folds["Fold5"].tolist()
    for position in (5, -6):
        with pytest.raises(IndexError, match=r"count from 0.*folds\[4\].*'Fold5'"):
            folds[position]
    with pytest.raises(TypeError, match="by its name or its position"):
        folds[1:]


@pytest.mark.parametrize(
    "use",
    [
        lambda folds: TABLE.iloc[folds],
        lambda folds: TABLE.iloc[-folds],
        lambda folds: TABLE["a"].iloc[~folds],
        lambda folds: TABLE.to_numpy()[folds],
        lambda folds: folds[:, 0],
    ],
)
def test_forgetting_list_false_is_named(use):
    with pytest.raises(InputError, match=r"folds\['Resample1'\], or pass list=False"):
        use(createDataPartition(list("aaabbb")))


def test_forgetting_list_false_is_the_cause_of_the_error_that_pandas_rewords():
    with pytest.raises(ValueError, match="Location based") as caught:
        TABLE.iloc[createDataPartition(list("aaabbb")), :]

    assert "pass list=False" in str(caught.value.__cause__)


def test_folds_can_be_stored_in_a_table():
    folds = [createFolds(range(20), k, seed=1) for k in (2, 3)]

    assert pd.DataFrame({"folds": folds})["folds"].tolist() == folds
