"""`audit`: run a script in R, and replay each of its calls as it arrives."""

import contextlib
from collections.abc import Sequence
from typing import TextIO

from pycaretfolds.core.arguments import public
from pycaretfolds.core.errors import InputError, MissingExtraError
from pycaretfolds.files.opening import FilePath, as_path
from pycaretfolds.files.options import words
from r_compat.auditing import parity_tests
from r_compat.auditing.arguments import SHOWN
from r_compat.auditing.r_values import single
from r_compat.auditing.replay import RecordedCall, Recording
from r_compat.auditing.report import Audit, AuditedCall, Verdict
from r_compat.auditing.running import Output, ScriptRun
from r_compat.auditing.watched import ELSEWHERE
from r_compat.errors import RError


@public
def audit(
    path: FilePath,
    args: Sequence[str] = (),
    *,
    tests: FilePath | None = None,
    stdout: TextIO | None = None,
    stderr: TextIO | None = None,
) -> Audit:
    """Run an R script, and check each call that pycaretfolds mirrors against the script's result.

    **The script runs**, unedited, in a new R process in the current folder, and can do whatever
    it could under ``Rscript``. Each call is replayed from its own arguments and random stream,
    so the code in between needs no port. It needs R, but not rpy2.

    Parameters
    ----------
    path : str or Path
        The R script.
    args : list of str
        The script's own arguments, for ``commandArgs``.
    tests : path, optional
        A folder for a pytest file that replays the calls with no R. It holds the script's data.
        It must be new, empty, or one that an audit wrote.
    stdout, stderr : text files, optional
        Where to show what the script prints, as it runs. The result keeps it in any case.

    Raises
    ------
    RUnavailableError
        If R is missing. An error in the script is not raised, but reported.
    """
    script = as_path(path)
    if not script.is_file():
        raise InputError(f"{script}: There is no such file.")
    folder = None if tests is None else parity_tests.checked_folder(tests, script)
    name = f"./{script}" if str(script).startswith("-") else str(script)
    run = ScriptRun(name, words("args", args), Output(stdout), Output(stderr))
    with contextlib.closing(Recording()) as recording:
        auditor = _Auditor(recording)
        with contextlib.closing(run.messages()) as messages:
            for message in messages:
                auditor.take(RecordedCall(message))
        result = auditor.result(run)
        if folder is not None:
            parity_tests.write(folder, script, recording, auditor.calls)
    return result


class _Auditor:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        #: Each with its number in the recording.
        self.calls: list[tuple[int, AuditedCall]] = []
        self._unsupported: dict[int, AuditedCall] = {}
        self._notes: dict[str, None] = {}
        self._software: str | None = None
        self._error: str | None = None

    def take(self, message: RecordedCall) -> None:
        if "data" in message.parts:
            self._recording.values[message.fact("number")] = message.parts["data"]
        elif "started" in message.parts:
            self._software = message.fact("started")
        elif "error" in message.parts:
            line = single(message.parts["place"].items().get("line"))
            self._error = f"Error{f' at line {line}' if line else ''}: {message.fact('error')}"
        else:
            number = message.fact("call")
            verdict, reason = self._judged(number, message)
            python = message.invocation.source(SHOWN) if "arguments" in message.parts else ""
            name, file, line = map(message.fact, ("name", "file", "line"))
            call = AuditedCall(name, file, line, verdict, python, reason)
            self.calls.append((number, call))
            if verdict == "unsupported":
                self._unsupported[number] = call

    def _judged(self, number: int, call: RecordedCall) -> tuple[Verdict, str | None]:
        if "arguments" not in call.parts:
            return "unsupported", call.fact("unsupported") or _lacking(call)
        for earlier in filter(None, map(self._unsupported.get, call.needs)):
            return "unsupported", (
                f"It takes the result of {earlier.function} at line {earlier.line}, "
                "which is unsupported."
            )
        self._recording.calls[number] = call
        try:
            report = self._recording.replay(number)
        except (InputError, MissingExtraError) as error:
            return "unsupported", str(error)
        except Exception as error:
            if isinstance(error, TypeError) and "argument" in str(error):
                return "unsupported", str(error)
            return "mismatch", f"Python raised {type(error).__name__}: {error}"
        self._note(call, report.notes)
        if self._recording.draws(number).is_interrupted:
            self._notes[_LAZY.format(line=call.fact("line"))] = None
            if not report and not any(one.name == "index" for one in call.invocation.walk()):
                return "unsupported", "An argument drew random numbers after the call had begun to."
        for check in report.mismatches:
            assert check.first is not None
            place = f", at {check.first.where}" if check.first.where else ""
            found = f"Python has {check.first.ours} and R has {check.first.theirs}"
            return "mismatch", f"First difference in {check.quantity}{place}: {found}."
        return "match", None

    def _note(self, call: RecordedCall, notes: Sequence[str]) -> None:
        self._notes |= dict.fromkeys(f"Line {call.fact('line')}: {note}" for note in notes)
        if call.fact("draws_picture"):
            self._notes[f"Line {call.fact('line')}: draw its picture with plots.plot."] = None
        if (collation := call.collation) != "ICU":
            self._notes[
                f'For this R\'s order of text, begin with set_collation("{collation}").'
            ] = None

    def result(self, run: ScriptRun) -> Audit:
        if self._software is None:
            raise RError(
                "The script was not watched. Does a .Renviron set R_PROFILE_USER?\n"
                + run.stderr.text
            )
        error = self._error or f"R ended with status {run.status}." if run.status else None
        calls = tuple(call for _, call in self.calls)
        printed = run.stdout.text, run.stderr.text
        return Audit(run.script, calls, error, tuple(self._notes), *printed, self._software)


_LAZY = (
    "Line {line}: R evaluated an argument that draws random numbers only after the call's own "
    "first draw, and Python would do so before. For index = createFolds(...), use "
    'trainControl("cv", k, foldSeed="inline").'
)


def _lacking(call: RecordedCall) -> str:
    package, name = call.fact("lacking"), call.fact("name")
    if package in ELSEWHERE:
        return f"{name} can run code in other processes, which are not watched. Run it in sequence."
    return f"pycaretfolds does not have {package}::{name}."
