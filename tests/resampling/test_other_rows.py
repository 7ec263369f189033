"""`-rows` is the other rows, whatever ordinary handling the rows have had."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.model_selection import train_test_split

from pycaretfolds import (
    InputError,
    Rows,
    createDataPartition,
    createFolds,
    findCorrelation,
    kfoldLM,
    nearZeroVar,
    sample,
)
from support.datasets import dataset

BOSTON = dataset("BostonHousing").reset_index(drop=True)
NUMBERED = pd.DataFrame({"row": range(506)})
TRAINING = createDataPartition(BOSTON["medv"], p=0.8, list=False, seed=1)


def shuffled_in_place(rows):
    own = rows.copy()
    np.random.default_rng(0).shuffle(own)
    return own


# Each leaves the same set of rows.
HANDLING = {
    "sort": np.sort,
    "sort by keyword": lambda i: np.sort(a=i),
    "unique": np.unique,
    "unique with counts": lambda i: np.unique(i, return_counts=True)[0],
    "concatenate": lambda i: np.concatenate([i[:9], i[9:]]),
    "concatenate with a list": lambda i: np.concatenate((i[:9].tolist(), i[9:])),
    "hstack": lambda i: np.hstack([i, i]),
    "r_": lambda i: np.r_[i[:9], i[9:]],
    "append": lambda i: np.append(i[1:], i[0]),
    "insert": lambda i: np.insert(i[1:], 0, i[0]),
    "delete": lambda i: np.delete(i.repeat(2), 0),
    "union1d": lambda i: np.union1d(i[:9], i[5:]),
    "intersect1d": lambda i: np.intersect1d(np.arange(506), i),
    "setdiff1d": lambda i: np.setdiff1d(i, -i),
    "setdiff1d from all": lambda i: np.setdiff1d(np.arange(506), -i),
    "setxor1d": lambda i: np.setxor1d(i[:9], i[9:]),
    "ravel": np.ravel,
    "flatten": lambda i: i[:, None].flatten(),
    "squeeze": lambda i: np.squeeze(i.reshape(-1, 1)),
    "copy": lambda i: i.copy(),
    "np.copy": np.copy,
    "astype": lambda i: i.astype(np.int32),
    "flip": np.flip,
    "roll": lambda i: np.roll(i, 3),
    "tile": lambda i: np.tile(i, 2),
    "take": lambda i: i.take(i.argsort()),
    "mask": lambda i: i[i >= 0],
    "split and joined": lambda i: np.concatenate(np.array_split(i, 3)),
    "stacked": lambda i: np.column_stack([i, i])[:, 1],
    "shuffled copy": shuffled_in_place,
    "train_test_split": lambda i: np.concatenate(train_test_split(i, random_state=0)),
    "negated twice": lambda i: np.negative(-i),
}
COLUMN = {
    "index": lambda m: m[:, 1],
    "list": lambda m: m[:, [1]],
    "slice": lambda m: m[:, 1:2].ravel(),
    "T": lambda m: m.T[1],
    "loop": lambda m: list(m.T)[1],
    "transpose": lambda m: np.transpose(m)[1],
    "take": lambda m: m.take(1, axis=1),
    "hsplit": lambda m: np.hsplit(m, 3)[1],
    "sorted": lambda m: np.sort(m, axis=0)[:, 1],
}
PARTITION = "function(y, times) {set.seed(1); createDataPartition(y, times, 0.8, FALSE)}"


def selected_everywhere(rows):
    """Select with pandas, numpy and polars, which must agree."""
    kept = NUMBERED.iloc[rows]["row"].tolist()
    assert NUMBERED.loc[rows, "row"].tolist() == NUMBERED["row"][rows].tolist() == kept
    assert NUMBERED.take(rows)["row"].tolist() == np.arange(506)[rows].tolist() == kept
    assert pl.DataFrame({"row": range(506)})[rows]["row"].to_list() == kept
    return kept


def test_handled_rows_negate_to_rs_test_rows(r):
    theirs = (r(f"function(y) seq_along(y)[-({PARTITION})(y, 1)]", BOSTON["medv"]) - 1).tolist()

    assert len(theirs) == 99
    for name, handle in HANDLING.items():
        assert selected_everywhere(-handle(TRAINING)) == theirs, name
        assert set(selected_everywhere(handle(TRAINING))) == set(TRAINING), name
    for spelling in (~TRAINING, -1 * TRAINING, TRAINING * -1, np.negative(TRAINING)):
        assert selected_everywhere(spelling) == theirs


def test_a_column_of_several_partitions_negates_to_its_test_rows(r):
    theirs = r(f"function(y) seq_along(y)[-({PARTITION})(y, 3)[, 2]]", BOSTON["medv"])
    several = createDataPartition(BOSTON["medv"], 3, 0.8, False, seed=1)

    for name, column in COLUMN.items():
        assert selected_everywhere(-column(several)) == (theirs - 1).tolist(), name


@pytest.mark.parametrize(
    "source",
    [506, range(506), np.arange(506), BOSTON.index, pd.Index(np.arange(506))],
    ids=["count", "range", "arange", "default index", "index"],
)
def test_a_sample_of_all_positions_negates_to_the_rest(r, source):
    picked, rest = r("function() {set.seed(1); i <- sample(1:506, 400); list(i, (1:506)[-i])}")
    rows = sample(source, 400, seed=1)

    assert selected_everywhere(rows) == (picked - 1).tolist()
    assert selected_everywhere(-rows) == (rest - 1).tolist()
    assert BOSTON.drop(rows).index.tolist() == (rest - 1).tolist()


@pytest.mark.parametrize(
    "source",
    [range(1, 507), range(505, -1, -1), BOSTON.index[::2], BOSTON.index.delete(3)],
    ids=["from one", "reversed", "stepped", "after dropping a row"],
)
def test_a_sample_of_other_labels_gives_them_and_refuses_negation(r, source):
    rows = sample(source, 9, seed=1)

    assert rows.tolist() == r("function(x) {set.seed(1); sample(x, 9)}", list(source)).tolist()
    with pytest.raises(InputError, match=r"R's 1:n is range\(n\).*df.drop"):
        BOSTON.iloc[-rows]


def test_a_sample_of_other_numbers_stays_numbers():
    assert sorted(-sample(np.array([0, 5, 7]))) == [-7, -5, 0]


def test_a_longer_table_keeps_its_further_rows(r):
    theirs = r(f"function(y) (1:506)[-({PARTITION})(y, 1)]", BOSTON["medv"][:400]) - 1
    rows = createDataPartition(BOSTON["medv"][:400], p=0.8, list=False, seed=1)

    assert len(theirs) == 184
    for others in (-rows, ~rows, -np.sort(rows), np.sort(-rows), (-rows).copy()):
        assert BOSTON.iloc[others].index.tolist() == theirs.tolist()
        assert BOSTON.iloc[others, :3].index.tolist() == theirs.tolist()
        assert BOSTON.loc[others, "medv"].index.tolist() == theirs.tolist()
        assert BOSTON["medv"].iloc[others].index.tolist() == theirs.tolist()
    assert selected_everywhere(rows.complement(506)) == theirs.tolist()
    assert BOSTON.iloc[np.negative(-rows)].index.tolist() == rows.tolist()
    assert len(BOSTON.iloc[(-rows)[:5]]) == 5


def test_a_longer_numpy_or_polars_table_gives_the_other_rows_of_the_first():
    rows = Rows([0, 2], 4)

    assert np.arange(6)[-rows].tolist() == pl.Series(range(6))[-rows].to_list() == [1, 3]
    assert np.arange(6)[rows.complement(6)].tolist() == [1, 3, 4, 5]


def test_a_split_given_for_a_longer_table_holds_out_its_further_rows():
    rows = sample(400, 300, seed=1)
    fit = kfoldLM(BOSTON, formula="medv ~ rm", folds=[(rows, -rows)])

    assert sorted([*rows, *fit.folds[0]]) == list(range(506))


def test_assigning_reaches_the_further_rows():
    table = pd.DataFrame({"part": ["train"] * 5})
    table.loc[-Rows([0, 2], 3), "part"] = "test"

    assert table["part"].tolist() == ["train", "test", "train", "test", "test"]


@pytest.mark.parametrize("length", [5, 13, 14, 506])
def test_a_wider_table_keeps_its_further_columns(r, length):
    theirs = r("function(names) names[-c(3, 10)]", BOSTON.columns).tolist()
    found, table = Rows([2, 9], 13, axis=1), BOSTON[:length]
    selector = make_column_transformer(("passthrough", -found), verbose_feature_names_out=False)

    assert table.iloc[:, -found].columns.tolist() == theirs
    assert table.iloc[:, -np.union1d(Rows([2], 13), found)].columns.tolist() == theirs
    assert table.dtypes.iloc[-found].index.tolist() == theirs
    assert selector.fit(table).get_feature_names_out().tolist() == theirs


def test_a_filter_on_the_predictors_leaves_the_outcome(r):
    code = """function(d) list(
        names(d[, -findCorrelation(cor(d[-14]), 0.75)]), names(d[, -nearZeroVar(d[-14], 10)])
    )"""
    table = BOSTON.astype(float)
    x = table.drop(columns="medv")
    ours = findCorrelation(x.corr(), 0.75), nearZeroVar(x, 10)

    for found, theirs in zip(ours, r(code, table), strict=True):
        assert table.iloc[:, -found].columns.tolist() == theirs.tolist()
        assert theirs[-1] == "medv"


def test_positions_of_either_side_go_by_the_side_that_fits():
    columns = sample(14, 3, seed=1)

    assert BOSTON.iloc[:, -columns].shape == (506, 11)
    assert BOSTON.T.iloc[-columns].shape == (11, 506)
    assert len(BOSTON.iloc[-sample(10, 3)]) == 503
    with pytest.raises(IndexError):
        BOSTON.iloc[:, -sample(10, 3)]


def test_the_other_rows_can_still_be_stored_in_a_table():
    test = BOSTON.iloc[-TRAINING].assign(row=-TRAINING)

    assert (-test["row"]).tolist() == (-test.index).tolist()


@given(st.integers(1, 12), st.integers(0, 12), st.integers(1, 30), st.data())
def test_the_other_rows_are_those_not_listed(n_rows, extra, width, data):
    listed = data.draw(st.lists(st.integers(0, n_rows - 1)))
    table = pd.DataFrame(np.zeros((n_rows + extra, width)))
    others = [row for row in range(n_rows + extra) if row not in listed]

    assert table.iloc[-Rows(listed, n_rows, axis=0)].index.tolist() == others
    assert table.T.iloc[:, -Rows(listed, n_rows, axis=1)].columns.tolist() == others


@pytest.mark.parametrize(
    ("negate", "message"),
    [
        (lambda: -np.concatenate([Rows([1], 5), Rows([1], 9)]), "not positions in one known table"),
        (lambda: -np.append(Rows([1], 5), 7), "from 0 to 4, but it holds 7"),
        (lambda: -np.append(Rows([1], 5), -1), "from 0 to 4, but it holds -1"),
        (lambda: np.concatenate([-Rows([1], 5), -Rows([2], 5)]), r"-np.concatenate\(\[a, b\]\)"),
        (lambda: np.append(-Rows([1], 5), -Rows([2], 5)), r"a.complement\(\)"),
    ],
)
def test_a_negation_with_no_clear_meaning_is_refused(negate, message):
    with pytest.raises(InputError, match=message):
        negate()


def test_the_held_out_rows_of_all_folds_can_be_joined():
    folds = createFolds(range(20), 4, returnTrain=True)

    assert sorted(np.concatenate([-rows for rows in folds.values()])) == list(range(20))


def test_a_copy_can_be_edited_apart_from_the_original():
    rows = Rows([0, 1], 4)
    edited = rows.copy()
    edited[0] = 3

    assert ((-rows).tolist(), (-edited).tolist()) == ([2, 3], [0, 2])
