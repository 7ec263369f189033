"""The functions on plain vectors that a formula may call."""

import functools
import math
from collections.abc import Callable

import numpy as np
import pandas as pd

from pycaretfolds.core import special
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.formula.calls import FormulaCall, Function, aligned, wrong_kind
from pycaretfolds.formula.durations import shared_unit
from pycaretfolds.formula.limits import MOST_LEVELS
from pycaretfolds.formula.operators import sequence
from pycaretfolds.formula.values import (
    SECONDS_PER_DAY,
    Numbers,
    Text,
    Value,
    is_per_row,
    missing_in,
    to_text,
)
from pycaretfolds.rbase import c_library, extended
from pycaretfolds.rbase.bins import quantile, rounded
from pycaretfolds.rbase.factor import Factor

_Transform = Callable[[FloatArray], FloatArray]
_Summary = Callable[[FloatArray], object]


def _special(name: str) -> _Transform:
    return lambda values: getattr(special, name)(values)


_ELEMENTWISE: dict[str, _Transform] = {
    **{name: getattr(np, name) for name in ("abs", "sign", "sqrt", "floor", "trunc")},
    **{name: functools.partial(c_library.applied, name) for name in c_library.FUNCTIONS},
    "ceiling": np.ceil,
    "gamma": _special("gamma"),
    "lgamma": _special("gammaln"),
}
_KEEP_UNITS = ("abs", "sign", "floor", "ceiling", "trunc", "round")
_DISTRIBUTIONS = {"plogis": "expit", "qlogis": "logit", "pnorm": "ndtr", "qnorm": "ndtri"}


def _elementwise(transform: _Transform, call: FormulaCall) -> Value:
    x = call.numbers()
    unit = x.unit if call.node.name.removeprefix("base::") in _KEEP_UNITS else None
    return Numbers(transform(x.values), per_row=x.per_row, unit=unit)


def _log(call: FormulaCall) -> Value:
    base = call.number("base", math.e)
    if name := {math.e: "log", 2.0: "log2", 10.0: "log10"}.get(base):
        return _elementwise(_ELEMENTWISE[name], call)
    log = _ELEMENTWISE["log"]
    return _elementwise(lambda values: log(values) / log(np.array([base])), call)


def _round(call: FormulaCall) -> Value:
    digits = call.number("digits", 0)
    return _elementwise(lambda values: rounded(values, digits), call)


def _parallel(choose: np.ufunc, choose_present: np.ufunc, call: FormulaCall) -> Value:
    operands = call.all_numbers()
    if len(operands) == 1:
        return operands[0]
    per_row = aligned(call.node, *operands)
    pick = choose_present if call.flag("na.rm") else choose
    picked = functools.reduce(pick, (x.values for x in operands))
    return Numbers(picked, per_row=per_row, unit=shared_unit(call.node, operands))


def _ifelse(call: FormulaCall) -> Value:
    test, yes, no = call.numbers("test"), call.vector("yes"), call.vector("no")
    if aligned(call.node, test, yes, no) != test.per_row:
        raise call.error("needs a `test` that varies by row, or R would use the first row only.")
    for name, branch in (("yes", yes), ("no", no)):
        if isinstance(branch, Factor):
            raise call.error(
                f"would turn the factor in `{name}` into its codes. Wrap it in as.character()."
            )
    missing = np.isnan(test.values)
    if isinstance(yes, Numbers) and isinstance(no, Numbers):
        chosen = np.where(missing, np.nan, np.where(test.values != 0, yes.values, no.values))
        are_booleans = yes.meaning == no.meaning == "booleans"
        return Numbers(chosen, "booleans" if are_booleans else "numbers", test.per_row)
    first, second = (to_text(side, call.node.label).values.to_numpy(object) for side in (yes, no))
    labels = pd.Series(np.where(test.values != 0, first, second), dtype=object)
    return Text(labels.mask(np.broadcast_to(missing, len(labels))), test.per_row)


def _is_na(call: FormulaCall) -> Value:
    x = call.vector()
    return Numbers(missing_in(x).astype(np.float64), "booleans", is_per_row(x))


def _offset(call: FormulaCall) -> Value:
    if call.node.name != "offset":
        raise call.error("would be an ordinary predictor in R. Write offset() with no prefix.")
    x = call.numbers("object")
    return Numbers(x.values, per_row=x.per_row)


def _concatenate(call: FormulaCall) -> Value:
    parts, length = [], 0
    for node in call.dots:
        part = call.scope.evaluate(node)
        if not isinstance(part, Numbers | Text) or part.per_row:
            raise call.error("needs constants, as in c(1, 2).")
        parts.append(part)
        if (length := length + len(part.values)) > MOST_LEVELS + 1:
            raise call.error(f"may join at most {MOST_LEVELS + 1:,} values.")
    if not parts:
        raise call.error("needs at least one value.")
    numbers = [part for part in parts if isinstance(part, Numbers)]
    if len(numbers) < len(parts):
        texts = [to_text(part, call.node.label).values for part in parts]
        return Text(pd.concat(texts, ignore_index=True), False)
    meanings = {part.meaning for part in numbers}
    joined = np.concatenate([part.values for part in numbers])
    integer = all(part.integer for part in numbers)
    meaning = meanings.pop() if len(meanings) == 1 else "numbers"
    return Numbers(joined, meaning, False, integer, shared_unit(call.node, numbers))


def _seq(call: FormulaCall) -> Value:
    start, stop = call.number("from", 1), call.number("to")
    if not call.has("length.out"):
        return sequence(call.node, start, stop, call.number("by") if call.has("by") else None)
    if call.has("by"):
        raise call.error("takes `by` or `length.out`, not both.")
    length = len(sequence(call.node, 1, call.whole("length.out", 1)).values)
    return Numbers(np.linspace(start, stop, length), per_row=False)


def _summary(summarise: _Summary, call: FormulaCall, least: int = 1) -> Value:
    parts = call.all_numbers(times=True)

    def learn() -> FloatArray:
        values = np.concatenate([part.values for part in parts])
        present = values[~np.isnan(values)]
        if len(present) < len(values) and not call.flag("na.rm"):
            raise call.error("meets missing values, so every row would be NA. Add na.rm = TRUE.")
        if len(present) < least:
            raise call.error(f"needs at least {least} values that are not missing.")
        return np.array(summarise(present), np.float64, ndmin=1)

    result = call.forgotten(learn) if any(part.per_row for part in parts) else learn()
    is_time = parts[0].meaning in ("dates", "date-times") and least == 1
    unit = shared_unit(call.node, parts) if least == 1 else None
    return Numbers(result, parts[0].meaning if is_time else "numbers", False, unit=unit)


def _quantile(call: FormulaCall) -> Value:
    probabilities = call.constants("probs") if call.has("probs") else np.linspace(0, 1, 5)
    if ((probabilities < 0) | (probabilities > 1)).any():
        raise call.error("needs `probs` from 0 to 1.")
    return _summary(lambda values: quantile(values, probabilities), call)


def _as_date(call: FormulaCall) -> Value:
    x = call.vector()
    if isinstance(x, Numbers):
        if x.meaning == "date-times":
            return Numbers(np.floor(x.values / SECONDS_PER_DAY), "dates", x.per_row)
        if x.meaning not in ("numbers", "dates"):
            raise wrong_kind(call.node, x, "text, numbers or dates")
        return Numbers(x.values, "dates", x.per_row)
    text = to_text(x, call.node.label)
    days = pd.to_datetime(text.values, format="%Y-%m-%d", errors="coerce").to_numpy()
    if (np.isnat(days) & ~missing_in(text)).any():
        raise call.error('needs dates written as "2020-12-31".')
    return Numbers((days - np.datetime64(0, "D")) / np.timedelta64(1, "D"), "dates", text.per_row)


def _summarising(summarise: _Summary, parameters: str, package: str, least: int = 1) -> Function:
    return Function(functools.partial(_summary, summarise, least=least), parameters, package)


FUNCTIONS = {
    **{name: Function(functools.partial(_elementwise, f)) for name, f in _ELEMENTWISE.items()},
    **{
        name: Function(functools.partial(_elementwise, _special(in_scipy)), package="stats")
        for name, in_scipy in _DISTRIBUTIONS.items()
    },
    "I": Function(FormulaCall.value),
    "log": Function(_log, "x base"),
    "round": Function(_round, "x digits"),
    "pmin": Function(functools.partial(_parallel, np.minimum, np.fmin), "... na.rm"),
    "pmax": Function(functools.partial(_parallel, np.maximum, np.fmax), "... na.rm"),
    "ifelse": Function(_ifelse, "test yes no"),
    "is.na": Function(_is_na),
    "offset": Function(_offset, "object", "stats"),
    "as.Date": Function(_as_date),
    "c": Function(_concatenate, "..."),
    "seq": Function(_seq, "from to by length.out"),
    "min": _summarising(np.min, "... na.rm", "base"),
    "max": _summarising(np.max, "... na.rm", "base"),
    "sum": _summarising(extended.total, "... na.rm", "base"),
    "range": _summarising(lambda values: (values.min(), values.max()), "... na.rm", "base"),
    "mean": _summarising(extended.mean, "x | na.rm", "base"),
    "median": _summarising(np.median, "x na.rm", "stats"),
    "sd": _summarising(
        lambda values: np.sqrt(extended.variance(values)), "x na.rm", "stats", least=2
    ),
    "var": _summarising(extended.variance, "x | na.rm", "stats", least=2),
    "quantile": Function(_quantile, "x probs na.rm", "stats"),
}
