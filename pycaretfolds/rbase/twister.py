"""The Mersenne Twister (Matsumoto and Nishimura, 1998) and the draws R makes from it.

A state is 625 unsigned 32-bit words: the generator's 624, then the position of the next one.
Any kernel draws from R's stream by passing `Stream.state` to one of the `draw_` subroutines.
"""

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.compiled import Kernel, inlined, subroutine

WORDS = 624
_SHIFT = 397
_ZERO_STAND_IN = 0.5 / (2**32 - 1)  # R's uniforms are never exactly 0
_SKIPS_REPEATS_ABOVE = 10_000_000

# R fills the state by x -> 69069x + 1; after i steps that is _SLOPE[i] * seed + _OFFSET[i].
_DISCARDED = 51
_POWERS = np.cumprod(np.r_[1, np.full(_DISCARDED + WORDS + 1, 69069)], dtype=np.uint32)
_SLOPE = _POWERS[_DISCARDED + 1 :]
_OFFSET = np.cumsum(_POWERS, dtype=np.uint32)[_DISCARDED:-1]


def seeded_state(seed: int) -> Array:
    """Return the state after R's `set.seed(seed)`."""
    state = _SLOPE * np.uint32(seed % 2**32) + _OFFSET
    state[WORDS] = WORDS
    return state


@subroutine
def _twisted(word: int, following: int, distant: int) -> int:
    joined = (word & 0x80000000) | (following & 0x7FFFFFFF)
    return distant ^ (joined >> 1) ^ ((joined & 1) * 0x9908B0DF)


@subroutine
def _refill(state: Array) -> None:
    for i in range(WORDS - _SHIFT):
        state[i] = _twisted(state[i], state[i + 1], state[i + _SHIFT])
    for i in range(_SHIFT - 1):
        j = i + WORDS - _SHIFT
        state[j] = _twisted(state[j], state[j + 1], state[i])
    state[WORDS - 1] = _twisted(state[WORDS - 1], state[0], state[_SHIFT - 1])


@subroutine
def _tempered(word: int) -> int:
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return word ^ (word >> 18)


@subroutine
def _uniform(word: int) -> float:
    return max(_tempered(word) / 4294967296.0, _ZERO_STAND_IN)


@inlined
def skip_uniforms(state: Array, count: int) -> None:
    """Move on as R's `runif(count)` does, without making the numbers."""
    position = np.int64(state[WORDS]) + count
    while position > WORDS:
        _refill(state)
        position -= WORDS
    state[WORDS] = position


@inlined
def draw_uniform(state: Array) -> float:
    """Return R's `runif(1)`."""
    skip_uniforms(state, 1)
    return _uniform(int(state[np.uint64(state[WORDS] - 1)]))


@subroutine
def draw_uniforms(state: Array, out: FloatArray) -> None:
    """Fill `out` as R's `runif(len(out))` does."""
    position, done = int(state[WORDS]), 0
    while done < len(out):
        if position == WORDS:
            _refill(state)
            position = 0
        count = min(WORDS - position, len(out) - done)
        for i in range(count):
            out[np.uint64(done + i)] = _uniform(int(state[np.uint64(position + i)]))
        position, done = position + count, done + count
    state[WORDS] = position


@subroutine
def draw_indices(state: Array, rounding: bool, bound: int, shrink: int, out: IntArray) -> None:
    """Fill `out` with indices below `bound`, which falls by `shrink` (0 or 1) after each."""
    count = len(out)
    if rounding:
        uniforms = np.empty(count)
        draw_uniforms(state, uniforms)
        for i in range(count):
            out[i] = int((bound - i * shrink) * uniforms[i])
        return
    position = int(state[WORDS])
    done = 0
    while done < count:
        bits = 0
        while (1 << bits) < bound:
            bits += 1
        mask = (1 << bits) - 1
        stop = min(count, done + bound - ((mask + 1) >> 1)) if shrink else count
        while done < stop:
            value = 0
            for _ in range(bits // 16 + 1):
                if position == WORDS:
                    _refill(state)
                    position = 0
                value = (value << 16) | (_tempered(int(state[np.uint64(position)])) >> 16)
                position += 1
            value &= mask
            # A rejected value is simply overwritten, which spares a mispredicted branch.
            out[np.uint64(done)] = value
            accepted = int(value < bound)
            done += accepted
            bound -= accepted & shrink
    state[WORDS] = position


@subroutine
def draw_distinct_indices(state: Array, rounding: bool, bound: int, out: IntArray) -> None:
    """Fill `out` as R's `sample.int(bound, len(out))` does, counting from 0."""
    count = len(out)
    if count > 1 and bound > _SKIPS_REPEATS_ABOVE and 2 * count <= bound:
        seen = np.zeros(bound // 8 + 1, np.uint8)
        kept = 0
        while kept < count:
            draw_indices(state, rounding, bound, 0, out[kept:])
            for i in range(kept, count):
                value = int(out[i])
                if not seen[value >> 3] & (1 << (value & 7)):
                    seen[value >> 3] |= 1 << (value & 7)
                    out[kept] = value
                    kept += 1
        return
    draw_indices(state, rounding, bound, 1, out)
    if count > 1:
        # Slot j holds j + moved[j], so the pool needs no filling.
        moved = np.zeros(bound, np.int32)
        for i in range(count):
            slot = int(out[i])
            last = bound - 1 - i
            out[i] = slot + moved[np.uint64(slot)]
            moved[np.uint64(slot)] = last + moved[np.uint64(last)] - slot


@Kernel
def fill_uniforms(state: Array, out: FloatArray) -> None:
    draw_uniforms(state, out)


@Kernel
def fill_samples(
    state: Array, rounding: bool, replace: bool, bounds: IntArray, sizes: IntArray, out: IntArray
) -> None:
    """Fill `out` with one sample after another: `sizes[i]` indices below `bounds[i]`."""
    start = 0
    for i in range(len(bounds)):
        piece = out[start : start + sizes[i]]
        if replace:
            draw_indices(state, rounding, int(bounds[i]), 0, piece)
        else:
            draw_distinct_indices(state, rounding, int(bounds[i]), piece)
        start += sizes[i]
