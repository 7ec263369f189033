"""Keeping a caller's table for later, safe from edits or at least aware of them."""

import contextlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array
from pycaretfolds.core.checksum import checksum
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import has_labels, mark_unlabelled

_COPIES_ON_WRITE = int(pd.__version__.split(".")[0]) >= 3
# Up to this many cells, copying a table costs next to nothing.
_MOST_CELLS_COPIED = 250_000


def snapshot(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a table that later edits to `frame` cannot reach.

    A large one is copied only if pandas must, so an edit to a numpy array that `frame` was built
    on with `copy=False` does reach it. `watching_for_edits` notices those.
    """
    kept = frame.copy(deep=not _COPIES_ON_WRITE)
    if _COPIES_ON_WRITE and not _is_large(frame):
        for block in _number_blocks(kept):  # a deep copy would also merge them, which takes longer
            block.values = block.values.copy("K")
    return kept if has_labels(frame) else mark_unlabelled(kept)


def merged(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a small table with its numbers in one block, from which rows are quicker to take."""
    return frame if _is_large(frame) else frame.copy()


def _is_large(frame: pd.DataFrame) -> bool:
    return len(frame) * frame.shape[1] > _MOST_CELLS_COPIED


def _number_blocks(frame: pd.DataFrame) -> list[Any]:
    """Return pandas' own matrices of numbers. Nothing public shows the memory as it lies."""
    blocks = cast(Any, frame)._mgr.blocks
    return [block for block in blocks if block.is_numeric and type(block.values) is np.ndarray]


@contextlib.contextmanager
def watching_for_edits(table: pd.DataFrame, name: str) -> Iterator["EditWatch"]:
    """Watch a `snapshot`. Another thread takes its checksum while the block does its work."""
    watch = EditWatch(name)
    if not (_COPIES_ON_WRITE and _is_large(table)):
        yield watch
        return
    arrays = [block.values for block in _number_blocks(table)]
    with ThreadPoolExecutor(1) as thread:
        checksums = thread.submit(list, map(checksum, arrays))
        yield watch
    watch.arrays, watch.checksums = arrays, checksums.result()


@dataclass(eq=False)
class EditWatch:
    """Lets work that is put off until later make sure that its data is as it was."""

    name: str
    arrays: Sequence[Array] = ()
    checksums: Sequence[int] = ()
    is_edited: bool = False

    def reject_edits(self) -> None:
        """Refuse to go on if any number has changed. This reads the table once."""
        if self._edited():
            raise InputError(
                f"`{self.name}` shares its memory with an array that has been edited since the "
                f"call, so the rows are no longer the same. Call again with {self.name}.copy()."
            )

    def _edited(self) -> bool:
        return self.is_edited or list(map(checksum, self.arrays)) != list(self.checksums)

    def __reduce__(self) -> Any:
        # Loaded data has memory of its own, so only edits made up to now can matter.
        return EditWatch, (self.name, (), (), self._edited())
