"""R's `scale` and `poly`, and the orthogonal polynomials that ordered factors use too."""

import functools
import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.formula.calls import FormulaCall, Function
from pycaretfolds.formula.limits import MOST_COLUMNS
from pycaretfolds.formula.values import Basis, Numbers, Value, is_per_row
from pycaretfolds.rbase import c_library, extended
from pycaretfolds.rbase.least_squares import ALIASING_TOLERANCE

_MOST_VARIABLES = 20


class Recurrence(NamedTuple):
    """Polynomials of unit length over some points, by Forsythe's three-term recurrence (1957).

    With x centred, `lengths[k + 1] p[k + 1] = (x - shifts[k]) p[k] - lengths[k] p[k - 1]`.
    """

    centre: float
    shifts: FloatArray
    lengths: FloatArray

    @classmethod
    def over(cls, points: FloatArray, degree: int) -> "Recurrence":
        """Find the polynomials up to `degree`, which needs more distinct points than that."""
        centre = float(points.mean())
        x = points - centre
        shifts, lengths = np.zeros(degree), np.full(degree + 1, math.sqrt(len(x)))
        previous, current = np.zeros(len(x)), np.full(len(x), 1 / lengths[0])
        for k in range(degree):
            following = x * current - lengths[k] * previous
            shifts[k] = following @ current
            following -= shifts[k] * current
            lengths[k + 1] = np.linalg.norm(following)
            previous, current = current, following / lengths[k + 1]
        return cls(centre, shifts, lengths)

    def at(self, points: FloatArray) -> list[FloatArray]:
        """Evaluate the polynomials from the linear one up."""
        x = points - self.centre
        found = [np.zeros(1), 1 / self.lengths[:1]]
        for k, shift in enumerate(self.shifts):
            following = (x - shift) * found[-1] - self.lengths[k] * found[-2]
            found.append(following / self.lengths[k + 1])
        return found[2:]


def basis(suffixes: Iterable[object], make: Callable[[], Iterable[FloatArray]]) -> Value:
    """Bundle the columns that `make` gives. R gives a lone column no suffix."""
    bundle = Basis(tuple(map(str, suffixes)), make)
    return Numbers(bundle.columns[0]) if len(bundle.suffixes) == 1 else bundle


def _poly(call: FormulaCall) -> Value:
    if len(call.dots) == 1 and not is_per_row(call.scope.evaluate(call.dots[0])):
        call.arguments["degree"] = call.dots.pop()
    if len(call.dots) >= _MOST_VARIABLES:
        raise call.error(f"may take at most {_MOST_VARIABLES} variables.")
    variables = call.finite_columns()
    degree = call.whole("degree", 1, 1)
    bounded = min(degree, MOST_COLUMNS + 1)
    call.scope.check_room(math.comb(len(variables) + bounded, bounded) - 1, call.node)
    recurrences: tuple[Recurrence, ...] = ()
    if not call.flag("raw"):
        recurrences = call.kept(lambda: tuple(_recurrence(call, x, degree) for x in variables))
    mixes = sorted(_exponents(len(variables), degree), key=lambda mix: mix[::-1])[1:]

    def columns() -> Iterable[FloatArray]:
        powers = [
            recurrences[at].at(x) if recurrences else _raw_powers(x, degree)
            for at, x in enumerate(variables)
        ]
        for mix in mixes:
            yield functools.reduce(
                np.multiply, (powers[at][k - 1] for at, k in enumerate(mix) if k)
            )

    return basis((".".join(map(str, mix)) for mix in mixes), columns)


def _raw_powers(x: FloatArray, degree: int) -> list[FloatArray]:
    return [x, *(c_library.power(x, k) for k in range(2, degree + 1))]


def _exponents(count: int, degree: int) -> list[tuple[int, ...]]:
    """List every choice of `count` exponents that sum to at most `degree`."""
    mixes: list[tuple[int, ...]] = [()]
    for _ in range(count):
        mixes = [(*mix, power) for mix in mixes for power in range(degree - sum(mix) + 1)]
    return mixes


def _recurrence(call: FormulaCall, x: FloatArray, degree: int) -> Recurrence:
    if np.isnan(x).any():
        raise call.error("cannot take missing values. Drop those rows first, or add raw = TRUE.")
    found = Recurrence.over(x, degree)
    centred, power = x - found.centre, np.ones(len(x))
    # Once a power adds too little to the lower ones, R fails or silently swaps columns.
    for new_length in np.cumprod(found.lengths)[1:]:
        power *= centred
        if not new_length > ALIASING_TOLERANCE * np.linalg.norm(power):
            raise call.error(
                f"has too few distinct, well-spread values for degree {degree}. Lower the degree."
            )
    return found


def _scale(call: FormulaCall) -> Value:
    x = call.finite_columns()[0]

    def setting(name: str) -> float | None:
        """Return the number given, or the one that FALSE stands for, or None for TRUE."""
        if call.has(name) and call.numbers(name, times=True).meaning != "booleans":
            return call.number(name)
        return None if call.flag(name, True) else float(name == "scale")

    def learn() -> tuple[float, float]:
        present = x[~np.isnan(x)]
        centre, spread = setting("center"), setting("scale")
        if centre is None:
            is_constant = len(present) and present.min() == present.max()
            centre = float(present[0] if is_constant else extended.column_mean(present))
        if spread is None:
            spread = math.sqrt(extended.total((present - centre) ** 2) / max(len(present) - 1, 1))
        if spread == 0:
            raise call.error("would divide by zero, as the values do not vary. Remove the term.")
        return centre, spread

    centre, spread = call.kept(learn)
    return Numbers((x - centre) / spread)


FUNCTIONS = {
    "poly": Function(_poly, "x ... degree raw", "stats"),
    "polym": Function(_poly, "x ... degree raw", "stats"),
    "scale": Function(_scale, "x center scale"),
}
