"""Running a recorded call in Python, from its own inputs and stream."""

import contextlib
import functools
import io
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError, gathering_warnings
from pycaretfolds.core.tolerances import EXACT
from pycaretfolds.files.r_objects import RValue
from pycaretfolds.rbase.collation import set_collation
from pycaretfolds.rbase.stream import Stream, as_shared
from r_compat.auditing.answers import compare_answer
from r_compat.auditing.arguments import Invocation
from r_compat.auditing.r_values import python_value, single
from r_compat.auditing.streams import Draws
from r_compat.auditing.watched import python_name
from r_compat.checking.check import Check
from r_compat.checking.report import Producer, Report
from r_compat.checking.rows import compare_streams

#: They return a position, which counts from 1 in R.
_POSITIONS = ("best", "oneSE", "tolerance")
_TABLES_KEPT = 32


@dataclass(frozen=True, eq=False)
class RecordedCall:
    """One message of R/results.R."""

    message: RValue

    @functools.cached_property
    def parts(self) -> dict[str, RValue]:
        return self.message.items()

    def fact(self, name: str) -> Any:
        return single(self.parts.get(name))

    @functools.cached_property
    def invocation(self) -> Invocation:
        function = python_name(self.fact("name"))
        return Invocation.of(function, self.parts["arguments"], self.fact("leads"))

    @property
    def collation(self) -> str:
        """R's order of text, or the nearest that we have if R uses the system's."""
        name: str = self.fact("collation")
        return "ICU" if name.startswith("the system's") else name

    @functools.cached_property
    def needs(self) -> list[int]:
        """The earlier calls whose results are among its arguments."""
        given = self.invocation.walk()
        return [single(one.details["call"]) for one in given if one.kind == "result"]


class Recording:
    """A script's calls and data, each by its number, and our results for those that are models."""

    def __init__(self) -> None:
        self.calls: dict[int, RecordedCall] = {}
        self.values: dict[int, RValue] = {}
        self._results: dict[int, Any] = {}
        self._tolerances: dict[int, float] = {}
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self.data = functools.lru_cache(_TABLES_KEPT)(self._data)
        self.draws = functools.lru_cache(1)(self._draws)

    def _data(self, number: int) -> Any:
        return python_value(self.values[number])

    def file(self, number: int, path: str) -> str:
        """Write out a file as the script read it."""
        self._folder = self._folder or tempfile.TemporaryDirectory()
        endings = "".join(part for part in Path(path).suffixes if part[1:].isalnum())
        copy = Path(self._folder.name, f"{number}{endings}")
        copy.write_bytes(self.values[number].content.tobytes())
        return str(copy)

    def close(self) -> None:
        if self._folder is not None:
            self._folder.cleanup()

    def result(self, number: int) -> Any:
        """Return our result of an earlier call."""
        if number not in self._results:
            self.replay(number)
        return self._results[number]

    def replay(self, number: int) -> Report:
        """Run a call and compare it. Whatever our function raises is passed on."""
        with (
            self.conditions(number) as stream,
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            ours = self.calls[number].invocation.run(self)
        return self.judge(number, ours, stream)

    def _draws(self, number: int) -> Draws:
        numbers = self.calls[number].parts["streams"].items()
        return Draws({name: self.values[single(at)].content for name, at in numbers.items()})

    @contextlib.contextmanager
    def conditions(self, number: int) -> Iterator[Stream]:
        """Set the shared stream and the order of text as R had them, and then put both back."""
        with (
            set_collation(self.calls[number].collation),
            as_shared(stream := self.draws(number).start()),
            gathering_warnings(),
        ):
            yield stream

    def judge(self, number: int, ours: Any, stream: Stream) -> Report:
        """Compare our result, and where it left the stream, with R's."""
        call = self.calls[number]
        if call.fact("is_model"):
            self._results[number] = ours
        found = _renamed(python_value(call.parts["result"]), self._renames(number))
        if call.invocation.function in _POSITIONS:
            found = found - 1
        if found is None and call.invocation.function == "summary":
            raise InputError("R's summary only prints here, so nothing can be compared.")
        inherited = max((self._tolerances.get(n, EXACT) for n in call.needs), default=EXACT)
        findings: list[Check | str] = []
        if ours is not None or found is not None:
            with set_collation(call.collation), gathering_warnings():
                findings += compare_answer(ours, found, inherited)
            if not (checks := [one for one in findings if isinstance(one, Check)]):
                raise InputError(
                    "R's result has no part that ours has, so nothing can be compared."
                )
            self._tolerances[number] = max(inherited, *(check.tolerance for check in checks))
        findings += compare_streams(stream, self.draws(number).end(), "random stream afterwards")
        sides = Producer("pycaretfolds"), Producer("R")
        return Report.of(call.invocation.function, findings, sides, None, None)

    def _renames(self, number: int) -> dict[str, str]:
        """Terms as R spelt them, and as they are once the formula has what it took from outside."""
        call, renames = self.calls[number], dict[str, str]()
        for earlier in call.needs:
            renames |= self._renames(earlier)
        return renames | {old: single(new) for old, new in call.parts["renames"].items().items()}


@functools.lru_cache(maxsize=8)
def _any_of(terms: tuple[str, ...]) -> re.Pattern[str]:
    """A level may follow a term such as `d$g`, but a plain name must stand alone."""
    ends = {term: r"(?![\w.])" if re.fullmatch(r"[\w.]+", term) else "" for term in terms}
    longest_first = sorted(terms, key=len, reverse=True)
    return re.compile("|".join(rf"(?<![\w.]){re.escape(t)}{ends[t]}" for t in longest_first))


def _renamed(found: Any, renames: dict[str, str]) -> Any:
    def text(value: Any) -> Any:
        return pattern.sub(lambda old: renames[old[0]], value) if isinstance(value, str) else value

    if not renames:
        return found
    pattern = _any_of(tuple(renames))
    if isinstance(found, dict):
        return {
            text(k): _renamed(v, renames) for k, v in found.items() if k != "printout" or not v[0]
        }
    if isinstance(found, pd.DataFrame):
        return found.map(text).astype(found.dtypes).rename(index=text, columns=text)
    if isinstance(found, pd.Series):
        return found.rename(index=text)
    if isinstance(found, np.ndarray) and found.dtype == object and found.ndim == 1:
        return np.array([text(item) for item in found], object)
    return found
