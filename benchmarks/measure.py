"""Timing one contender, in Python or in R, and describing the machine."""

import ctypes
import gc
import os
import platform
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import threadpoolctl

from r_compat import session

SECONDS_PER_CONTENDER = 0.7
# A peer's call this long is not repeated: warming up would not change it.
LONG_CALL = 4.0

R_TIMER = """function(f, ...) function() {
    started <- Sys.time()
    answer <- suppressWarnings(f(...))
    list(as.numeric(Sys.time() - started, units = "secs"), answer)
}"""


@dataclass(frozen=True)
class Case:
    """`build` returns the contenders by name, ours first. Each returns its answer, or None.

    Answers that are given must agree with ours. `targets` are the speed-ups promised.
    """

    name: str
    size: str
    build: Callable[[], Mapping[str, Any]]
    targets: Mapping[str, float] = field(default_factory=dict)
    #: False where the work is in a child process, whose memory is not measured.
    in_process: bool = True


@dataclass(frozen=True)
class Timing:
    seconds: float
    extra_bytes: int
    answer: Any


def r_function(code: str) -> Any:
    return session.call("eval", session.call("str2lang", code), session.call("globalenv"))


class InR:
    """R code that uses `x` and `y`, timed inside R from seed 1 with the data already there."""

    def __init__(self, code: str, *values: object) -> None:
        function = r_function(f"function(x, y) {{set.seed(1); {code}}}")
        self.timed = session.call(r_function(R_TIMER), function, *values)


def measure(contender: Any, always_warm: bool) -> Timing:
    """Return the best time of a warm call, and the most memory one added to the process."""

    def once() -> tuple[float, Any]:
        if isinstance(contender, InR):
            seconds, answer = session.call(contender.timed)
            return float(seconds[0]), answer
        started = time.perf_counter()
        answer = contender()
        return time.perf_counter() - started, answer

    def watched() -> tuple[float, Any, int]:
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)  # or memory freed earlier would be reused unseen
        Path("/proc/self/clear_refs").write_text("5")  # resets the high-water mark
        before = _memory("VmRSS")
        return *once(), _memory("VmHWM") - before

    seconds, answer, extra = watched()
    if seconds < LONG_CALL or always_warm:
        seconds, answer, extra = watched()
    deadline = time.perf_counter() + SECONDS_PER_CONTENDER
    while seconds < LONG_CALL and time.perf_counter() < deadline:
        seconds = min(seconds, once()[0])
    return Timing(seconds, extra, answer)


def _memory(name: str) -> int:
    found = re.search(rf"{name}:\s+(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(found[1]) if found else 0


def describe_machine() -> list[str]:
    """Name the hardware, the versions, and each side's BLAS kernel and threads."""
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    r_side = session.call(
        r_function("""function() c(as.character(getRversion()),
            as.character(packageVersion("caret")), basename(extSoftVersion()[["BLAS"]]))""")
    )
    blas = {}
    for pool in threadpoolctl.threadpool_info():
        if pool["user_api"] == "blas":
            side = "R" if Path(pool["filepath"]).name == r_side[2] else "Python"
            kernel = f"{pool['internal_api']} {pool['version']}, {pool.get('architecture')} kernel"
            blas.setdefault(side, f"- BLAS in {side}: {kernel}, {pool['num_threads']} threads")
    packages = ("numpy", "pandas", "numba", "scikit-learn", "statsmodels", "cvmatrix")
    return [
        f"- {processor[1] if processor else platform.machine()}, {os.cpu_count()} cores, Linux",
        f"- Python {platform.python_version()}, "
        + ", ".join(f"{p} {version(p)}" for p in packages),
        f"- R {r_side[0]}, caret {r_side[1]}",
        *blas.values(),
    ]
