"""The 64-bit Mersenne Twister (Nishimura, 2000), and the draws that GNU's C++ library makes of it.

Each of ranger's trees has its own. A state is the generator's 312 words, then the next position.
"""

import numpy as np

from pycaretfolds.core.arrays import Array
from pycaretfolds.core.compiled import subroutine

WORDS = 312
_SHIFT = 156
_BELOW_ONE = 1 - 2.0**-53

# numba turns a mix of signed and unsigned 64-bit integers into floats, so all here are unsigned.
Word = np.uint64
_SEEDING = Word(6364136223846793005)
_TWIST = Word(0xB5026F5AA96619E9)
_LOWER_31 = Word(2**31 - 1)
_LOWER_32 = Word(2**32 - 1)


@subroutine
def start(state: Array, seed: int) -> None:
    """Seed the generator."""
    word = Word(seed)
    for i in range(WORDS):
        state[i] = word
        word = _SEEDING * (word ^ (word >> Word(62))) + Word(i + 1)
    state[WORDS] = WORDS


@subroutine
def copy_state(source: Array, copy: Array) -> None:
    for i in range(WORDS + 1):
        copy[i] = source[i]


@subroutine
def _twisted(word: Word, following: Word, distant: Word) -> Word:
    joined = (word & ~_LOWER_31) | (following & _LOWER_31)
    return distant ^ (joined >> Word(1)) ^ (_TWIST if joined & Word(1) else Word(0))


@subroutine
def _refill(state: Array) -> None:
    for i in range(_SHIFT):
        state[i] = _twisted(state[i], state[i + 1], state[i + _SHIFT])
    for i in range(_SHIFT - 1):
        state[i + _SHIFT] = _twisted(state[i + _SHIFT], state[i + _SHIFT + 1], state[i])
    state[WORDS - 1] = _twisted(state[WORDS - 1], state[0], state[_SHIFT - 1])
    state[WORDS] = 0


@subroutine
def next_word(state: Array) -> Word:
    if state[WORDS] == WORDS:
        _refill(state)
    word: Word = state[state[WORDS]]
    state[WORDS] += Word(1)
    word ^= (word >> Word(29)) & Word(0x5555555555555555)
    word ^= (word << Word(17)) & Word(0x71D67FFFEDA60000)
    word ^= (word << Word(37)) & Word(0xFFF7EEE000000000)
    return word ^ (word >> Word(43))


@subroutine
def skip_words(state: Array, count: int) -> None:
    position = int(np.int64(state[WORDS])) + count
    while position > WORDS:
        _refill(state)
        position -= WORDS
    state[WORDS] = position


@subroutine
def next_real(state: Array) -> float:
    """Draw from 0 up to, but not including, 1."""
    return min(float(next_word(state)) * 2.0**-64, _BELOW_ONE)


@subroutine
def _upper_half_of_product(a: Word, b: Word) -> Word:
    half = Word(32)
    a_upper, a_lower, b_upper, b_lower = a >> half, a & _LOWER_32, b >> half, b & _LOWER_32
    first = a_upper * b_lower + ((a_lower * b_lower) >> half)
    second = a_lower * b_upper + (first & _LOWER_32)
    return a_upper * b_upper + (first >> half) + (second >> half)


@subroutine
def next_below(state: Array, count: int) -> int:
    """Draw one of `range(count)`, by the method of Lemire (2019)."""
    bound = Word(count)
    while True:
        word = next_word(state)
        if word * bound >= bound or word * bound >= (Word(0) - bound) % bound:
            return int(np.int64(_upper_half_of_product(word, bound)))


@subroutine
def shuffle(state: Array, items: Array) -> None:
    """Shuffle in place. One draw gives the partners of two positions."""
    count = len(items)
    if count > 0 and count % 2 == 0:
        partner = next_below(state, 2)
        items[1], items[partner] = items[partner], items[1]
    for i in range(2 - count % 2, count, 2):
        partner, next_partner = divmod(next_below(state, (i + 1) * (i + 2)), i + 2)
        items[i], items[partner] = items[partner], items[i]
        items[i + 1], items[next_partner] = items[next_partner], items[i + 1]
