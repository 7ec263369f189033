"""numba's cache on disk, made so that any trouble with it costs only a recompilation."""

import contextlib
import inspect
import pickle
import zlib
from pathlib import Path
from typing import Any

from numba.core import caching, serialize, sigutils


def _sources_of(kernel: Any) -> bytes:
    """Return all that is compiled into a kernel. numba itself watches only the kernel's file."""
    functions, constants = [kernel], []
    for function in functions:  # it grows as subroutines are found
        constants += [getattr(kind, "_fields", None) for kind in function.__annotations__.values()]
        for value in map(function.__globals__.get, function.__code__.co_names):
            if inspect.isfunction(value) and value not in functions:
                functions.append(value)
            elif isinstance(value, int | float):
                constants.append(value)
    files = sorted({Path(inspect.getfile(function)) for function in functions})
    return b"".join(map(Path.read_bytes, files)) + repr(constants).encode()


class _CheckedCode(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Store machine code with a checksum of it and its sources, so that bad code is never run."""

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._sources = _sources_of(function)

    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        code = serialize.dumps(super().reduce(compiled))
        return self._checksum(code), code

    def rebuild(self, context: Any, stored: tuple[int, bytes]) -> Any:
        checksum, code = stored
        if checksum != self._checksum(code):
            raise ValueError("The cached code is damaged or outdated.")
        return super().rebuild(context, pickle.loads(code))

    def _checksum(self, code: bytes) -> int:
        return zlib.crc32(code + self._sources)


class ForgivingCache(caching.FunctionCache):  # type: ignore[misc]
    """Treat what cannot be read as absent, and do without what cannot be written."""

    _impl_class = _CheckedCode

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            loaded = super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise almost anything
            with contextlib.suppress(OSError):
                self.flush()  # an empty index lets the next save succeed
            return None
        # Two processes that save at once can file one's code under the other's signature.
        wanted = tuple(sigutils.normalize_signature(signature)[0])
        return loaded if loaded is not None and loaded.signature.args == wanted else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):  # saving reads the index too
            super().save_overload(signature, compiled)
