"""Hot loops that are interpreted while the work is small and compiled by numba once it is not.

Loading numba takes a third of a second and compiling takes longer, so a small job skips both.
The same function runs either way, and must give the same bits either way.
"""

import contextlib
import functools
import math
import threading
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, cast

import numpy as np

P = ParamSpec("P")
T = TypeVar("T")

# About a fifth of a second in the interpreter, per kernel and process.
INTERPRETED_STEPS = 100_000
# A compiled call of fewer steps ends within a second. Until it ends, Ctrl-C goes unnoticed.
_BRIEF_STEPS = 50_000_000

# Division by zero gives what it does in numpy, and nothing is called from C.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}

_unregistered: list[tuple[Callable[..., Any], dict[str, Any]]] = []
# No thread may compile while another is still registering a subroutine.
_registering = threading.Lock()


def subroutine(function: Callable[P, T]) -> Callable[P, T]:
    """Let kernels call this function, from any file that imports it by name."""
    _unregistered.append((function, {}))
    return function


def inlined(function: Callable[P, T]) -> Callable[P, T]:
    """Like `subroutine`, but compiled into each caller, whose loop can then be vectorised."""
    _unregistered.append((function, {"forceinline": True}))
    return function


def fused(a: float, b: float, c: float) -> float:
    """Return `a * b + c` rounded once, on any processor. Kernels may call it."""
    if not math.isfinite(rounded_twice := a * b + c):
        return rounded_twice
    from fractions import Fraction

    return float(Fraction(a) * Fraction(b) + Fraction(c))


@functools.cache
def _compile_fused() -> None:
    from numba import float64
    from numba.extending import intrinsic, overload

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fma(*values)

    instruction = intrinsic(lambda _, a, b, c: (float64(float64, float64, float64), generate))
    overload(fused, strict=False)(lambda a, b, c: lambda a, b, c: instruction(a, b, c))


class Kernel(Generic[P, T]):
    """Decorate a loop. Call it as `loop.sized(steps)(...)`, with about its innermost step count."""

    _counts_references = True

    def __init__(self, function: Callable[P, T]) -> None:
        self._function = function
        self._steps = 0.0

    def sized(self, steps: float) -> Callable[P, T]:
        """Return the form of the loop that suits this much more work."""
        self._steps += steps
        return self.interpreted if self._steps < INTERPRETED_STEPS else self.compiled_for(steps)

    def compiled_for(self, steps: float) -> Callable[P, T]:
        """Return the compiled loop, such that Ctrl-C need not wait for this much work."""
        if steps < _BRIEF_STEPS:
            return self.compiled
        from pycaretfolds.core.threads import interruptible

        return interruptible(self.compiled)

    def interpreted(self, *args: P.args, **kwargs: P.kwargs) -> T:
        with np.errstate(all="ignore"):  # compiled arithmetic is silent too
            return self._function(*args, **kwargs)

    @functools.cached_property
    def compiled(self) -> Callable[P, T]:
        import numba
        from numba.extending import register_jitable

        from pycaretfolds.core.kernel_cache import ForgivingCache
        from pycaretfolds.core.subroutine_compiler import subroutine_pipeline

        with _registering:
            _compile_fused()
            pipeline = subroutine_pipeline()
            while _unregistered:
                function, options = _unregistered.pop()
                register_jitable(pipeline_class=pipeline, **_OPTIONS, **options)(function)
        loop: Any = numba.njit(self._function, nogil=True, _nrt=self._counts_references, **_OPTIONS)
        # numba raises this where neither the package nor the home folder is writable.
        with contextlib.suppress(RuntimeError, OSError):
            loop._cache = ForgivingCache(self._function)
        # Threads that arrive together all take the first one's loop, so it is compiled once.
        return cast(Callable[P, T], self.__dict__.setdefault("compiled", loop))


class LeanKernel(Kernel[P, T]):
    """A kernel that, with its subroutines, makes and returns no array; slices are fine.

    It need not count references to arrays, which in short loops can cost more than the work.
    """

    _counts_references = False
