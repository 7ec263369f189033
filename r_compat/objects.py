"""Values that keep their own form when they cross: R's objects, and Python's functions."""

import collections
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# rpy2 frees an object from whichever thread drops it, even while another thread is inside R.
# So dropped objects wait here for the next call, which holds the lock.
discarded: collections.deque[Any] = collections.deque()


class RObject:
    """An R value with no Python form, such as a function or a fitted model.

    `session` pickles it as R's own serialisation, which is not read until the value is next used.
    """

    _keep = discarded.append  # the module's names may be gone when the interpreter exits

    def __init__(self, sexp: Any, serialised: bytes | None = None) -> None:
        self.sexp, self.serialised = sexp, serialised

    def __deepcopy__(self, memo: Any) -> "RObject":
        return self

    def __del__(self) -> None:
        self._keep(self.__dict__.pop("sexp", None))


@dataclass(frozen=True)
class Callback:
    """A Python function that R may call, by position, during the call that it is passed to."""

    function: Callable[..., Any]
