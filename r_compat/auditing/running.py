"""Running a script under Rscript, and reading what the watcher sends while it runs."""

import codecs
import contextlib
import os
import signal
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, TextIO

from pycaretfolds.files.r_objects import RValue
from pycaretfolds.files.r_reader import read_r_objects
from pycaretfolds.files.r_writer import write_rds
from r_compat import session
from r_compat.auditing.r_values import r_value
from r_compat.auditing.watched import what_to_watch
from r_compat.errors import RUnavailableError

_CODE = Path(__file__).with_name("R")
_PROFILE = _CODE / "profile.R"
_LENGTH = struct.Struct(">d")
_SECONDS_BETWEEN_LOOKS = 0.02
_SECONDS_TO_STOP = 1


@dataclass
class Output:
    """What R writes to one of its streams. It is passed on to `shown` as it comes."""

    shown: TextIO | None
    text: str = ""
    _decoder: codecs.IncrementalDecoder = field(
        default_factory=lambda: codecs.getincrementaldecoder("utf-8")("replace")
    )

    def read(self, file: BinaryIO) -> None:
        if more := self._decoder.decode(file.read()):
            self.text += more
            if self.shown is not None:
                print(more, end="", file=self.shown, flush=True)


@dataclass
class ScriptRun:
    """One run of a script. `status` is R's exit status, once `messages` is exhausted."""

    script: str
    arguments: Sequence[str]
    stdout: Output
    stderr: Output
    status: int | None = None

    def messages(self) -> Generator[RValue, None, None]:
        """Start R, and yield each message as it arrives. Closing the iterator stops R."""
        with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as files:
            paths = [Path(name, part) for part in ("log", "stdout", "stderr")]
            _, *sinks = (files.enter_context(path.open("wb")) for path in paths)
            log, stdout, stderr = (files.enter_context(path.open("rb")) for path in paths)
            process = self._started(paths[0], *sinks)
            try:
                while self.status is None:
                    self.status = process.poll()
                    self.stdout.read(stdout)
                    self.stderr.read(stderr)
                    yield from _whole_messages(log)
                    time.sleep(_SECONDS_BETWEEN_LOOKS if self.status is None else 0)
            finally:
                if self.status is None:
                    _stop(process)

    def _started(self, log: Path, stdout: BinaryIO, stderr: BinaryIO) -> "subprocess.Popen[bytes]":
        home = session.r_home()
        if home is None:
            raise RUnavailableError(
                f"{session.why_no_home()}, and the audit runs the script in R. "
                f"Install it: {session.INSTALL_ALL}"
            )
        code = [*sorted(session.SCRIPTS.glob("*.R")), *sorted({*_CODE.glob("*.R")} - {_PROFILE})]
        own_profile = os.environ.get("R_PROFILE_USER")
        settings = {
            "script": self.script,
            "log": str(log),
            "code": list(map(str, code)),
            "profile": [own_profile] if own_profile else [],
        }
        write_rds(r_value(settings | what_to_watch()), settings_file := log.with_name("settings"))
        variables = {
            "PATH": session.search_path(),
            "R_PROFILE_USER": str(_PROFILE),
            "PYCARETFOLDS_AUDIT": str(settings_file),
        }
        return subprocess.Popen(
            [str(Path(home, "bin", "Rscript")), self.script, *self.arguments],
            stdout=stdout,
            stderr=stderr,
            env=os.environ | variables,
            start_new_session=True,  # so that whatever R starts can be stopped along with it
        )


def _whole_messages(log: BinaryIO) -> Iterator[RValue]:
    """Read up to a message that R is still writing."""
    while True:
        start, head = log.tell(), log.read(_LENGTH.size)
        size = int(_LENGTH.unpack(head)[0]) if len(head) == _LENGTH.size else 1
        if len(head) < _LENGTH.size or len(body := log.read(size)) < size:
            log.seek(start)
            return
        yield read_r_objects(body)[""]


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """Interrupt R, so that it can tidy up, and then end it and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], check=False)
    else:
        try:
            with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGINT)
                process.wait(_SECONDS_TO_STOP)
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
    process.wait()
