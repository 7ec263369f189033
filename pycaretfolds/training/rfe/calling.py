"""Calling `rfe`'s functions on a given random stream."""

import functools
import threading
from collections.abc import Callable
from typing import Any

from pycaretfolds.metrics.scoring import is_built_in
from pycaretfolds.rbase.stream import Stream, as_shared
from pycaretfolds.training.rfe.functions import NEVER_DRAWING, TAKING_SEED, RfeFunctions

# Users' functions draw from the shared stream, so on threads they must take turns with it.
_shared_stream_lock = threading.RLock()


def on_stream(function: Callable[..., Any], stream: Stream) -> Callable[..., Any]:
    """Return the function, such that it draws from `stream`."""
    if function in NEVER_DRAWING or is_built_in(function):
        return function
    if function in TAKING_SEED:
        return functools.partial(function, seed=stream)

    def lending(*args: Any, **options: Any) -> Any:
        with _shared_stream_lock, as_shared(stream):
            return function(*args, **options)

    return lending


def draws_on_resamples(functions: RfeFunctions) -> bool:
    """Say whether one resample's work may move the stream on for the next."""
    fitting = functions.fit, functions.pred, functions.rank
    return not (is_built_in(functions.summary) and all(f in NEVER_DRAWING for f in fitting))
