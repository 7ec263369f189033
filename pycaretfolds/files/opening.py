"""A file's bytes, unpacked, and the errors that every format shares."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.errors import InputError, quote_list, suggestion

FilePath = str | os.PathLike[str]

LARGEST_UNPACKED = 2**30
_BLOCK_BYTES = 2**22


def _open_zstd(file: io.BytesIO) -> Any:
    import pyarrow  # only on use, as saving a plot or a report must work without it

    return pyarrow.CompressedInputStream(file, "zstd")


_PACKINGS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd": _open_zstd,
}


def as_path(path: object, argument: str = "path") -> Path:
    """Check for a file name; as in R, `~` is the home folder."""
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(name, str) or not name or "\0" in name:
        raise argument_error(argument, "the name of a file", path)
    return Path(os.path.expanduser(name))


def extension_of(path: Path) -> str:
    """Return the extension in lower case, looking past that of a compressed file."""
    return Path(re.sub(r"\.(gz|bz2|xz|zst)$", "", path.name.lower())).suffix


@contextlib.contextmanager
def reading(path: Path) -> Iterator[bytes]:
    """Yield the file's unpacked bytes, and put its name before any complaint about them."""
    try:
        yield _unpacked(_contents(path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error.__cause__


def _contents(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        neighbours = os.listdir(path.parent) if os.access(path.parent, os.R_OK) else []
        raise InputError(f"There is no such file.{suggestion(path.name, neighbours)}") from None
    except OSError as error:
        raise InputError(f"It cannot be opened: {error.strerror}.") from error


def _unpacked(data: bytes) -> bytes:
    for signature, unpack in _PACKINGS.items():
        if re.match(signature, data):
            whole = io.BytesIO()
            with parsing("a compressed file"), unpack(io.BytesIO(data)) as stream:
                while whole.write(stream.read(_BLOCK_BYTES)):
                    reject_oversized(whole.tell())
            data = whole.getvalue()
            break
    if not data:
        raise InputError("The file is empty. Check the step that wrote it.")
    return data


def reject_oversized(size: int) -> None:
    """Refuse a compressed file that holds more than the limit."""
    if size > LARGEST_UNPACKED:
        raise InputError(
            f"It unpacks to more than the limit of {LARGEST_UNPACKED:,} bytes. "
            "Save it as Parquet, or save less of it."
        )


@contextlib.contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Turn a library's failure on these bytes, which can be of any type, into an InputError."""
    try:
        yield
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a Rust panic is not an Exception
        detail = str(error).partition("\n")[0][:120].rstrip(".") or type(error).__name__
        raise InputError(f"It cannot be read as {kind} ({detail}). Save it again.") from error


def chosen_table(names: Sequence[str], wanted: str | None, kind: str) -> str:
    """Pick the sheet or object that `table` names, or the only one."""
    if not names:
        raise InputError(f"It holds no {kind}.")
    if wanted is None and len(names) > 1:
        raise InputError(f"It holds {len(names)} {kind}: {quote_list(names)}. Set `table` to one.")
    if wanted is not None and wanted not in names:
        raise argument_error("table", f"one of its {kind}, {quote_list(names)}", wanted)
    return names[0] if wanted is None else wanted
