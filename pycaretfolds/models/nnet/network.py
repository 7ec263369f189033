"""A network's layout and weights, and how they are learnt (Venables and Ripley, 2002, 8.10)."""

import math
from dataclasses import dataclass, replace

import numpy as np

from pycaretfolds.core.arguments import number, whole_number
from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.threads import stop_if_abandoned
from pycaretfolds.models.magnitude import reject_huge
from pycaretfolds.models.nnet import kernel
from pycaretfolds.models.trees import kernel_array

# An exponential costs the interpreter about as much as this many plain steps.
_STEPS_PER_UNIT = 30
# About a fifth of a second, after which Ctrl-C is felt.
_STEPS_PER_CALL = 10**9


@dataclass(frozen=True)
class Layout:
    """The units in each layer. With `skip`, the inputs feed the outputs directly too."""

    inputs: int
    hidden: int
    outputs: int
    skip: bool
    output_kind: int

    @property
    def weight_count(self) -> int:
        per_output = 1 + self.hidden + self.inputs * self.skip
        return self.hidden * (1 + self.inputs) + self.outputs * per_output

    def wiring(self) -> kernel.Wiring:
        first_hidden, first_output = 1 + self.inputs, 1 + self.inputs + self.hidden
        to_hidden = list(range(first_hidden))
        to_output = [0, *range(first_hidden, first_output), *to_hidden[1:] * self.skip]
        senders = np.array(to_hidden * self.hidden + to_output * self.outputs, np.intp)
        counts = [len(to_hidden)] * self.hidden + [len(to_output)] * self.outputs
        receivers = np.repeat(np.arange(first_hidden, first_output + self.outputs), counts)
        return kernel.Wiring(senders, receivers, first_hidden, first_output, self.output_kind)

    def units(self, x: FloatArray) -> FloatArray:
        """Return the kernels' table of units, with the bias and the inputs filled in."""
        reject_huge(x)
        units = np.ones((1 + self.inputs + self.hidden + self.outputs, len(x)))
        units[1 : 1 + self.inputs] = x.T
        return units

    def steps(self, rows: int) -> int:
        """Estimate the work of one pass over this many rows."""
        return rows * (self.weight_count + _STEPS_PER_UNIT * (self.hidden + self.outputs))


@dataclass(frozen=True, eq=False)
class Network:
    """`loss` includes the penalty. `converged` is False if `maxit` ended the search."""

    layout: Layout
    weights: FloatArray
    decay: FloatArray
    loss: float = np.nan
    converged: bool = False

    def outputs(self, x: FloatArray) -> FloatArray:
        """Return them shaped (rows, outputs)."""
        units, run = self.layout.units(x), kernel.propagate.sized(self.layout.steps(len(x)))
        run(self.layout.wiring(), kernel_array(self.weights), units)
        return units[-self.layout.outputs :].T.copy()


@dataclass(frozen=True)
class Search:
    """The optimiser's limits, under R's names."""

    maxit: int = 100
    MaxNWts: int = 1000
    abstol: float = 1e-4
    reltol: float = 1e-8

    def __post_init__(self) -> None:
        whole_number("maxit", self.maxit, 0)
        if self.MaxNWts != math.inf:
            number("MaxNWts", self.MaxNWts, 1)
        number("abstol", self.abstol)
        number("reltol", self.reltol, 0)

    def check_size(self, layout: Layout) -> None:
        """Refuse a network past `MaxNWts`, before anything is drawn or allocated for it."""
        if (count := layout.weight_count) > self.MaxNWts:
            raise InputError(
                f"The network has too many ({count}) weights for MaxNWts={self.MaxNWts:g}, as in "
                f"R. Pass MaxNWts={count} or more, or use fewer predictors or hidden units."
            )

    def improve(
        self,
        start: Network,
        x: FloatArray,
        targets: FloatArray,
        row_weights: FloatArray,
        free: BoolArray,
    ) -> Network:
        """Train from `start` towards `targets`, shaped (rows, outputs), moving `free` weights."""
        layout, weights = start.layout, start.weights.astype(float)
        reject_huge(targets)
        moving = np.flatnonzero(free)
        objective = kernel.Objective(kernel_array(targets.T), row_weights, start.decay, moving)
        count, progress = len(moving), kernel.Progress()
        state = weights, layout.units(x), np.empty(count), np.empty((count, count))
        limits = int(self.maxit), float(self.abstol), float(self.reltol)
        steps = 3 * layout.steps(len(x)) + count**2
        run, rounds = kernel.minimise.sized((1 + self.maxit) * steps), 1 + _STEPS_PER_CALL // steps
        while not progress.is_over:
            stop_if_abandoned()
            reached = run(layout.wiring(), objective, *state, progress, rounds, *limits)
            progress = kernel.Progress(*reached)
        if not np.isfinite(progress.best):
            raise InputError("The network's loss overflows at its first weights. Rescale the data.")
        converged = progress.gradients < self.maxit or self.maxit == 0
        return replace(start, weights=weights, loss=float(progress.best), converged=converged)
