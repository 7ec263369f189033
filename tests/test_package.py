"""What importing costs, and that compilation does not need a writable install."""

import subprocess
import sys

import pytest

import pycaretfolds

HEAVY = {"numba", "scipy", "sklearn", "statsmodels", "matplotlib", "rpy2", "joblib"}


def python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.parametrize(
    ("code", "also_absent"),
    [
        ("import pycaretfolds, r_compat", {"numpy", "pandas"}),
        ("import pycaretfolds as p; p.createFolds(range(500))", set()),
        ("import pycaretfolds as p; p.kfoldLM({'y': p.rnorm(500), 'x': p.runif(500)})", set()),
    ],
)
def test_small_jobs_load_nothing_heavy(code, also_absent):
    loaded = set(python(f"{code}; import sys; print(*sys.modules)").split())
    assert not loaded & (HEAVY | also_absent)


def test_kernels_compile_where_no_cache_can_be_written():
    code = """
from numba.core import caching
def refuse(locator): raise PermissionError
caching._CacheLocator.ensure_cache_path = refuse
import pycaretfolds
print(pycaretfolds.runif(200_000, seed=1)[0].round(7))"""
    assert python(code).strip() == "0.2655087"  # R: set.seed(1); runif(1)


def test_every_public_name_is_documented():
    assert [name for name in pycaretfolds.__all__ if not getattr(pycaretfolds, name).__doc__] == []
