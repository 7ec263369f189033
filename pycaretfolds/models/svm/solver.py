"""Solving for one machine at a time, on any subset of the rows behind one kernel cache."""

from dataclasses import dataclass, replace

import numpy as np

from pycaretfolds.core.arguments import flag, number
from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.threads import pieces_at_once, stop_if_abandoned
from pycaretfolds.models.protocol import CandidateError
from pycaretfolds.models.svm import steps
from pycaretfolds.models.svm.cache import Cache, empty_cache, narrowed
from pycaretfolds.models.svm.kernel_functions import KernelFunction, as_points
from pycaretfolds.models.svm.machines import Machine, Machines, batches

# Here R stops, wherever it has got to; on very many rows, at so many steps for each.
_MOST_STEPS = 10_000_000
_MOST_STEPS_EACH = 100
_LONGEST_PERIOD = 1000
# Compiled loops are deaf to Ctrl-C, so they return after this much work: a twentieth of a second.
_WORK_AT_ONCE = 2**28
_WORK_TO_SHRINK = 32


def most_steps(variables: int) -> int:
    """Return the number of steps after which R gives up."""
    return max(_MOST_STEPS, _MOST_STEPS_EACH * variables)


def not_converged(cost: float, limit: int) -> CandidateError:
    """Build the error for a solve that reached its `limit` of steps."""
    return CandidateError(
        f"The SVM with cost {cost:g} did not converge in {limit:,} steps, where R stops short and "
        "keeps what it has. Lower the cost, or drop constant columns, which turn scaling off: in "
        'train, with preProcess="zv".',
        cost,
    )


@dataclass(frozen=True)
class SolverOptions:
    """Where the solver stops, whether it sets settled rows aside, and the size of its cache.

    Fits that run side by side on threads divide the `megabytes` among them.
    """

    tolerance: float
    megabytes: float
    shrinking: bool

    @classmethod
    def checked(cls, shrinking: object, **named: object) -> "SolverOptions":
        """Check the tolerance and then the megabytes, which come under the caller's names."""
        tolerance, megabytes = named.items()
        return cls(
            number(*tolerance, 1e-12, 1), number(*megabytes, 0), flag("shrinking", shrinking)
        )


@dataclass(frozen=True, eq=False)
class Solver:
    """Fits machines to rows of `x`. `cache_rows` gives each row's place in the cache they share."""

    x: FloatArray
    function: KernelFunction
    options: SolverOptions
    diagonal: FloatArray
    cache: Cache
    cache_rows: IntArray

    @classmethod
    def on(cls, x: FloatArray, function: KernelFunction, options: SolverOptions) -> "Solver":
        points = as_points(x)
        diagonal = function.diagonal(points)
        if not np.abs(diagonal).max() <= np.finfo(np.float32).max:
            raise InputError(
                "The SVM's kernel overflows on these rows, so R would hang or return junk. "
                "Scale the columns, or lower the kernel's scale or degree."
            )
        options = replace(options, megabytes=options.megabytes / pieces_at_once())
        cache = empty_cache(function.packed, points, options.megabytes)
        return cls(x, function, options, diagonal, cache, np.arange(len(x)))

    def within(self, rows: IntArray) -> "Solver":
        """Return a solver for subsets of these rows: this one, unless its columns are too long."""
        slots, size = self.cache.slots.shape
        if len(rows) == size or (slots == size and 4 * len(rows) >= size):
            return self
        cache_rows = np.full(len(self.x), -1)
        cache_rows[rows] = np.arange(len(rows))
        cache = narrowed(self.cache, self.cache_rows[rows], self.options.megabytes)
        return replace(self, cache=cache, cache_rows=cache_rows)

    def shrinking(self) -> "Solver":
        """Return this solver with shrinking on, as kernlab's is for every fold."""
        return replace(self, options=replace(self.options, shrinking=True))

    def separate(self, rows: IntArray, signed_weights: FloatArray, cost: float) -> Machine:
        """Fit decisions with the signs of `signed_weights`, whose sizes multiply the `cost`."""
        return self._solve(rows, np.sign(signed_weights), cost * signed_weights, cost)

    def regress(self, rows: IntArray, y: FloatArray, cost: float, epsilon: float) -> Machine:
        """Fit decisions near `y`. Each row has a weight that pulls up, and one that pulls down."""
        slopes, bounds = np.r_[y - epsilon, y + epsilon], np.repeat([cost, -cost], len(y))
        return self._solve(np.tile(rows, 2), slopes, bounds, cost, copies=2)

    def assemble(self, machines: list[Machine]) -> Machines:
        """Keep, with these machines, just the rows that they rest on."""
        support = np.unique(np.concatenate([machine.rows for machine in machines]))
        return Machines(self.function, support, self.x[support], tuple(machines))

    def decisions(self, machine: Machine, rows: IntArray) -> FloatArray:
        """Return a machine's values for these rows."""
        return np.asarray(self.assemble([machine]).decisions(self.x[rows])[0])

    def _solve(
        self, rows: IntArray, slopes: FloatArray, bounds: FloatArray, cost: float, copies: int = 1
    ) -> Machine:
        return Search(self, rows, slopes, bounds).machine(cost, copies)


class Search:
    """One solve. Each weight lies between 0 and its entry in `bounds`."""

    def __init__(
        self,
        solver: Solver,
        rows: IntArray,
        slopes: FloatArray,
        bounds: FloatArray,
        by_sign: bool = False,
    ) -> None:
        self.rows, self.by_sign = rows, by_sign
        self.options, self.first_slopes, self.size = solver.options, slopes, len(rows)
        self.whole = self.cache = solver.cache
        self.variables = steps.Variables(
            weights=np.zeros(self.size),
            lows=np.minimum(bounds, 0.0),
            highs=np.maximum(bounds, 0.0),
            rows=solver.cache_rows[rows],
            bounded_part=np.zeros(len(self.whole.slot_of)),
        )
        self.positions = steps.Positions(
            variables=np.arange(self.size),
            slopes=slopes.copy(),
            can_rise=bounds > 0,
            can_fall=bounds < 0,
            diagonal=solver.diagonal[rows],
            places=self.variables.rows.astype(np.uint32),
        )
        self.most_steps = most_steps(self.size)
        self.period = min(self.size, _LONGEST_PERIOD) if self.options.shrinking else -1
        self.progress = steps.Progress(self.size, 0, self.period)
        self.limits: steps.Limits = (np.inf, -np.inf, np.inf, -np.inf)

    def start_at(self, weights: FloatArray) -> None:
        """Begin at these weights, and not at 0."""
        of, at, used = self.variables, self.positions, np.flatnonzero(weights)
        of.weights[:] = weights
        at.can_rise[:], at.can_fall[:] = weights < of.highs, weights > of.lows
        self._subtract(used, of.rows, at.slopes)
        bounded = used[weights[used] == (of.lows + of.highs)[used]]
        self._subtract(bounded, np.arange(len(of.bounded_part)), of.bounded_part)

    def machine(self, cost: float, copies: int = 1) -> Machine:
        """Solve, and add up the weights of each row's `copies`."""
        if not self._run():
            raise not_converged(cost, self.most_steps)
        weights = self.variables.weights.reshape(copies, -1).sum(axis=0)
        used, at = np.flatnonzero(weights), self.positions
        level = sum(self.levels()) / 2
        terms = self.variables.weights[at.variables] * (at.slopes + self.first_slopes[at.variables])
        objective = -float(np.cumsum(terms)[-1]) / 2
        return Machine(self.rows[used], weights[used], -level, objective, self.progress.steps)

    def levels(self) -> tuple[float, float]:
        """Return the slope at which the positive weights have settled, and the negative."""
        at = self.positions
        is_free, is_positive = at.can_rise & at.can_fall, self.variables.highs[at.variables] > 0

        def level(is_counted: BoolArray, limits: tuple[float, float]) -> float:
            free = at.slopes[is_counted]
            return float(np.cumsum(free)[-1] / len(free) if len(free) else sum(limits) / 2)

        if not self.by_sign:
            return (level(is_free, self.limits[:2]),) * 2
        positive = level(is_free & is_positive, self.limits[:2])
        return positive, level(is_free & ~is_positive, self.limits[2:])

    def _run(self) -> bool:
        """Step to the end, and say whether that is convergence."""
        tolerance = self.options.tolerance
        column_work = self.whole.points.columns.size
        nearly, budget = 10 * tolerance, self.size * (32 * self.size + column_work)
        with_i, with_j = np.empty((2, self.size), np.float32)
        scratch = with_i, with_j, np.empty(self.size, np.int64)
        while self.progress.steps < self.most_steps:
            stop_if_abandoned()
            budget = min(2 * budget, _WORK_AT_ONCE)
            reason, progress, limits = steps.take_steps.sized(budget)(
                self.variables,
                self.positions,
                self.whole,
                self.cache,
                scratch,
                self.progress,
                self.period,
                tolerance,
                nearly,
                self.most_steps,
                budget,
                self.by_sign,
            )
            self.progress = steps.Progress(*progress)
            if reason == steps.PAUSED:
                self._narrow_cache()
            elif reason == steps.NEARLY_SETTLED:  # once, all variables get a second look
                self._restore()
                shrink = steps.shrink.sized(_WORK_TO_SHRINK * self.size)
                active = shrink(self.variables.highs, self.positions, self.size, limits)
                self.progress, nearly = self.progress._replace(active=active), -np.inf
            elif self.progress.active < self.size:
                self._restore()
                self.progress = self.progress._replace(countdown=1)
            else:
                self.limits = limits
                return bool(np.isfinite(self.positions.slopes).all())
        return False

    def _narrow_cache(self) -> None:
        """Once the cache is full and most rows are inactive, cache only the active ones."""
        at, active = self.positions, self.progress.active
        slots, size = self.cache.slots.shape
        if slots < size and self.cache.row_in[-1] >= 0:
            rows, places = np.unique(at.places[:active], return_inverse=True)
            if 2 * len(rows) <= size:
                self.cache = narrowed(self.cache, rows, self.options.megabytes / 2)
                at.places[:active] = places

    def _restore(self) -> None:
        """Bring the slopes of the inactive variables up to date, and make them active."""
        at, of, active = self.positions, self.variables, self.progress.active
        if active == self.size:
            return
        inactive, free = at.variables[active:], at.variables[at.can_rise & at.can_fall]
        targets, slopes = of.rows[inactive], at.slopes[active:]
        slopes[:] = of.bounded_part[targets] + self.first_slopes[inactive]
        self._subtract(free, targets, slopes)
        at.places[:], self.cache = of.rows[at.variables], self.whole
        self.progress = self.progress._replace(active=self.size)

    def _subtract(self, variables: IntArray, targets: IntArray, slopes: FloatArray) -> None:
        of, column_work = self.variables, self.whole.points.columns.size
        for batch in batches(len(variables), column_work):
            some = variables[batch]
            steps.subtract_columns.sized(len(some) * column_work)(
                self.whole, of.rows[some], of.weights[some], targets, slopes
            )
