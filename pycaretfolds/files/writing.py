"""Writing a file so that a failure never damages the one already there."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from pycaretfolds.core.errors import InputError
from pycaretfolds.files.opening import FilePath, as_path


@contextlib.contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Yield a temporary path with the same extension, and move it to `path` on success."""
    given = as_path(path)
    try:
        if given.is_dir():
            raise InputError(f"Cannot write {given}: it is a folder. Name a file in it.")
        if given.exists() and not given.is_file():  # a device or pipe must not be replaced
            yield given
            return
        target = Path(os.path.realpath(given))
        if not target.parent.is_dir():
            raise InputError(
                f"Cannot write {given}: there is no folder {target.parent}. Create it first."
            )
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {given}: it is read-only. Choose another name.")
        draft = target.with_name(f".draft-{os.urandom(6).hex()}{given.suffix}")
        draft.touch(exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            with draft.open("ab") as written:
                os.fsync(written.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {given}: {error.strerror or error}.") from error
