"""Bootstrap samples."""

from typing import Literal, overload

import numpy as np

from pycaretfolds.core.arguments import flag, public
from pycaretfolds.core.tables import as_column
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Seed, drawing_from
from pycaretfolds.resampling.folds import Folds, repeat_count
from pycaretfolds.resampling.partition import equal_resamples
from pycaretfolds.resampling.row_sets import PackedRowSets, offsets_of
from pycaretfolds.resampling.rows import Rows


@overload
def createResample(
    y: object, times: int = 10, list: Literal[True] = True, *, seed: Seed = None
) -> Folds: ...
@overload
def createResample(
    y: object, times: int = 10, *, list: Literal[False], seed: Seed = None
) -> Rows: ...
@overload
def createResample(y: object, times: int, list: Literal[False], *, seed: Seed = None) -> Rows: ...
@overload
def createResample(
    y: object, times: int = 10, list: bool = True, *, seed: Seed = None
) -> Folds | Rows: ...
@public
def createResample(
    y: object, times: int = 10, list: bool = True, *, seed: Seed = None
) -> Folds | Rows:
    """Draw ``times`` sorted bootstrap samples of the rows. Only the length of ``y`` matters.

    With ``list=False``, return ``Rows``, with one column per sample when there are several.

    Parameters
    ----------
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> createResample(range(5), times=2, seed=1)["Resample1"].tolist()  # R: 1 1 2 4 5
    [0, 0, 1, 3, 4]
    """
    n_rows, as_list = len(as_column(y, "y")), flag("list", list)
    times = repeat_count("times", times, n_rows)
    with drawing_from(seed) as stream:
        rows = stream.samples([n_rows] * times, [n_rows] * times, replace=True)
    rows.reshape(times, n_rows).sort()
    sets = PackedRowSets(rows, offsets_of(np.full(times, n_rows)), may_repeat=True)
    return equal_resamples(sets, n_rows, as_list, Provenance(stream.sample_kind))
