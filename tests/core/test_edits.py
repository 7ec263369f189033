"""Edits to the array behind a table do not reach its snapshot, or else they are noticed."""

import pickle

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import InputError, kfoldLM
from pycaretfolds.core.snapshots import snapshot, watching_for_edits

pytestmark = pytest.mark.filterwarnings("error")

LAYOUTS = {
    "by row": lambda numbers: numbers,
    "by column": np.asfortranarray,
    "a strided part": lambda numbers: numbers[::-1, ::2],
    "float32": lambda numbers: numbers.astype(np.float32),
    "int8": lambda numbers: (numbers * 30).astype(np.int8),
}


def one_cell(array):
    array[54_321, 1] += 1


def signs(array):
    array[:, 0] *= -1


def two_rows_swapped(array):
    array[[3, 4]] = array[[4, 3]]


def watched(layout="by row"):
    array = LAYOUTS[layout](np.random.default_rng(0).normal(size=(100_000, 6)))
    frame = pd.DataFrame(array, copy=False).assign(text="a", gap=np.nan)
    kept = snapshot(frame)
    with watching_for_edits(kept, "data") as watch:
        return array, frame, kept, watch


def is_refused(watch):
    try:
        watch.reject_edits()
    except InputError as error:
        return "data.copy()" in str(error)
    return False


@pytest.mark.parametrize("edit", [one_cell, signs, two_rows_swapped])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_edit_that_reaches_a_snapshot_is_refused(layout, edit):
    array, _, kept, watch = watched(layout)
    before = kept.copy()
    assert not is_refused(watch)
    edit(array)

    assert is_refused(watch) == (not kept.equals(before))


def test_a_large_table_is_copied_only_if_pandas_must():
    array, _, kept, _ = watched()

    assert np.shares_memory(array, kept[0].to_numpy()) == (not pd.__version__.startswith("2."))


def test_an_edit_through_pandas_is_no_cause_for_refusal():
    _, frame, kept, watch = watched()
    frame.iloc[0, 0] = 99

    assert kept.iloc[0, 0] != 99
    assert not is_refused(watch)


def test_a_saved_watch_remembers_an_edit_and_holds_no_data():
    array, _, _, watch = watched()
    before = pickle.dumps(watch)
    one_cell(array)

    assert len(before) < 200
    assert not is_refused(pickle.loads(before))
    assert is_refused(pickle.loads(pickle.dumps(watch))) == is_refused(watch)


def test_the_models_of_a_small_table_outlast_an_edit():
    array = np.random.default_rng(0).normal(size=(50, 3))
    expected = kfoldLM(array.copy(), 5, seed=1)
    fit = kfoldLM(pd.DataFrame(array, columns=["V1", "V2", "V3"], copy=False), 5, seed=1)
    array[:] = 0

    np.testing.assert_array_equal(fit.finalModel.params, expected.finalModel.params)
    np.testing.assert_array_equal(fit.models[0].params, expected.models[0].params)
