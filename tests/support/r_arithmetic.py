"""Whether the R at hand has the `exp` that chaotic fits were matched to."""

import pytest

# The first tells glibc with fused multiply-add from glibc without, and the second from the nearest.
_EXPONENTIALS = {0.529: "0x1.b27df13424f2fp+0", 2.467: "0x1.792f5f1d61274p+3"}


def needs_reference_exp(r):
    """Skip a live test on a machine whose R rounds otherwise. Its recorded form still runs."""
    theirs = r("function(x) exp(x)", [*_EXPONENTIALS])
    if [float(value).hex() for value in theirs] != [*_EXPONENTIALS.values()]:
        pytest.skip("this R's exp is not that of glibc with fused multiply-add")
