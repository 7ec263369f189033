"""rsample's `initial_split`, `vfold_cv` and `bootstraps`. Each lists its training rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, number, public, whole_number
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.core.snapshots import snapshot
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Seed, Stream, drawing_from
from pycaretfolds.resampling.folds import Folds, numbered, repeat_count
from pycaretfolds.resampling.other_packages.pooled_strata import PooledStrata
from pycaretfolds.resampling.other_packages.tables import table_to_split
from pycaretfolds.resampling.row_sets import Complements, PackedRowSets, offsets_of


@dataclass(frozen=True, eq=False, repr=False)
class InitialSplit(Folds):
    """A table and one split of it. It is also ``Folds``, so ``split[0]`` is the training rows."""

    data: pd.DataFrame

    def training(self) -> pd.DataFrame:
        """Return the training rows, in rsample's order."""
        return self.data.take(self.train_sets[0])

    def testing(self) -> pd.DataFrame:
        """Return the other rows, in the table's order."""
        return self.data.take(self.test_sets[0])

    def __str__(self) -> str:
        sizes = len(self.train_sets[0]), len(self.test_sets[0]), self.n_rows
        return "<Training/Testing/Total>\n<{}/{}/{}>".format(*sizes)


@public
def initial_split(
    data: object,
    prop: float = 3 / 4,
    strata: object = None,
    breaks: int = 4,
    pool: float = 0.1,
    *,
    seed: Seed = None,
) -> InitialSplit:
    """Split a table into ``.training()`` and ``.testing()`` rows, as rsample does.

    Parameters
    ----------
    data : table
    prop : float, default 3/4
        The share of rows to train on, rounded down in each stratum.
    strata : str or array-like, optional
        A column, or one value per row, to balance on. Labels, and numbers with at most five
        values, are classes. Other numbers are binned.
    breaks : int, default 4
        The number of bins, though each must have 20 rows.
    pool : float, default 0.1
        The rows of a class with a smaller share than this join other classes at random.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> split = initial_split({"x": range(1, 11)}, 0.7, seed=1)
    >>> split.training()["x"].tolist(), split.testing()["x"].tolist()
    ([9, 4, 7, 1, 2, 5, 3], [6, 8, 10])
    """
    table = table_to_split(data, "data")
    if not 0 < number("prop", prop) < 1:
        raise argument_error("prop", "between 0 and 1", prop)
    pooled = PooledStrata.of(strata, table, breaks, pool)
    with drawing_from(seed) as stream:
        rows = _samples(pooled, prop, 1, False, stream)[0]
        if not len(rows):
            raise InputError(f"prop={prop} rounds down to no training rows. Raise it.")
    sets, made_by = PackedRowSets.of([rows]), Provenance(stream.sample_kind)
    others = Complements(sets, len(table))
    return InitialSplit(["Resample1"], sets, others, "train", len(table), made_by, snapshot(table))


@public
def vfold_cv(
    data: object,
    v: int = 10,
    repeats: int = 1,
    strata: object = None,
    breaks: int = 4,
    pool: float = 0.1,
    *,
    seed: Seed = None,
) -> Folds:
    """Split a table into ``v`` folds as rsample does, and return each fold's **training** rows.

    R's ``analysis`` is ``df.iloc[fold]``, and its ``assessment`` is ``df.iloc[-fold]``.
    ``strata``, ``breaks`` and ``pool`` are as in ``initial_split``.

    Parameters
    ----------
    data : table
        The rows to split.
    repeats : int, default 1
        How many times to split them.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> folds = vfold_cv({"x": range(6)}, v=2, repeats=2, seed=1)
    >>> list(folds), (-folds[0]).tolist()
    (['Repeat1.Fold1', 'Repeat1.Fold2', 'Repeat2.Fold1', 'Repeat2.Fold2'], [0, 2, 5])
    """
    table = table_to_split(data, "data")
    v, repeats = whole_number("v", v, low=2), repeat_count("repeats", repeats, len(table))
    if v > len(table):
        raise argument_error("v", f"at most the {len(table)} rows of `data`", v)
    pooled = PooledStrata.of(strata, table, breaks, pool)
    with drawing_from(seed) as stream:
        held_out = [_dealt(pooled.drawn(stream), v, stream) for _ in range(repeats)]
        fewest = min(map(len, held_out))
        if fewest == 1:
            raise InputError("Each stratum has one row, so all fall in one fold. Drop `strata`.")
        if fewest < v:
            warn(f"There are {fewest} folds, not {v}, as in rsample: no stratum has more rows.")
    prefixes = [f"{name}." for name in numbered("Repeat", repeats)] if repeats > 1 else [""]
    names = [
        prefix + fold
        for prefix, sets in zip(prefixes, held_out, strict=True)
        for fold in numbered("Fold", len(sets))
    ]
    sets, made_by = PackedRowSets.joined(held_out), Provenance(stream.sample_kind)
    return Folds.holding_out(names, sets, len(table), made_by).showing("train")


@public
def bootstraps(
    data: object,
    times: int = 25,
    strata: object = None,
    breaks: int = 4,
    pool: float = 0.1,
    *,
    seed: Seed = None,
) -> Folds:
    """Draw bootstrap samples of a table's rows, as rsample does. Each holds out the rows it lacks.

    ``strata``, ``breaks`` and ``pool`` are as in ``initial_split``.

    Parameters
    ----------
    data : table
        The rows to draw from.
    times : int, default 25
        Number of samples.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> bootstraps({"x": range(5)}, times=2, seed=1)["Bootstrap1"].tolist()  # R: 1 4 1 2 5
    [0, 3, 0, 1, 4]
    """
    table = table_to_split(data, "data")
    times = repeat_count("times", times, len(table))
    pooled = PooledStrata.of(strata, table, breaks, pool)
    with drawing_from(seed) as stream:
        rows = _samples(pooled, 1, times, True, stream)
    sets = PackedRowSets(rows.ravel(), offsets_of(np.full(times, len(table))), may_repeat=True)
    made_by = Provenance(stream.sample_kind)
    return Folds.training_on(numbered("Bootstrap", times), sets, len(table), made_by)


def _samples(
    pooled: PooledStrata, share: float, times: int, replace: bool, stream: Stream
) -> IntArray:
    """Return a row of picks per sample. A stratum draws for all samples before the next does."""

    def picks(count: int) -> IntArray:
        size = int(count * share)
        return stream.samples([count] * times, [size] * times, replace).reshape(times, size)

    if pooled.codes is None:
        return picks(pooled.n_rows)
    return np.hstack([rows[np.sort(picks(len(rows)))] for rows in pooled.drawn(stream)])


def _dealt(strata: PackedRowSets, v: int, stream: Stream) -> PackedRowSets:
    """Shuffle folds 1, 2, ..., v, 1, 2, ... over each stratum, and return each fold's rows."""
    counts, folds = strata.sizes(), np.empty(len(strata.rows), np.int32)
    folds[strata.rows] = stream.samples(counts, counts) % v
    return PackedRowSets.grouped(folds, v).without_empty()
