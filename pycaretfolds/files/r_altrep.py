"""Vectors that R saves in a short form (ALTREP): sequences, wrappers, numbers yet to be spelt."""

from collections.abc import Callable
from decimal import Decimal

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array
from pycaretfolds.files.r_objects import NA_INTEGER, NA_PAYLOAD, RValue
from pycaretfolds.files.r_streams import damaged
from pycaretfolds.rbase.formatting import as_character

_BYTES_PER_STRING = 100


def expanded(form: str, state: RValue, reserve: Callable[[int], None]) -> RValue:
    """Return the vector in full, having told `reserve` how many bytes that takes."""
    if form in ("compact_intseq", "compact_realseq"):
        count, first, step = state.content.tolist()
        ends = max(abs(first), abs(first + step * (count - 1)))
        is_integer = form == "compact_intseq"
        if count < 0 or count % 1 or abs(step) != 1 or (is_integer and not ends < -NA_INTEGER):
            raise damaged("a sequence is not one that R makes")
        reserve(8 * int(count))
        values = first + step * np.arange(count)
        return RValue.integers(values) if is_integer else RValue("double", values)
    if form.startswith("wrap_"):
        wrapped: RValue = state.content[0]
        return wrapped
    if form == "deferred_string":
        numbers, penalty = state.content
        reserve(_BYTES_PER_STRING * len(numbers.content))
        return RValue("character", _spelt(numbers, int(penalty.content[0])))
    return RValue(form)  # another package's, which only that package can expand


def _spelt(numbers: RValue, penalty: int) -> Array:
    """R's `as.character`. `penalty` is the option scipen as it stood at the time."""
    values = np.ma.getdata(numbers.content)
    if numbers.type == "integer":
        texts = np.array(list(map(str, values.tolist())), object)
        texts[values == NA_INTEGER] = None
        return texts
    codes, distinct = pd.factorize(values)
    texts = np.array([*(_spelt_double(x, penalty) for x in distinct.tolist()), "NaN"], object)[
        codes
    ]
    texts[np.isnan(values) & (values.view(np.uint64) % 2**32 == NA_PAYLOAD)] = None
    return texts


def _spelt_double(value: float, penalty: int) -> str:
    usual = as_character(value)
    if not penalty or "Inf" in usual:
        return usual
    _, digits, exponent = Decimal(f"{value:.14e}").normalize().as_tuple()
    fixed = f"{value + 0.0:.{max(-int(exponent), 0)}f}"
    scientific = f"{value + 0.0:.{len(digits) - 1}e}"
    return fixed if len(fixed) <= len(scientific) + penalty else scientific
