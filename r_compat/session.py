"""The embedded R: starting it, and calling its functions with values rather than code."""

import contextlib
import functools
import io
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from pycaretfolds.core.errors import warn
from r_compat.errors import RError, RUnavailableError, RWarning
from r_compat.values import Converter, RObject

INSTALL_ALL = (
    "conda install -c conda-forge r-base r-caret rpy2 "
    "(or, in a checkout: python tools/with_r.py COMMAND)"
)
INSTALL_RPY2 = "pip install rpy2"
INSTALL_CARET = "Rscript -e 'install.packages(\"caret\")'"

#: R is single-threaded. Hold this across calls that must not be interleaved.
lock = threading.RLock()


def call(function: str | RObject, /, *args: object, **kwargs: object) -> Any:
    """Call an R function, from R/ or base R, and return its value in Python's types."""
    with lock:
        converter, guarded = _started()
        arguments = converter.to_list([*args, *kwargs.values()], [""] * len(args) + list(kwargs))
        value, error, warnings, interrupted = guarded(converter.to_r(function), arguments)
        if interrupted[0]:
            raise KeyboardInterrupt
        for message in converter.to_python(warnings):
            warn(message, RWarning)
        if len(error):
            raise RError(converter.to_python(error)[0])
        return converter.to_python(value)


def r_home() -> str | None:
    """Find R: by R_HOME, beside this Python, or on the PATH."""
    if os.environ.get("R_HOME"):
        return os.environ["R_HOME"] if Path(os.environ["R_HOME"], "library").is_dir() else None
    program = shutil.which("R", path=str(Path(sys.executable).parent)) or shutil.which("R")
    if program is None:
        return None
    answer = subprocess.run([program, "RHOME"], capture_output=True, text=True, check=False)
    return answer.stdout.strip() or None


@functools.cache
def _started() -> tuple[Converter, Any]:
    rinterface = _embed()
    base = rinterface.baseenv
    functions = base["new.env"](parent=rinterface.globalenv)
    for script in sorted(Path(__file__).with_name("R").glob("*.R")):
        base["sys.source"](str(script), functions)
    problem = functions["start_up"]()
    if len(problem):
        raise RUnavailableError(f"R cannot load caret ({problem[0]}). Install it: {INSTALL_CARET}")
    return Converter(rinterface, functions), functions["guarded"]


def _embed() -> Any:
    home = r_home()
    if home is None:
        where = "R_HOME does not point at an R" if os.environ.get("R_HOME") else "R was not found"
        raise RUnavailableError(f"{where}. Install R, caret and rpy2: {INSTALL_ALL}")
    os.environ["R_HOME"] = home
    # conda's R finds its shell tools beside Python, even when the environment is not activated.
    os.environ["PATH"] = os.pathsep.join(
        [os.environ.get("PATH", ""), os.path.dirname(sys.executable)]
    )
    try:
        with contextlib.redirect_stdout(io.StringIO()):  # rpy2 narrates its choice of interface
            from rpy2 import rinterface

            rinterface.initr()
    except ModuleNotFoundError as error:
        raise RUnavailableError(f"rpy2 is not installed. Install it: {INSTALL_RPY2}") from error
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        raise RUnavailableError(
            f"rpy2 cannot load the R at {home} ({error}). "
            f"Take Python, R and rpy2 from one source: {INSTALL_ALL}"
        ) from error
    return rinterface
