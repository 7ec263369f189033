"""A twin's signature is that of our function, so it is written once."""

import functools
import inspect
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from pycaretfolds.core.arguments import public

P = ParamSpec("P")
T = TypeVar("T")


def signed_like(ours: Callable[P, object]) -> Callable[[Callable[..., T]], Callable[P, T]]:
    """Let a twin be called as `ours` is. It receives every argument by name, defaults included."""
    signature = inspect.signature(ours).replace(return_annotation=inspect.Signature.empty)

    def decorate(twin: Callable[..., T]) -> Callable[P, T]:
        @functools.wraps(twin)
        def called(*args: P.args, **kwargs: P.kwargs) -> T:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            return twin(**bound.arguments)

        vars(called)["__signature__"] = signature
        is_open = any(one.kind is one.VAR_KEYWORD for one in signature.parameters.values())
        return called if is_open else public(called)

    return decorate


def overloaded(ours: Callable[..., object]) -> Callable[..., object]:
    """Keep a type checker from holding a twin to just the first overload of `ours`."""
    return ours
