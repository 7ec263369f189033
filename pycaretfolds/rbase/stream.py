"""R's random stream: an object that can be passed around, and the one that `set_seed` shares."""

import contextlib
import secrets
from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from pycaretfolds.core.arguments import LARGEST_INTEGER, argument_error, number, one_of, public
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.rbase import twister
from pycaretfolds.rbase.normal import fill_normals

# The first element of .Random.seed, for Mersenne-Twister with normals by inversion.
SAMPLE_KINDS = {"Rejection": 10403, "Rounding": 403}


class Stream:
    """R's random numbers from ``set.seed(seed)`` on, independent of the shared stream.

    Pass one as ``seed=`` to several calls and they continue it, as successive calls do in R.
    ``sample_kind="Rounding"`` gives the samples of R 3.5 and older.

    Parameters
    ----------
    seed : int
        The number that R's ``set.seed`` would get.

    Examples
    --------
    >>> Stream(1).uniforms(2).round(7).tolist()  # R: set.seed(1); runif(2)
    [0.2655087, 0.3721239]
    """

    def __init__(self, seed: float, sample_kind: str = "Rejection") -> None:
        whole = int(number("seed", seed, -LARGEST_INTEGER, LARGEST_INTEGER))
        self.sample_kind = one_of("sample_kind", sample_kind, SAMPLE_KINDS)
        self.state = twister.seeded_state(whole)

    @classmethod
    def from_r(cls, random_seed: ArrayLike) -> Self:
        """Continue from the 626 integers of R's ``.Random.seed``."""
        # R stores the word 2^31 as NA.
        values = np.nan_to_num(np.ma.filled(np.ma.array(random_seed, float), np.nan), nan=-(2**31))
        kinds = {code: kind for kind, code in SAMPLE_KINDS.items()}
        if (
            values.shape != (twister.WORDS + 2,)
            or values[0] not in kinds
            or not 1 <= values[1] <= twister.WORDS
            or (np.abs(values) > 2**31).any()
            or (values % 1).any()
            or not values[2:].any()
        ):
            raise InputError(
                "`random_seed` must be R's .Random.seed under its default generators: 626 integers "
                'starting with 10403 or 403. In R, call RNGkind("default", "default") first.'
            )
        stream = cls(0, kinds[int(values[0])])
        stream.state = np.roll(values[1:], -1).astype(np.int64).astype(np.uint32)
        return stream

    def to_r(self) -> IntArray:
        """Return the integers to assign to ``.Random.seed`` for R to continue from here."""
        words = np.roll(self.state, 1).view(np.int32)
        return np.r_[np.int32(SAMPLE_KINDS[self.sample_kind]), words]  # type: ignore[no-any-return]

    def copy(self) -> "Stream":
        """Return a stream that gives the same numbers without advancing this one."""
        twin = object.__new__(Stream)
        twin.move_to(self)
        return twin

    def move_to(self, other: "Stream") -> None:
        """Continue from where `other` stands."""
        self.sample_kind, self.state = other.sample_kind, other.state.copy()

    def reseeded(self, seed: int) -> "Stream":
        """Return the stream after a further `set.seed(seed)`, which keeps the sample kind."""
        return Stream(seed, self.sample_kind)

    def uniforms(self, count: int) -> FloatArray:
        """R's `runif(count)`."""
        out = np.empty(count)
        twister.fill_uniforms.sized(count)(self.state, out)
        return out

    def normals(self, count: int) -> FloatArray:
        """R's `rnorm(count)`."""
        out = np.empty(count)
        fill_normals.sized(5 * count)(self.uniforms(2 * count), out)
        return out

    def indices(self, bound: int, size: int, replace: bool = False) -> IntArray:
        """R's `sample.int(bound, size, replace) - 1`."""
        return self.samples([bound], [size], replace).astype(np.intp)

    def samples(self, bounds: ArrayLike, sizes: ArrayLike, replace: bool = False) -> IntArray:
        """Draw `indices(bound, size)` for each pair in turn, and return them end to end."""
        bounds, sizes = np.array(bounds, np.int64), np.array(sizes, np.int64)
        if ((bounds < 1) & (sizes > 0) if replace else sizes > bounds).any():
            raise InputError("A sample without replacement cannot be larger than its source.")
        out = np.empty(sizes.sum(), np.int32)
        twister.fill_samples.sized(2 * len(out))(
            self.state, self.sample_kind == "Rounding", bool(replace), bounds, sizes, out
        )
        return out

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and np.array_equal(self.to_r(), other.to_r())

    def __repr__(self) -> str:
        return f"<Stream, {self.sample_kind} sampling, next uniform {self.copy().uniforms(1)[0]}>"


Seed = int | Stream | None

_shared = Stream(secrets.randbelow(LARGEST_INTEGER))


def get_stream() -> Stream:
    """Return the shared stream, which calls without ``seed=`` draw from."""
    return _shared


@public
def set_seed(seed: float | Stream, sample_kind: str = "Rejection") -> None:
    """Seed the shared stream, as R's ``set.seed`` does.

    Parameters
    ----------
    seed : int or Stream
        A number from -2147483647 to 2147483647, or a stream to continue from, such as
        ``Stream.from_r(...)``. A stream keeps its own sample kind.
    sample_kind : {"Rejection", "Rounding"}
        "Rounding" gives the samples of R 3.5 and older.
    """
    _shared.move_to(seed if isinstance(seed, Stream) else Stream(seed, sample_kind))


def stream_for(seed: Seed) -> Stream:
    """Return the stream that a `seed=` argument stands for."""
    if seed is None:
        return _shared
    if isinstance(seed, Stream):
        return seed
    if isinstance(seed, np.random.Generator | np.random.RandomState):
        raise argument_error(
            "seed", "an integer or a Stream", seed, " numpy's generators are not R's."
        )
    return Stream(seed)


@contextlib.contextmanager
def as_shared(stream: Stream) -> Iterator[None]:
    """Let calls without `seed=` draw from `stream` in this block."""
    before = _shared.copy()
    _shared.move_to(stream)
    try:
        yield
    finally:
        stream.move_to(_shared)
        _shared.move_to(before)


@contextlib.contextmanager
def drawing_from(seed: Seed) -> Iterator[Stream]:
    """Lend the stream for `seed=`. It advances only if the block succeeds."""
    source = stream_for(seed)
    working = source.copy()
    yield working
    source.move_to(working)
