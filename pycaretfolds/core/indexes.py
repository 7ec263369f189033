"""Indexes of names that recur from fit to fit."""

import functools
from collections.abc import Iterable

import pandas as pd


def index_of(names: Iterable[str]) -> pd.Index:
    """Return a new view of an index, which pandas takes about as long to make as a small fit."""
    return _shared(tuple(names)).view()


@functools.lru_cache(maxsize=64)
def _shared(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)
