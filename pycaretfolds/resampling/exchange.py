"""Folds in files that R reads and writes: .rds and CSV."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, one_of, public, whole_number
from pycaretfolds.core.arrays import Array
from pycaretfolds.core.errors import InputError
from pycaretfolds.files.fold_files import StoredFolds, StoredSets, read_fold_file, write_fold_file
from pycaretfolds.files.opening import LARGEST_UNPACKED, FilePath, as_path, extension_of, reading
from pycaretfolds.resampling.folds import Folds, Side, TimeSlices, numbered
from pycaretfolds.resampling.row_sets import Complements
from pycaretfolds.resampling.rows import checked_positions
from pycaretfolds.resampling.supplied import from_fold_numbers, from_pairs

_MOST_ROW_NUMBERS = LARGEST_UNPACKED // 5  # four bytes each, and room for the names
_MOST_NEEDLESS_ROW_NUMBERS = 10**7
_MEANINGS = {
    "n_rows": "`n_rows` to the number of rows in the table",
    "side": '`side` to "train" if it lists training rows, or "test" if held-out ones',
    "base": "`base` to 1 if its rows count from 1, as R's do, or else 0",
}


@public
def write_folds(folds: Folds | TimeSlices, path: FilePath) -> None:
    """Save folds as .rds or .csv, with R's row numbers, which count from 1.

    The file lists the side that ``folds`` shows. caret's ``trainControl(index=)`` wants training
    rows, so for that write ``folds.showing("train")``. A failure leaves an existing file as it was.

    Parameters
    ----------
    folds : Folds or TimeSlices
        What a splitter returned, or a fit's folds.
    path : str or path
        A name that ends in .rds or .csv.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from pycaretfolds import createFolds
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "folds.csv")
    ...     write_folds(createFolds(["a", "b"] * 6, k=3, seed=1), path)
    ...     path.read_text().split()[:3]
    ['"Resample","side","row_from_1","n_rows"', '"Fold1","test",1,12', '"Fold1","test",3,12']
    """
    if isinstance(folds, TimeSlices):
        sides = [folds.train, folds.test]
    elif not isinstance(folds, Folds):
        raise argument_error("folds", "Folds or TimeSlices", folds, " Folds.from_rows builds them.")
    elif _says_it_all(folds):
        sides = [folds]
    else:
        sides = [folds, folds.showing(_other(folds.side))]
    _reject_too_long(sides)
    sets: dict[str, StoredSets] = {
        side.side: StoredSets(list(side.names), [rows + 1 for rows in side.sets]) for side in sides
    }
    first = sides[0]
    stored = StoredFolds(sets, first.side, first.n_rows, 1, first.provenance)
    write_fold_file(stored, as_path(path))


def _other(side: Side) -> Side:
    return "test" if side == "train" else "train"


def _says_it_all(folds: Folds) -> bool:
    """Say whether the other side is just the remaining rows, each once and ascending."""
    other = folds.showing(_other(folds.side)).sets
    if isinstance(other, Complements):
        return True
    return isinstance(folds.sets, Complements) and all((np.diff(rows) > 0).all() for rows in other)


def _reject_too_long(sides: Sequence[Folds]) -> None:
    count = sum(int(side.sets.sizes().sum()) for side in sides)
    other = _other(sides[0].side)
    if len(sides) == 1 and count > _MOST_NEEDLESS_ROW_NUMBERS:
        shorter = int(sides[0].showing(other).sets.sizes().sum())
        if count > 100 * shorter:
            raise InputError(
                f"The {sides[0].side} side of these folds has {count:,} row numbers, though the "
                f"{other} side says the same in {shorter:,}. Write that side: "
                f'folds.showing("{other}").'
            )
    if count > _MOST_ROW_NUMBERS:
        raise InputError(
            f"These folds have {count:,} row numbers, but a file holds at most "
            f"{_MOST_ROW_NUMBERS:,}. Make fewer resamples."
        )


@public
def read_folds(
    path: FilePath, *, n_rows: int | None = None, side: Side | None = None, base: int | None = None
) -> Folds | TimeSlices:
    """Read folds that ``write_folds`` or R saved. What the file does not state must be given.

    Parameters
    ----------
    path : str or path
        An .rds or CSV file of a list of row numbers, a matrix of them, a list of ``train`` and
        ``test``, or one fold number per row.
    n_rows : int, optional
        Rows in the table that the folds were made for.
    side : {"train", "test"}, optional
        Whether the rows listed are trained on or held out. caret's ``createFolds`` lists
        held-out rows by default; its other splitters list training rows.
    base : {0, 1}, optional
        The number of the first row in a CSV file: 1 if R wrote it. In .rds it is 1.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "stacked.csv")
    ...     _ = path.write_text("values,ind\\n1,A\\n4,A\\n2,B\\n3,B\\n")
    ...     read_folds(path, n_rows=4, side="test", base=1)["A"].tolist()
    [0, 3]
    """
    given = {
        "n_rows": None if n_rows is None else whole_number("n_rows", n_rows),
        "side": None if side is None else one_of("side", side, ("train", "test")),
        "base": None if base is None else whole_number("base", base, 0, 1),
    }
    path = as_path(path)
    with reading(path) as data:
        stored = read_fold_file(data, extension_of(path))
        if isinstance(stored, pd.Series):
            folds = _from_fold_numbers(stored)
            _settled(given, n_rows=folds.n_rows, side=folds.side)
            return folds
        shown = stored.side or (side or "train" if len(stored.sets) == 2 else None)
        facts = _settled(given, n_rows=stored.n_rows, side=shown, base=stored.base)
        return _rebuilt(stored, **facts)


def _settled(given: Mapping[str, object], **stated: object) -> dict[str, Any]:
    """Combine what the file states with what the caller gave."""
    for name, value in stated.items():
        if None not in (value, given[name]) and value != given[name]:
            raise argument_error(name, f"{value!r}, as the file states, or left out", given[name])
    facts = {name: given[name] if value is None else value for name, value in stated.items()}
    if lacking := [_MEANINGS[name] for name, value in facts.items() if value is None]:
        raise InputError(f"It does not say all that its numbers mean. Set {'; '.join(lacking)}.")
    return facts


def _from_fold_numbers(numbers: pd.Series) -> Folds:
    count = numbers.nunique()
    if numbers.dtype.kind in "if" and numbers.max() > count > len(numbers) / 2:
        raise InputError(
            "It holds one vector, which looks like row numbers, not each row's fold. "
            "In R, save row numbers as list(Resample1 = rows)."
        )
    return from_fold_numbers(numbers, "path")


def _rebuilt(stored: StoredFolds, n_rows: int, side: Side, base: int) -> Folds | TimeSlices:
    named = {key: _by_name(sets) for key, sets in stored.sets.items()}
    if len(named) == 1:
        folds = Folds.from_rows(named.popitem()[1], n_rows, side=side, base=base)
        return replace(folds, provenance=stored.provenance)
    train, test = named["train"], named["test"]
    if len(train) != len(test):
        raise InputError(f"It has {len(train)} training sets, but {len(test)} test sets.")
    # Sets pair up by name where they can, as sorting a CSV file changes their order.
    for partners in (list(train), [name.replace("Training", "Testing") for name in train]):
        if test.keys() == set(partners):
            test = {name: test[name] for name in partners}
    trains, tests = (
        [checked_positions(rows, n_rows, f"Fold {name!r}", base) for name, rows in sets.items()]
        for sets in (train, test)
    )
    folds = from_pairs(zip(trains, tests, strict=True), n_rows, list(train))
    folds = replace(folds, provenance=stored.provenance)
    if list(train) == list(test):
        return folds.showing(side)
    return TimeSlices(folds.showing("train"), folds.showing("test", list(test)))


def _by_name(sets: StoredSets) -> dict[str, Array]:
    names = sets.names or numbered("Resample", len(sets.rows))
    if len(set(names)) < len(names) or not all(names):
        raise InputError("Its folds must have distinct names, or none. Rename them.")
    return dict(zip(names, sets.rows, strict=True))
