"""R's `contr.poly`, for ordered factors."""

import functools
import math

import numpy as np

from pycaretfolds.core.arrays import FloatArray


@functools.cache
def polynomial_contrasts(count: int) -> FloatArray:
    """Return one line per degree from 1, orthonormal over `count` equally spaced levels.

    Levels that mirror each other are equal on paper, so rounding decides how knn and the trees
    treat them. These Householder reflections round as R's do with OpenBLAS's AVX2 kernels.
    """
    scores = np.arange(count) - (count - 1) / 2
    powers = np.array([[math.pow(score, degree) for score in scores] for degree in range(count)])
    mirrors = []
    for degree in range(count - 1):
        length = math.copysign(math.hypot(*powers[degree, degree:]), powers[degree, degree])
        mirrors.append(powers[degree, degree:] * (1 / length))
        mirrors[-1][0] += 1
        powers[degree, degree] = -length
        for line in powers[degree + 1 :]:
            _reflect(line, mirrors[-1])
    residuals = np.diag(powers.diagonal())[1:]
    for line in residuals:
        for mirror in reversed(mirrors):
            _reflect(line, mirror)
    lengths = np.sqrt([[math.fsum(line * line)] for line in residuals])
    contrasts: FloatArray = residuals / lengths
    return contrasts


def _reflect(line: FloatArray, mirror: FloatArray) -> None:
    tail = line[-len(mirror) :]
    tail -= np.cumsum(mirror * tail)[-1] / mirror[0] * mirror
