"""`verify`: one call, run in Python and in R from the same random state."""

import contextlib
import copy
import inspect
import platform
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np

import r_compat
from pycaretfolds.core.errors import gathering_warnings
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Stream, get_stream
from pycaretfolds.stats.fitted import FittedModel
from pycaretfolds.stats.fitting import refittable_call
from r_compat import session
from r_compat.checking import results
from r_compat.checking.calls import described_call
from r_compat.checking.check import mismatch
from r_compat.checking.mirrored import twin_of
from r_compat.checking.models import Findings
from r_compat.checking.report import Producer, Report
from r_compat.checking.rows import compare_streams
from r_compat.errors import RError
from r_compat.twins.settings import drawing_from, provenance, r_stream

_MOST_WARNINGS = 5


def verify(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Report:
    """Run ``function(*args, **kwargs)`` in Python and in real R, and compare all that it gives.

    With no ``seed=``, both sides start where the shared stream stands. No stream is advanced.
    ``report.ours`` is Python's result. Where an argument is a fitted model, pass the report of
    the call that made it, and each side gets its own. An ``lm`` or ``glm`` is refitted in R.

    Raises
    ------
    RUnavailableError
        If R, rpy2 or an R package is missing. The message gives the install command.
    InputError
        If the call is invalid, or has no counterpart in caret. An error in R is a mismatch.
    """
    twin = twin_of(function)
    name, parameter = twin.__name__, inspect.signature(twin).parameters.get("seed")
    subject = described_call(name, args, kwargs)
    takes_seed = parameter is not None and parameter.kind is parameter.KEYWORD_ONLY
    seed = kwargs.pop("seed", None) if takes_seed else None
    arguments = {name: list(v) if isinstance(v, Iterator) else v for name, v in kwargs.items()}
    with session.lock:
        in_r = provenance(False)  # a missing R is reported before anything is computed
        call = _TwinCall(function, twin, args, arguments, seed, get_stream().copy())
        ours, theirs = call.in_python(), call.in_r()
        found = list(_findings(call, ours, theirs, draws=parameter is not None))
    found += [f"R warned: {text}" for text in theirs.warnings[:_MOST_WARNINGS]]
    sides = _sides(ours, theirs, in_r, draws=parameter is not None)
    return Report.of(subject, found, sides, ours.result, theirs.result)


@dataclass(frozen=True)
class _Answer:
    result: Any
    stream: Stream | None
    warnings: tuple[str, ...] = ()
    error: str | None = None


@dataclass(frozen=True)
class _TwinCall:
    function: Callable[..., Any]
    twin: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    seed: Any
    shared: Stream

    def arguments(self, side: str) -> tuple[list[Any], dict[str, Any]]:
        args = [_for_side(value, side) for value in self.args]
        return args, {name: _for_side(value, side) for name, value in self.kwargs.items()}

    def our_arguments(self) -> dict[str, Any]:
        args, kwargs = self.arguments("ours")
        return inspect.signature(self.twin).bind(*args, **kwargs).arguments

    def in_python(self) -> _Answer:
        args, kwargs = self.arguments("ours")
        stream = get_stream()
        if self.seed is not None:
            is_stream = isinstance(self.seed, Stream)
            stream = kwargs["seed"] = self.seed.copy() if is_stream else Stream(self.seed)
        with self._restoring_python():
            return _Answer(self.function(*args, **kwargs), stream.copy())

    def in_r(self) -> _Answer:
        start = self.shared if self.seed is None else self.seed
        with self._restoring_python(), gathering_warnings() as warned:
            try:
                args, kwargs = self.arguments("theirs")
                with drawing_from(start.copy() if isinstance(start, Stream) else start):
                    return _Answer(self.twin(*args, **kwargs), r_stream(), tuple(warned))
            except RError as error:
                return _Answer(None, None, tuple(warned), str(error))

    @contextlib.contextmanager
    def _restoring_python(self) -> Iterator[None]:
        # numpy's too, so that a scikit-learn splitter with no random_state repeats its splits.
        numpy_state = np.random.get_state()
        try:
            yield
        finally:
            get_stream().move_to(self.shared)
            np.random.set_state(numpy_state)


def _for_side(value: Any, side: str) -> Any:
    """Give a side its own result in place of a report, and its own copy of a splitter."""
    if isinstance(value, Report):
        return getattr(value, side)
    if isinstance(value, FittedModel):
        return value if side == "ours" else _refitted_in_r(value)
    if isinstance(value, dict) and any(
        isinstance(item, Report | FittedModel) for item in value.values()
    ):
        return {name: _for_side(item, side) for name, item in value.items()}
    if isinstance(value, list | tuple) and any(isinstance(item, Report) for item in value):
        return [_for_side(item, side) for item in value]
    return copy.deepcopy(value) if hasattr(value, "random_state") else value


def _refitted_in_r(model: FittedModel) -> Any:
    call = refittable_call(model)
    return getattr(r_compat, call.function)(call.formula, **call.arguments)


def _findings(call: _TwinCall, ours: _Answer, theirs: _Answer, draws: bool) -> Findings:
    left, right = ours.result, theirs.result
    try:
        if theirs.error is not None:
            raise RError(theirs.error)
        yield from results.verified(left, right, call.twin, call.our_arguments())
    except RError as error:
        yield mismatch("running in R", "", "a result", f"an error: {error}")
        return
    if draws and ours.stream is not None and theirs.stream is not None:
        yield from compare_streams(ours.stream, theirs.stream, "random stream afterwards")


def _sides(
    ours: _Answer, theirs: _Answer, in_r: Provenance, draws: bool
) -> tuple[Producer, Producer]:
    kinds = [run.stream.sample_kind if draws and run.stream else None for run in (ours, theirs)]
    python = (
        f"Python {platform.python_version()}, numpy {np.__version__}, pandas {version('pandas')}"
    )
    r = f"rpy2 {version('rpy2')}, {session.call('platform_of_r')[0]}"
    here, with_models = Provenance(), Producer.of(theirs.result).software
    return (
        Producer(here.software, python, kinds[0], here.collation),
        Producer(with_models or in_r.software, r, kinds[1], in_r.collation),
    )
