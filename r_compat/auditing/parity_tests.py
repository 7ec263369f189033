"""Writing the pytest file of an audit, and what that file imports."""

import collections
import contextlib
import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pycaretfolds.core.errors import InputError
from pycaretfolds.files.opening import FilePath, as_path
from pycaretfolds.files.writing import replacing
from pycaretfolds.rbase.stream import Stream
from r_compat.auditing import store
from r_compat.auditing.arguments import Argument, Invocation, Style, literal_source
from r_compat.auditing.replay import Recording
from r_compat.auditing.report import AuditedCall

_MARKER = ".pycaretfolds-audit"
_WIDTH = 100
_HEAD = '''"""Parity tests, written by `pycaretfolds audit`. They need no R.

Each test is one line of the R script. It gives pycaretfolds the call's arguments and random stream,
and compares the result with R's. The .rds file beside this one holds the script's data.
"""

from pathlib import Path

{numpy}import pytest

import pycaretfolds as pcf
from r_compat.auditing.parity_tests import RecordedCalls

SCRIPT = {script}
recorded = RecordedCalls(Path(__file__).with_suffix(".rds"))
'''
_TEST = """

@pytest.mark.parametrize("call", recorded.calls({numbers}), ids=str)
def {name}(call):
    with call.as_in_r():
        ours = {source}
    call.assert_matches(ours)
"""
_SKIPPED = """

def {name}():
    pytest.skip({reason})
"""


class RecordedCalls:
    """The calls in the .rds file of a written test."""

    def __init__(self, path: FilePath) -> None:
        self._recording = store.load(as_path(path))

    def calls(self, *numbers: int | range) -> list["Replay"]:
        """Return these calls, which are numbered in the order in which they ended."""
        ranges = ([one] if isinstance(one, int) else one for one in numbers)
        return [Replay(self._recording, number) for listed in ranges for number in listed]


@dataclass
class Replay:
    """One call. ``call["data"]`` is an argument, with Python's model in the place of R's."""

    recording: Recording
    number: int
    _stream: Stream | None = None

    def __getitem__(self, path: str) -> Any:
        invocation = self.recording.calls[self.number].invocation
        return _by_path(invocation)[path].value(self.recording)

    @contextlib.contextmanager
    def as_in_r(self) -> Iterator[None]:
        """Set the random stream and the order of text, for this block, as they were in R."""
        with self.recording.conditions(self.number) as self._stream:
            yield

    def assert_matches(self, ours: object) -> None:
        """Raise an AssertionError unless the result and the stream after it are R's."""
        __tracebackhide__ = True  # pytest then points at the caller's line
        if self._stream is None:
            raise InputError("Compute the result inside `with call.as_in_r():` first.")
        self.recording.judge(self.number, ours, self._stream).raise_for_mismatch()

    def __str__(self) -> str:
        return f"call{self.number}"


def checked_folder(folder: FilePath, script: Path) -> Path:
    """Refuse a folder that holds anything, unless an audit made it."""
    path = as_path(folder)
    if path.exists() and not path.is_dir():
        raise InputError(f"Cannot write tests to {path}: it is a file. Name a new folder.")
    if path.is_dir() and any(path.iterdir()) and not (path / _MARKER).is_file():
        raise InputError(
            f"Cannot write tests to {path}: it has files, and no audit made it. Name a new folder."
        )
    test_file = _test_file(path, script)
    if test_file.exists() and _script_line(script) not in test_file.read_text("utf-8", "replace"):
        raise InputError(f"{test_file} is not the audit of {script}. Name another folder.")
    return path


def _test_file(folder: Path, script: Path) -> Path:
    return folder / f"test_{re.sub(r'[^0-9A-Za-z]+', '_', script.stem)}.py"


def _script_line(script: Path) -> str:
    """Name the script by its folder too, as a team's scripts often share a name."""
    whole = script.resolve()
    return literal_source(f"{whole.parent.name}/{whole.name}")


def write(
    folder: Path, script: Path, recording: Recording, calls: Sequence[tuple[int, AuditedCall]]
) -> None:
    """Write one test for each line and function. Unsupported calls show as skipped."""
    groups = collections.defaultdict(list)
    for number, call in calls:
        shape = call.reason if call.verdict == "unsupported" else _shape(recording, number)
        groups[call.file, call.line, call.function, call.verdict == "unsupported", shape].append(
            number
        )
    tests, names = [], collections.Counter[str]()
    for (_, line, function, is_skipped, shape), numbers in groups.items():
        name = f"test_line_{line or 0}_{re.sub(r'[^0-9A-Za-z]+', '_', function)}"
        names[name] += 1
        name += f"_{names[name]}" if names[name] > 1 else ""
        if is_skipped:
            tests.append(_SKIPPED.format(name=name, reason=literal_source(f"Unsupported. {shape}")))
        else:
            source = _source([recording.calls[number].invocation for number in numbers])
            tests.append(_TEST.format(numbers=_listed(numbers), name=name, source=source))
    numpy = "import numpy as np\n" if any("=np." in test for test in tests) else ""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _MARKER).write_text("`pycaretfolds audit` may write to this folder.\n")
    except OSError as error:
        raise InputError(f"Cannot write tests to {folder}: {error.strerror}.") from error
    test_file = _test_file(folder, script)
    with replacing(test_file) as code, replacing(test_file.with_suffix(".rds")) as data:
        store.save(recording, [n for n, call in calls if call.verdict != "unsupported"], data)
        head = _HEAD.format(numpy=numpy, script=_script_line(script))
        code.write_text(head + "".join(tests), "utf-8")


def _by_path(invocation: Invocation) -> dict[str, Argument]:
    """Return each argument that is not made of others, by the name that a test has for it."""
    found = {}

    def note(argument: Argument, path: str) -> str | None:
        if argument.kind not in ("made", "list"):
            found[path] = argument
        return _stored(argument, path)

    invocation.source(Style("", note))
    return found


def _stored(argument: Argument, path: str, varying: Sequence[str] = ()) -> str | None:
    is_stored = argument.kind in ("data", "file", "result") or path in varying
    return f"call[{literal_source(path)}]" if is_stored else None


def _shape(recording: Recording, number: int) -> str:
    """Calls that differ only in their values can share a test."""
    invocation = recording.calls[number].invocation
    return invocation.source(Style("", functools.partial(_stored, varying=[*_by_path(invocation)])))


def _source(invocations: Sequence[Invocation]) -> str:
    """Write out the values that all the calls share."""
    plain, spellings = Style("", _stored), collections.defaultdict(set)
    for invocation in invocations:
        for path, argument in _by_path(invocation).items():
            spellings[path].add(argument.source(plain, path))
    varying = [path for path in spellings if len(spellings[path]) > 1]
    style = Style("pcf.", functools.partial(_stored, varying=varying))
    function, parts = invocations[0].source_parts(style)
    if len(whole := f"{function}({', '.join(parts)})") <= _WIDTH - len("        ours = "):
        return whole
    return "".join([f"{function}(\n", *(f"            {part},\n" for part in parts), "        )"])


def _listed(numbers: Sequence[int]) -> str:
    """A loop's calls are evenly spaced."""
    if len(numbers) > 3:
        step = numbers[1] - numbers[0]
        if list(spaced := range(numbers[0], numbers[-1] + 1, step)) == list(numbers):
            return repr(spaced)
    return ", ".join(map(str, numbers))
