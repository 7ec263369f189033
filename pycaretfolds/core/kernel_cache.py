"""numba's cache on disk, made so that any trouble with it costs only a recompilation."""

import contextlib
import pickle
import zlib
from typing import Any

from numba.core import caching, serialize, sigutils


class _CheckedCode(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Store machine code with a checksum, since running damaged code would end the process."""

    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        code = serialize.dumps(super().reduce(compiled))
        return self._checksum(code), code

    def rebuild(self, context: Any, stored: tuple[int, bytes]) -> Any:
        checksum, code = stored
        if checksum != self._checksum(code):
            raise ValueError("The cached code is damaged or outdated.")
        return super().rebuild(context, pickle.loads(code))

    def _checksum(self, code: bytes) -> int:
        # A save that fails half-way leaves a new index beside the code of an older source file.
        return zlib.crc32(code + repr(self.locator.get_source_stamp()).encode())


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
