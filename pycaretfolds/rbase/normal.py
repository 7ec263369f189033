"""Normal numbers by inversion, with algorithm AS 241 (Wichura, 1988) as in R.

scipy's inverse is another approximation, which differs in the last bits.
"""

import math

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.compiled import Kernel, subroutine

# The paper's three ratios of polynomials, highest power first.
# fmt: off
_CENTRE_ABOVE = (
    2509.0809287301227, 33430.57558358813, 67265.7709270087, 45921.95393154987,
    13731.69376550946, 1971.5909503065513, 133.14166789178438, 3.3871328727963665,
)
_CENTRE_BELOW = (
    5226.495278852854, 28729.085735721943, 39307.89580009271, 21213.794301586597,
    5394.196021424751, 687.1870074920579, 42.31333070160091, 1.0,
)
_TAIL_ABOVE = (
    0.0007745450142783414, 0.022723844989269184, 0.2417807251774506, 1.2704582524523684,
    3.6478483247632045, 5.769497221460691, 4.630337846156546, 1.4234371107496835,
)
_TAIL_BELOW = (
    1.0507500716444169e-09, 0.0005475938084995345, 0.015198666563616457, 0.14810397642748008,
    0.6897673349851, 1.6763848301838038, 2.053191626637759, 1.0,
)
_FAR_ABOVE = (
    2.0103343992922881e-07, 2.7115555687434876e-05, 0.0012426609473880784, 0.026532189526576124,
    0.29656057182850487, 1.7848265399172913, 5.463784911164114, 6.657904643501103,
)
_FAR_BELOW = (
    2.0442631033899397e-15, 1.421511758316446e-07, 1.8463183175100548e-05, 0.0007868691311456133,
    0.014875361290850615, 0.1369298809227358, 0.599832206555888, 1.0,
)
# fmt: on


@subroutine
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@subroutine
def _quantile(probability: float) -> float:
    centred = probability - 0.5
    if abs(centred) <= 0.425:
        x = 0.180625 - centred * centred
        return centred * _polynomial(_CENTRE_ABOVE, x) / _polynomial(_CENTRE_BELOW, x)
    depth = math.sqrt(-math.log(min(probability, 1 - probability)))
    if depth <= 5:
        size = _polynomial(_TAIL_ABOVE, depth - 1.6) / _polynomial(_TAIL_BELOW, depth - 1.6)
    else:
        size = _polynomial(_FAR_ABOVE, depth - 5) / _polynomial(_FAR_BELOW, depth - 5)
    return math.copysign(size, centred)


@Kernel
def fill_normals(uniforms: FloatArray, out: FloatArray) -> None:
    """Join each two uniforms into one finer probability, and invert it."""
    for i in range(len(out)):
        out[i] = _quantile((int(uniforms[2 * i] * 2**27) + uniforms[2 * i + 1]) / 2**27)
