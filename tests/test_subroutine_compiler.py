"""Subroutines are compiled only as parts of their kernels, and work there as they always did."""

import numba
import numpy as np
import pytest
from numba.core import codegen, compiler, config

from pycaretfolds.core.compiled import Kernel, inlined, subroutine
from pycaretfolds.core.subroutine_compiler import subroutine_pipeline


@inlined
def doubled(x):
    return 2 * x


@subroutine
def checked_double(x):
    if x < 0:
        raise ValueError("negative")
    return doubled(x)


def quadrupled(x):
    return checked_double(checked_double(x))


def test_a_release_of_numba_that_is_untested_compiles_as_usual(monkeypatch):
    monkeypatch.setattr(numba, "version_info", numba.version_info._replace(short=(9, 0)))
    assert subroutine_pipeline() is compiler.Compiler


@pytest.mark.skipif(subroutine_pipeline() is compiler.Compiler, reason="numba is newer than tested")
def test_only_the_kernel_is_turned_into_machine_code(tmp_path, monkeypatch):
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))
    finished, finish = [], codegen.JITCodeLibrary._finalize_specific
    monkeypatch.setattr(
        codegen.JITCodeLibrary,
        "_finalize_specific",
        lambda library: (finished.append(library.name), finish(library)),
    )
    loop = Kernel(quadrupled).compiled

    assert loop(np.float64(1.5)) == 6
    assert {"quadrupled", "checked_double", "doubled"}.intersection(finished) == {"quadrupled"}
    with pytest.raises(ValueError, match="negative"):
        loop(-1.0)
