"""Calling R under pycaretfolds' settings: its collation, and its meaning of `seed=`."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from pycaretfolds.core.arguments import LARGEST_INTEGER, number, one_of
from pycaretfolds.rbase.collation import get_collation
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import SAMPLE_KINDS, Seed, Stream
from r_compat import session


def run(function: str, /, **arguments: object) -> Any:
    """Call an R function under the collation that `set_collation` chose."""
    return session.call("collated", function, arguments, _collation())


def _collation() -> str | None:
    """R cannot order text by a Python sort key, so for one it keeps its own order."""
    name = get_collation()
    return None if name.startswith("key ") else name


def provenance(drawn: bool, packages: tuple[str, ...] = ()) -> Provenance:
    """Describe R as it now stands."""
    settings = session.call("settings_in_force", _collation())
    sample_kind = settings["sample_kind"][0] if drawn else None
    return Provenance(sample_kind, settings["collation"][0], _software(packages))


@functools.cache
def _software(packages: tuple[str, ...]) -> str:
    return str(session.call("software", packages or None)[0])


def r_stream() -> Stream:
    """Return a copy of R's own stream."""
    return Stream.from_r(session.call("own_stream"))


def move_r_stream(seed: float | Stream, sample_kind: str = "Rejection") -> None:
    """Seed R's own stream, or put it where a `Stream` stands."""
    if isinstance(seed, Stream):
        session.call("move_stream", seed.to_r().astype(np.float64))
    else:
        checked = number("seed", seed, -LARGEST_INTEGER, LARGEST_INTEGER)
        session.call("move_stream", checked, one_of("sample_kind", sample_kind, SAMPLE_KINDS))


@contextlib.contextmanager
def drawing_from(seed: Seed) -> Iterator[None]:
    """Let R draw for `seed=`. Its own stream moves only if there is none and the block succeeds."""
    with session.lock:
        own = session.call("own_stream")
        try:
            if seed is not None:
                move_r_stream(seed)
            yield
            if seed is None:
                own = None
            elif isinstance(seed, Stream):
                seed.move_to(r_stream())
        finally:
            if own is not None:
                session.call("move_stream", own)
