"""Handle R's console, Ctrl-C and callbacks to Python for one call, and restore them afterwards."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

# R's menus take 0 for "cancel", so nothing is installed and nothing waits for a keyboard.
_ANSWER_TO_PROMPTS = "0"


class CallContext:
    """No exception can pass through R's frames, so each waits in `raised` while R unwinds."""

    def __init__(self) -> None:
        self.callbacks: list[Callable[..., Any]] = []
        self.raised: list[BaseException] = []
        self._in_python = False

    def attempt(self, action: Callable[[], Any]) -> Any:
        """Run Python code for R. None means that it raised."""
        try:
            self._in_python = True
            return action()
        except BaseException as error:
            self.raised.append(error)
            return None
        finally:
            self._in_python = False

    @contextlib.contextmanager
    def interruptible(self) -> Iterator[None]:
        """Let Ctrl-C stop R, provided that the program's own handler for it raises."""
        usual = signal.getsignal(signal.SIGINT)
        if threading.current_thread() is not threading.main_thread() or not callable(usual):
            yield
            return

        def handle(number: int, frame: Any) -> None:
            if self._in_python:
                usual(number, frame)
                return
            self.attempt(lambda: usual(number, frame))
            _ask_r_to_stop(bool(self.raised))

        signal.signal(signal.SIGINT, handle)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, usual)
            _ask_r_to_stop(False)


def _ask_r_to_stop(stop: bool) -> None:
    from rpy2.rinterface_lib.openrlib import rlib

    setattr(rlib, "UserBreak" if os.name == "nt" else "R_interrupts_pending", int(stop))


@contextlib.contextmanager
def console(shown: bool) -> Iterator[None]:
    """Take over R's console, and hand it back to any other user of rpy2 afterwards."""
    from rpy2.rinterface_lib import callbacks

    ours: dict[str, Callable[..., object]] = {
        "consolewrite_print": sys.stdout.write if shown else len,
        "consolewrite_warnerror": len,
        "consoleread": lambda prompt: _ANSWER_TO_PROMPTS,
    }
    theirs = {name: getattr(callbacks, name) for name in ours}
    vars(callbacks).update(ours)
    try:
        yield
    finally:
        vars(callbacks).update(theirs)
