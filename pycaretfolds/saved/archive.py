"""The file itself: a ZIP archive of a header, the model as JSON, and its arrays end to end."""

import hashlib
import io
import json
import zipfile
from typing import Any

from pycaretfolds.core.errors import InputError
from pycaretfolds.core.version import __version__
from pycaretfolds.files.opening import LARGEST_UNPACKED

FORMAT = "pycaretfolds model"
#: Raise it whenever what is stored changes, so that an older release asks to be upgraded.
VERSION = 1

_LIMITS = {"header.json": 2**12, "model.json": 2**26, "arrays.bin": LARGEST_UNPACKED}
_SIGNATURE = b"PK\x03\x04"


def packed(model: Any, arrays: bytes) -> bytes:
    """Return a file's bytes, which are the same whenever the model is."""
    text = json.dumps(model, allow_nan=False, separators=(",", ":")).encode()
    header = {
        "format": FORMAT,
        "version": VERSION,
        "software": f"pycaretfolds {__version__}",
        "sha256": _digest(text, arrays),
    }
    whole = io.BytesIO()
    with zipfile.ZipFile(whole, "w") as archive:
        for name, data in zip(_LIMITS, (json.dumps(header).encode(), text, arrays), strict=True):
            _reject_oversized(name, len(data))
            level = 1 if len(data) > 2**20 else 9
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, level)
    return whole.getvalue()


def unpacked(data: bytes) -> tuple[Any, bytes]:
    """Return the model's JSON and its arrays, once the version and the checksum are right."""
    foreign = InputError(
        "It is not a file from save_model. For a model that R saved, use readRDS; a pickle is "
        "never opened."
    )
    if not data.startswith(_SIGNATURE):
        raise foreign
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "header.json" not in archive.namelist():
            raise foreign
        header = json.loads(_member(archive, "header.json"))
        if header["format"] != FORMAT:
            raise foreign
        if header["version"] > VERSION:
            raise InputError(
                f"It has format {header['version']}, from {header['software']!r}, but this release "
                f"reads up to format {VERSION}. Upgrade pycaretfolds."
            )
        text, arrays = _member(archive, "model.json"), _member(archive, "arrays.bin")
    if header["sha256"] != _digest(text, arrays):
        raise ValueError("its checksum does not match")
    return json.loads(text), arrays


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    _reject_oversized(name, entry.file_size)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is packed by another method")  # which could unpack without bound
    with archive.open(entry) as file:
        return file.read(entry.file_size)


def _reject_oversized(name: str, size: int) -> None:
    if size > _LIMITS[name]:
        raise InputError(
            f"The model's {name} takes {size:,} bytes, but the limit is {_LIMITS[name]:,}. "
            "Fit a smaller model, or use fewer resamples."
        )


def _digest(text: bytes, arrays: bytes) -> str:
    digest = hashlib.sha256(text)
    digest.update(arrays)
    return digest.hexdigest()
