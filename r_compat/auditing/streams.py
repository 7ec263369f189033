"""Where a call's own draws begin, given that its arguments may have drawn too."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pycaretfolds.core.errors import InputError
from pycaretfolds.files.r_objects import NA_INTEGER
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.rbase.twister import WORDS

_MOST_DRAWS = 10_000_000


@dataclass(frozen=True)
class Draws:
    """R's `.Random.seed` `before` and `after` a call, and around any draws by its arguments."""

    states: Mapping[str, Any]

    def _stream(self, name: str) -> Stream:
        if not self._is_usual() and np.array_equal(self.states["before"], self.states["after"]):
            return Stream(0)  # with no draw, the generator does not matter
        if not self._is_usual():
            raise InputError("The script chose a generator other than R's default.")
        return _parsed(np.ma.filled(self.states[name], NA_INTEGER).tobytes()).copy()

    def _is_usual(self) -> bool:
        return all(state[0] in (403, 10403) for state in self.states.values())

    def end(self) -> Stream:
        return self._stream("after")

    @property
    def is_interrupted(self) -> bool:
        """Whether the call had begun to draw when R evaluated an argument that draws."""
        began = self.states.get("arguments_began")
        return began is not None and not np.array_equal(began, self.states["before"])

    def start(self) -> Stream:
        """Return the stream with the arguments' draws made first, as Python would make them."""
        if "arguments_ended" not in self.states:
            return self._stream("before")
        ended = self._stream("arguments_ended")
        if not self.is_interrupted:
            return ended
        stream, began = self._stream("before"), self._stream("arguments_began")
        if (count := draws_between(began, ended, _MOST_DRAWS)) is None:
            raise InputError("An argument set the seed after the call had begun to draw.")
        stream.uniforms(count)
        return stream


@functools.lru_cache(maxsize=2)
def _parsed(state: bytes) -> Stream:
    """Most calls begin where the one before ended, and many draw nothing."""
    return Stream.from_r(np.frombuffer(state, np.int32))


def draws_between(start: Stream, end: Stream, most: int) -> int | None:
    """Count the draws that lead from `start` to `end`, if about `most` or fewer do."""
    stream = start.copy()
    for drawn in range(0, most, WORDS):
        if np.array_equal(stream.state[:WORDS], end.state[:WORDS]):
            count = drawn + int(end.state[WORDS]) - int(stream.state[WORDS])
            return count if count >= 0 and start.sample_kind == end.sample_kind else None
        stream.uniforms(WORDS)
    return None
