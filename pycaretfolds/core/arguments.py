"""Checks for scalar arguments. Each error names the argument, the rule and what arrived."""

import functools
import inspect
import keyword
import math
import numbers
import reprlib
from collections.abc import Callable, Collection, Iterable
from typing import ParamSpec, TypeVar

import numpy as np

from pycaretfolds.core import unsupported
from pycaretfolds.core.errors import InputError, quote_list, suggestion
from pycaretfolds.core.printable import Printable

P = ParamSpec("P")
T = TypeVar("T")

LARGEST_INTEGER = 2**31 - 1
NA_ACTIONS = ("na.fail", "na.omit", "na.exclude", "na.pass")


def argument_error(name: str, rule: str, value: object, advice: str = "") -> InputError:
    """Build the error for an argument that breaks a rule."""
    shown = reprlib.repr(value.item() if isinstance(value, np.generic) else value)
    if isinstance(value, Printable) or hasattr(value, "columns"):  # a scrap of it says nothing
        shown = f"of type {type(value).__name__}"
    return InputError(f"`{name}` must be {rule}, but it is {shown}.{advice}")


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Check for a finite number from `low` to `high`."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        result = float(value)
        if math.isfinite(result) and low <= result <= high:
            return result
    if high < math.inf:
        raise argument_error(name, f"a number from {low:.10g} to {high:.10g}", value)
    raise argument_error(
        name, f"a number of at least {low:g}" if low > -math.inf else "a number", value
    )


def positive_number(name: str, value: object, high: float = math.inf) -> float:
    """Check for a finite number above 0, and up to `high`."""
    if number(name, value) <= 0:
        raise argument_error(name, "above 0", value)
    return number(name, value, 0, high)


def whole_number(name: str, value: object, low: int = 1, high: int = LARGEST_INTEGER) -> int:
    """Check for a whole number from `low` to `high`; 5.0 counts, as it does in R."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        if float(value) > high:
            raise argument_error(name, f"at most {high:,}", value)
        if float(value) >= low and float(value).is_integer():
            return int(float(value))
    raise argument_error(name, f"a whole number of at least {low}", value)


def flag(name: str, value: object, advice: str = "") -> bool:
    """Check for True or False."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise argument_error(name, "True or False", value, advice)


def flag_or_bit(name: str, value: object) -> bool:
    """Check for True or False, or the 1 or 0 that R scripts often write for them."""
    return bool(value) if isinstance(value, numbers.Real) and value in (0, 1) else flag(name, value)


def one_of(name: str, value: object, options: Collection[str]) -> str:
    """Check for one of a few words."""
    if isinstance(value, str) and value in options:
        return value
    raise argument_error(
        name, f"one of {quote_list(options, most=20)}", value, suggestion(value, options)
    )


def abbreviated(name: str, value: object, options: Collection[str]) -> str:
    """R's `match.arg`: one of a few words, or the start of just one of them."""
    starts = [word for word in options if isinstance(value, str) and word.startswith(value)]
    return starts[0] if len(starts) == 1 else one_of(name, value, options)


def na_action_of(value: object) -> str:
    """Read `na_action`, spelt as in R or with an underscore."""
    return one_of(
        "na_action", value.replace("_", ".") if isinstance(value, str) else value, NA_ACTIONS
    )


def confidence_level(level: object, name: str = "level") -> float:
    """Check for a share strictly between 0 and 1."""
    share = number(name, level)
    if not 0 < share < 1:
        raise argument_error(name, "between 0 and 1, as in 0.95", level)
    return share


def r_name(name: str) -> str:
    """Drop the underscore that a Python keyword needs."""
    return name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name


def reject_unknown(function: str, given: Iterable[str], known: Collection[str]) -> None:
    """Refuse keyword arguments that `function` lacks: as R's own, or with the nearest it has."""
    for name in given:
        if name not in known:
            if name.replace(".", "_") in unsupported.ARGUMENTS.get(function, ()):
                raise TypeError(f"R's argument {name!r} is not supported.")
            raise TypeError(f"{function}() has no argument {name!r}.{suggestion(name, known)}")


def public(function: Callable[P, T]) -> Callable[P, T]:
    """Mark a public function, so that an unknown argument is explained."""
    known = frozenset(inspect.signature(function).parameters)

    @functools.wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        reject_unknown(function.__name__, kwargs, known)
        return function(*args, **kwargs)

    return checked
