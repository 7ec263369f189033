"""The embedded R: starting it, and calling its functions with values rather than code."""

import contextlib
import contextvars
import copyreg
import functools
import io
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import traceback
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pycaretfolds.core.errors import InputError, warn
from r_compat.call_context import CallContext, console
from r_compat.errors import RError, RUnavailableError, RWarning
from r_compat.objects import RObject, discarded
from r_compat.values import Converter

SCRIPTS = Path(__file__).with_name("R")
INSTALL_ALL = (
    "conda install -c conda-forge r-base r-caret rpy2 "
    "(or, in a checkout: python tools/with_r.py COMMAND)"
)

#: With these, R neither runs a .Rprofile nor restores a .RData.
CLEAN_START = ("--no-init-file", "--no-restore")

#: R is single-threaded. Hold this across calls that must not be interleaved.
lock = threading.RLock()

_output_shown = contextvars.ContextVar("output_shown", default=False)


def call(function: str | RObject, /, *args: object, **kwargs: object) -> Any:
    """Call an R function, and return its value in Python's types.

    A name is that of a function in R/, caret or base R, and runs apart from the user's options,
    workspace and search path. A function object is the caller's own, and runs among them.
    """
    with lock:
        discarded.clear()
        try:
            return _started().call(function, args, kwargs)
        except BaseException as error:
            # The frames hold R's objects, which may be freed only under the lock.
            traceback.clear_frames(error.__traceback__)
            raise


def _pickled(value: RObject) -> tuple[Any, ...]:
    return RObject, (None, value.serialised or call("serialize", value, None))


copyreg.pickle(RObject, _pickled)


@contextlib.contextmanager
def showing_output(shown: bool) -> Iterator[None]:
    """Pass what R prints in this block on to stdout, if `shown`. Otherwise R is silent."""
    token = _output_shown.set(shown)
    try:
        yield
    finally:
        _output_shown.reset(token)


def install_command(packages: Collection[str]) -> str:
    """Return the shell command that installs these packages into the R in use."""
    if "xgboost" in packages:  # caret needs its release 1.7, which was last built for R 4.3
        return "python tools/with_r.py --environment xgboost COMMAND  # in a checkout"
    home = Path(r_home() or "")
    if any((folder / "conda-meta").is_dir() for folder in home.parents[:2]):
        if "klaR" in packages:
            return "conda create -n klar -c conda-forge r-caret r-klar rpy2  # only for R 4.4"
        return "conda install -c conda-forge " + " ".join(f"r-{name.lower()}" for name in packages)
    names = ", ".join(f"'{name}'" for name in packages)
    return f'Rscript -e "chooseCRANmirror(ind = 1); install.packages(c({names}))"'


def install_rpy2(home: str | None) -> str:
    """Return the shell command that installs an rpy2 which can load the R at `home`."""
    description = Path(home or "", "library", "base", "DESCRIPTION")
    text = description.read_text("latin-1") if home and description.is_file() else ""
    found = re.search(r"^Version: (\d+)\.(\d+)", text, re.MULTILINE)
    if found and (int(found[1]), int(found[2])) < (4, 5):  # newer releases call what 4.5 added
        return 'pip install "rpy2>=3.6" rpy2-rinterface==3.6.5'
    return "pip install rpy2"


def r_home() -> str | None:
    """Find R: by R_HOME, beside this Python, on the PATH, or in Windows' registry."""
    if os.environ.get("R_HOME"):
        return os.environ["R_HOME"] if Path(os.environ["R_HOME"], "library").is_dir() else None
    return _home_of_program() or _registered_home()


def _home_of_program() -> str | None:
    program = shutil.which("R", path=str(Path(sys.executable).parent)) or shutil.which("R")
    if program is None:
        return None
    try:
        answer = subprocess.run([program, "RHOME"], capture_output=True, check=False)
    except OSError:
        return None
    return os.fsdecode(answer.stdout).strip() or None


def _registered_home() -> str | None:
    """R's installer for Windows leaves the PATH alone, and writes to the registry instead."""
    try:
        import winreg  # noqa: F401 (only Windows has it)

        from rpy2.situation import r_home_from_registry
    except ImportError:
        return None
    home: str | None = r_home_from_registry()
    return home


def why_no_home() -> str:
    """Explain an `r_home` of None."""
    if os.environ.get("R_HOME"):
        return f"R_HOME is {os.environ['R_HOME']}, which holds no R"
    return "R was not found"


def search_path() -> str:
    """Return a PATH on which conda's R finds its shell tools, even if it is not activated."""
    return os.pathsep.join([os.environ.get("PATH", ""), os.path.dirname(sys.executable)])


class _Session:
    def __init__(self, rinterface: Any) -> None:
        base = rinterface.baseenv
        self._contexts: list[CallContext] = []
        usual_names = base["new.env"](parent=base)  # R/isolation.R fills it
        self._functions = functions = base["new.env"](parent=usual_names)
        self._converter = Converter(rinterface, functions, self._register)
        for script in sorted(SCRIPTS.glob("*.R")):
            base["sys.source"](str(script), functions)
        self._dispatcher = functions["call_python"] = rinterface.rternalize(self._dispatch)
        self._is_utf8 = bool(functions["is_utf8"]()[0])

    def call(self, function: object, args: Sequence[object], kwargs: Mapping[str, object]) -> Any:
        converter, names = self._converter, [""] * len(args) + list(kwargs)
        with self._in_context() as context, self._isolated(isinstance(function, str)):
            inputs = converter.to_r(function), converter.to_list([*args, *kwargs.values()], names)
            with context.interruptible():
                value, ending, message, warned = self._functions["guarded"](*inputs)
            if context.raised or ending[0] == "interrupt":
                raise context.raised[0] if context.raised else KeyboardInterrupt
            for text in converter.to_python(warned):
                warn(text, RWarning)
            if ending[0] != "value":
                kind = InputError if ending[0] == "refusal" else RError
                raise kind(converter.to_python(message)[0])
            return converter.to_python(value)

    @contextlib.contextmanager
    def _in_context(self) -> Iterator[CallContext]:
        # Outside a UTF-8 locale, R rewrites non-Latin names as <U+...>. The locale is Python's too.
        locale = None if self._is_utf8 else self._functions["enter_utf8"]()
        self._contexts.append(CallContext())
        try:
            with console(_output_shown.get()):
                yield self._contexts[-1]
        finally:
            self._contexts.pop()
            if locale is not None:
                self._functions["leave_utf8"](locale)

    @contextlib.contextmanager
    def _isolated(self, wanted: bool) -> Iterator[None]:
        before = self._functions["isolate"]() if wanted else None
        try:
            yield
        finally:
            if before is not None:
                self._functions["restore"](before)

    def attach_caret(self) -> None:
        """Put caret on the search path for good, which spares each call from doing so."""
        self.call(RObject(self._functions["attach_caret"]), (), {})

    def _register(self, function: Any) -> int:
        self._contexts[-1].callbacks.append(function)
        return len(self._contexts[-1].callbacks) - 1

    def _dispatch(self, number: Any, arguments: Any) -> Any:
        context, converter = self._contexts[-1], self._converter

        def answer() -> Any:
            function = context.callbacks[int(number[0])]
            return converter.to_list([function(*converter.to_python(arguments))])

        wrapped = context.attempt(answer)
        return converter.to_list([]) if wrapped is None else wrapped


@functools.cache
def _started() -> _Session:
    rinterface, was_running = _embed()
    session = _Session(rinterface)
    try:
        session.call("start_up", (), {})
        if not was_running:
            session.attach_caret()
    except RError as error:
        fix = install_command(["caret"])
        raise RUnavailableError(f"R cannot load caret ({error}).\nInstall it: {fix}") from None
    return session


@contextlib.contextmanager
def _without_profile() -> Iterator[None]:
    """rpy2 first runs an Rscript of its own, which `CLEAN_START` does not reach."""
    own = os.environ.get("R_PROFILE_USER")
    os.environ["R_PROFILE_USER"] = os.devnull
    try:
        yield
    finally:
        del os.environ["R_PROFILE_USER"]
        if own is not None:
            os.environ["R_PROFILE_USER"] = own


def _embed() -> tuple[Any, bool]:
    """Return rpy2's interface, and whether the user's own code had already started R."""
    home = r_home()
    if home is None:
        raise RUnavailableError(f"{why_no_home()}. Install R, caret and rpy2: {INSTALL_ALL}")
    os.environ.update(R_HOME=home, PATH=search_path())
    handler = signal.getsignal(signal.SIGINT)
    try:
        # rpy2 narrates its choice of interface, and warns of a Ctrl-C handler that R never sets.
        with (
            contextlib.redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
            _without_profile(),
        ):
            from rpy2 import rinterface
            from rpy2.rinterface_lib import embedded

            was_running = bool(embedded.isinitialized())
            if not was_running:
                embedded.set_initoptions((*embedded.get_initoptions(), *CLEAN_START))
            rinterface.initr()
    except ModuleNotFoundError as error:
        fix = install_rpy2(home)
        raise RUnavailableError(f"rpy2 is not installed. Install it: {fix}") from error
    except Exception as error:  # cffi's own error, among others
        raise RUnavailableError(
            f"rpy2 cannot load the R at {home} ({error}).\nBuild it for this R: "
            f"{install_rpy2(home)} --force-reinstall --no-cache-dir\n"
            f"Or take Python, R and rpy2 from one source: {INSTALL_ALL}"
        ) from error
    if handler is not None and signal.getsignal(signal.SIGINT) is not handler:
        signal.signal(signal.SIGINT, handler)  # rpy2 replaces the program's own
    return rinterface, was_running
