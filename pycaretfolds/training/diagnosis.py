"""Finding the settings that reproduce the folds of an old R run. It needs no R."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, public, whole_number
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError, gathering_warnings, warn
from pycaretfolds.core.printable import Printable
from pycaretfolds.core.tables import as_column, kind_of
from pycaretfolds.rbase.collation import INSTALL_ICU, has_icu, set_collation, text_order
from pycaretfolds.rbase.factor import as_factor
from pycaretfolds.rbase.stream import SAMPLE_KINDS, Stream
from pycaretfolds.resampling.folds import Folds, Side, has_repeats
from pycaretfolds.resampling.k_fold import createFolds
from pycaretfolds.resampling.rows import checked_positions
from pycaretfolds.resampling.supplied import from_fold_numbers
from pycaretfolds.training.train.control import FOLD_SEEDS, TrainControl, trainControl
from pycaretfolds.training.train.resamples import fold_stream, scheme_folds
from pycaretfolds.training.train.result import Train

# ICU that skips punctuation at first stands in for the C library's order, which R uses without ICU.
_GENERAL_ORDERS = ("ICU", "C", "en@colAlternate=shifted")
_LANGUAGES = ("sv", "da", "fi", "cs", "pl", "hu", "lt", "et", "tr", "es", "ja", "zh", "ko", "th")
_SHARES = (*(percent / 100 for percent in range(99, 0, -1)), 2 / 3, 1 / 3, 0.625, 0.875)
_MOST_EMPTY_FOLDS = 10
_SEED_CAUSES = {
    "derived": "train made them, from a seed that it draws first",
    "inline": "they were written inside the train() call, and so made after its first draw",
    "direct": "train made them straight from the stream, as caret before 6.0-77 does",
}


@dataclass(frozen=True, repr=False)
class Diagnosis(Printable):
    """``code`` reproduces the folds, and ``causes`` says what it needed. Falsy if nothing fits."""

    code: str | None
    causes: Mapping[str, str]

    def __bool__(self) -> bool:
        return self.code is not None

    def __str__(self) -> str:
        if self.code is None:
            return (
                "No setting reproduces these folds. Check that `y` has the same rows in the same "
                "order, and that nothing drew random numbers between set.seed and the split. "
                "If something did, port that too, or start from Stream.from_r(.Random.seed)."
            )
        found = [f"- {name}: {cause}" for name, cause in self.causes.items()]
        return "\n".join(
            ["This reproduces the folds:", "", f"    {self.code}", "", *found]
        ).rstrip()


@dataclass(frozen=True)
class _Guess:
    control: TrainControl
    sample_kind: str
    collation: str
    as_classes: bool


@public
def diagnose(y: object, folds: object, seed: int, *, from_train: bool = False) -> Diagnosis:
    """Say which settings reproduce the folds of an R run, as a line of Python to paste.

    It tries the sample kind, the collation, the index base, the side, numbers as classes and
    the ways ``train`` seeds its resamples, for k-fold, repeats, partitions and the bootstrap.

    Parameters
    ----------
    y : array-like
        The outcome, as R had it.
    folds : dict or list of row numbers, one vector of them, fold numbers per row, or Folds
        What R made, counting from 1 or from 0. A model from ``readRDS`` stands for its resamples.
    seed : int
        What R's ``set.seed`` was given.
    from_train : bool, default False
        Whether they are a model's ``control$index``. Only that tells an old caret's ``train``
        from ``createFolds``.

    Examples
    --------
    >>> diagnose(list("aaaaBB"), [1, 2, 3, 3, 1, 2], seed=1).code
    "with set_collation('C'): folds = createFolds(y, k=3, seed=1)"
    """
    if isinstance(folds, Train):
        folds, from_train = folds.control.index, True
    column, from_train = as_column(y, "y"), flag("from_train", from_train)
    seed = whole_number("seed", seed, low=-(2**31) + 1)
    readings = _readings(folds, len(column))
    for guess in _guesses(column, next(iter(readings.values()))):
        with set_collation(guess.collation), gathering_warnings(), contextlib.suppress(InputError):
            outcome = column.astype("category") if guess.as_classes else column
            stream = fold_stream(guess.control, Stream(seed, guess.sample_kind))
            made = scheme_folds(guess.control, outcome, stream)
            for (base, sets), side in itertools.product(readings.items(), ("train", "test")):
                ours = made.showing(side).sets  # type: ignore[arg-type]
                if len(ours) == len(sets) and all(map(np.array_equal, ours, sets)):
                    return _diagnosis(guess, seed, base, side, from_train)  # type: ignore[arg-type]
    if not has_icu():
        warn(f"The text orders of other languages were not tried. {INSTALL_ICU}")
    return Diagnosis(None, {})


def _readings(folds: Any, n_rows: int) -> dict[int | None, list[IntArray]]:
    """Return the sorted 0-based sets under each index base that fits; None where it is known."""
    if isinstance(folds, Folds):
        folds.check_length(n_rows)
        return {None: list(folds.sets)}
    if isinstance(folds, pd.DataFrame | np.ndarray) and folds.ndim == 2:
        folds = list(np.asarray(folds).T)
    parts = list(folds.values()) if isinstance(folds, Mapping) else list(as_column(folds, "folds"))
    if parts and all(map(pd.api.types.is_scalar, parts)):
        if len(parts) == n_rows and len(set(parts)) <= n_rows / 2 and parts != sorted(parts):
            return {None: list(from_fold_numbers(pd.Series(parts), "folds").sets)}
        parts = [parts]
    readings: dict[int | None, list[IntArray]] = {}
    for base in (1, 0):
        with contextlib.suppress(InputError):
            readings[base] = [np.sort(checked_positions(part, n_rows, "", base)) for part in parts]
    if not readings or not parts:
        raise InputError(f"`folds` must hold row numbers of the {n_rows} values of `y`.")
    return readings


def _guesses(y: pd.Series, sets: list[IntArray]) -> Iterator[_Guess]:
    """Yield settings, the likeliest first."""
    for scheme in _schemes(sets, len(y)):
        for as_classes in (False, True) if _may_be_classes(y) else (False,):
            for collation, kind, how in itertools.product(
                _orders(y, as_classes), SAMPLE_KINDS, FOLD_SEEDS[::-1]
            ):
                yield _Guess(trainControl(**scheme, foldSeed=how), kind, collation, as_classes)


def _may_be_classes(y: pd.Series) -> bool:
    return kind_of(y, "y") == "number" and y.nunique() <= len(y) / 2


def _orders(y: pd.Series, as_classes: bool) -> list[str]:
    """List one collation for each order that the classes can take."""
    if kind_of(y, "y") == "number" and not as_classes:
        return _available(_GENERAL_ORDERS)
    levels, distinct = as_factor(y, "y").levels, dict[tuple[int, ...], str]()
    for collation in _available((*_GENERAL_ORDERS, *_LANGUAGES)):
        with set_collation(collation):
            distinct.setdefault(tuple(text_order(levels)), collation)
    return list(distinct.values())


def _available(collations: tuple[str, ...]) -> list[str]:
    return [collation for collation in collations if has_icu() or collation in ("ICU", "C")]


def _schemes(sets: list[IntArray], n_rows: int) -> Iterator[dict[str, Any]]:
    """Yield the schemes that could give sets of this shape."""
    count = len(sets)
    times = np.bincount(np.concatenate(sets), minlength=n_rows)
    if any(map(has_repeats, sets)):
        yield {"method": "boot", "number": count}
        return
    if count > 1 and times.min() == times.max():
        repeats = min(int(times[0]), count - int(times[0]))
        if repeats > 1 and count % repeats == 0:
            yield {"method": "repeatedcv", "number": count // repeats, "repeats": repeats}
        elif repeats == 1:
            yield from (
                {"method": "cv", "number": count + empty} for empty in range(_MOST_EMPTY_FOLDS)
            )
        return
    if len(set(map(len, sets))) > 1:
        yield {"method": "boot", "number": count}
        return
    # Strata are rounded up, so p is at most the share taken. Round shares come first.
    for size in (len(sets[0]), n_rows - len(sets[0])):
        near = [p for p in _SHARES if size / n_rows - max(0.02, 12 / n_rows) <= p <= size / n_rows]
        for p in sorted(near, key=lambda share: round(share * 100) % 5 != 0):
            yield {"method": "LGOCV", "number": count, "p": p}


def _diagnosis(
    guess: _Guess, seed: int, base: int | None, side: Side, from_train: bool
) -> Diagnosis:
    control, causes = guess.control, {}
    by_train = from_train or control.foldSeed != "direct"
    if guess.sample_kind == "Rounding":
        causes["sample kind"] = "Rounding, as in R 3.5 and older"
    if guess.collation != "ICU":
        causes["collation"] = f"R sorted text as {guess.collation!r} does"
    if guess.as_classes:
        causes["outcome"] = "R had `y` as a factor, not as numbers"
    if by_train:
        causes["fold seed"] = _SEED_CAUSES[control.foldSeed]
    if base is not None:
        start_row = "1, as .to_r() does" if base else "0"
        causes["index base"] = f"the rows given count from {start_row}"
    causes["side"] = f"the rows given are {'trained on' if side == 'train' else 'held out'}"

    y = 'y.astype("category")' if guess.as_classes else "y"
    start = (
        f"seed={seed}" if guess.sample_kind == "Rejection" else f"seed=Stream({seed}, 'Rounding')"
    )
    code = (
        _train_code(control, y, start, side)
        if by_train
        else _splitter_code(control, y, start, side)
    )
    setting = f"with set_collation({guess.collation!r}): " if guess.collation != "ICU" else ""
    return Diagnosis(f"{setting}folds = {code}", causes)


def _splitter_code(control: TrainControl, y: str, start: str, side: Side) -> str:
    arguments = [f"{name}={value}" for name, value in control.splitter_arguments().items()]
    splitter = control.scheme.splitter
    lists_held_out = splitter is createFolds
    if lists_held_out and side == "train":
        arguments.append("returnTrain=True")
    call = f"{splitter.__name__}({y}, {', '.join(arguments)}, {start})"
    return f"{call}.showing('test')" if side == "test" and not lists_held_out else call


def _train_code(control: TrainControl, y: str, start: str, side: Side) -> str:
    settings = repr(control.method)
    for name, value in control.splitter_arguments().items():
        settings += f", p={value}" if name == "p" else f", {value}"
    settings += f", foldSeed={control.foldSeed!r}" if control.foldSeed != "derived" else ""
    index = "index" if side == "train" else "indexOut"
    return f"train(x, {y}, method, trControl=trainControl({settings}), {start}).control.{index}"
